"""Runs the cases of the operators whose names match a regex: PATTERN"""

import importlib
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from race import exact, native
from race.engines import tensorops
from race.graph import Array

from .case import Case, Translator, Unsupported

CASE_DIRECTORY = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"


def read_tensor(path: Path) -> Array:
    return np.array(numpy_helper.to_array(onnx.load_tensor(str(path))))


def read_cases(operators: Collection[str]) -> Iterator[tuple[str, Case]]:
    for path in sorted(CASE_DIRECTORY.glob("*/model.onnx")):
        graph = onnx.load(path).graph
        if len(graph.node) != 1 or (node := graph.node[0]).op_type not in operators:
            continue
        data = path.parent / "test_data_set_0"
        arrays = {x.name: read_tensor(data / f"input_{i}.pb") for i, x in enumerate(graph.input)}
        values = {item.name: helper.get_attribute_value(item) for item in node.attribute}
        attributes = {k: v.decode() if isinstance(v, bytes) else v for k, v in values.items()}
        inputs = [arrays.get(name) for name in node.input]
        yield (
            node.op_type,
            Case(path.parent.name, inputs, attributes, read_tensor(data / "output_0.pb")),
        )


def main(pattern: str) -> None:
    translators: dict[str, Translator] = {}
    preamble = ""
    for path in sorted(Path(__file__).parent.glob("ops_*.py")):
        module = importlib.import_module(f"conformance.{path.stem}")
        translators |= {op: f for op, f in module.TRANSLATORS.items() if re.search(pattern, op)}
        preamble += getattr(module, "CPP_PREAMBLE", "") + "\n"
    counts: Counter[str] = Counter()
    runs = []
    for operator, case in read_cases(translators):
        call = translators[operator](case)
        if isinstance(call, Unsupported):
            counts["unsupported"] += 1
            print(f"{'skipped':8}{case.name}: {call.reason}")
            continue
        arguments, actual = tensorops.ArgumentList(), np.zeros_like(case.expected)
        code = arguments.declare(call.parameters)
        code += f"to::assign({arguments.add_view(actual, '')}, {call.expression});"
        runs.append((case, call, code, arguments.values, actual))
    if not runs:
        sys.exit(f"no case of an operator that matches {pattern!r} is in {CASE_DIRECTORY}")
    tensorops.compile_statements([run[2] for run in runs], [native.get_isa_flag()], preamble)
    for case, call, code, values, actual in runs:
        tensorops.bind_statement(code, values)()
        difference = exact.measure_error(actual, case.expected)
        status = "ok" if difference <= call.tolerance else "FAILED"
        counts[status] += 1
        print(f"{status:8}{case.name}: {difference:.2g}")
    print(f"ONNX {onnx.__version__}:", ", ".join(f"{n} {name}" for name, n in counts.items()))
    if counts["FAILED"]:
        sys.exit(f"{counts['FAILED']} cases failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
