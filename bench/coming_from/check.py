"""Checks the tables of the given pages that run in one environment: ENVIRONMENT PAGE..."""

import importlib
import importlib.util
import re
import sys
from collections import defaultdict
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
from race import exact, native
from race.engines import tensorops
from race.graph import Array

from .trial import Trial

TABLE = re.compile(r"(?:^\|.*\n?)+", re.MULTILINE)
HEADER = re.compile(r"\| (.+?) \| tensorops \| Result \|")
ROW = re.compile(
    r"\| `(.+?)` \| `(.+?)` \| (Same|Differs|Within (\S+?)(?: steps?)?)[.:,]?(?: .*)? \|"
)
XTENSOR_HEADERS = """
#include <tensorops/tensorops.hpp>
#include <xtensor/generators/xbuilder.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/misc/xpad.hpp>
#include <xtensor/views/xview.hpp>
"""


class Row(NamedTuple):
    peer_call: str
    tensorops_call: str
    claim: str
    bound: str | None

    def is_satisfied_by(self, difference: float) -> bool:
        return difference > 0 if self.claim == "Differs" else difference <= float(self.bound or 0)


class Case(NamedTuple):
    """C++ statements that write `actual`, and the other library's result."""

    row: Row
    code: str
    arguments: list[int]
    actual: Array
    expected: Array


def read_rows(page: Path) -> dict[str, list[Row]]:
    """Returns the rows of every comparison table, by the library in its first column header."""
    rows = defaultdict(list)
    for table in TABLE.findall(page.read_text()):
        header, *lines = table.splitlines()
        if not (header_match := HEADER.fullmatch(header)):
            if any(map(ROW.fullmatch, lines)):
                sys.exit(f"{page.name}: expected `| LIBRARY | tensorops | Result |`, got {header}")
            continue
        for line in lines[1:]:
            if not (match := ROW.fullmatch(line)):
                sys.exit(f"{page.name}: cannot parse this row: {line}")
            rows[header_match[1]].append(Row(*match.groups()))
    if not rows:
        sys.exit(f"{page.name} has no table with the header `| LIBRARY | tensorops | Result |`")
    return rows


def find_module(name: str) -> ModuleType | None:
    name = "coming_from." + re.sub(r"\W", "_", name.lower())
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def declare_names(
    arguments: tensorops.ArgumentList, trial: Trial, row: Row, convert: str = ""
) -> str:
    used = set(re.findall(r"\w+", f"{row.peer_call} {row.tensorops_call}"))
    code = arguments.declare({k: value for k, value in trial.parameters.items() if k in used})
    for name, node in trial.tensors.items():
        if name in used:
            operand = arguments.add_view(node.data)
            if node.quant:
                operand = f"to::quantized({operand}, {arguments.add_parameter(node.quant)})"
            code += f"const auto {name} = {convert}({operand}); "
    return code


def make_python_case(library: str, row: Row, trial: Trial) -> Case:
    if peer := find_module(f"{library}_calls"):
        expected = peer.evaluate(row.peer_call, trial)
    else:
        expected = np.asarray(trial.evaluate(row.peer_call, {"np": np, **trial.arrays}))
    arguments, actual = tensorops.ArgumentList(), np.zeros(expected.shape, expected.dtype)
    code = declare_names(arguments, trial, row)
    code += f"to::assign({arguments.add_view(actual, '')}, {row.tensorops_call});"
    return Case(row, code, arguments.values, actual, expected)


def make_xtensor_case(row: Row, trial: Trial) -> Case:
    """Both calls are C++, so the generated code compares them."""
    arguments, is_equal = tensorops.ArgumentList(), np.zeros(1, "i4")
    code = (
        declare_names(arguments, trial, row, "to::eval")
        + f"const xt::xarray<float> expected = {row.peer_call}, actual = {row.tensorops_call};"
        + f"*{arguments.add_view(is_equal, '')}.data() = expected == actual;"
    )
    return Case(row, code, arguments.values, is_equal, np.ones(1, "i4"))


def check_rows(page_module: ModuleType, library: str, rows: list[Row]) -> int:
    """Prints the maximum difference of each row, and returns the number of failed rows."""
    trials = list(page_module.generate_trials(library))
    if not trials:
        sys.exit(f"{page_module.__name__}.generate_trials yields no trial for {library}")
    preamble = getattr(page_module, "CPP_PREAMBLE", "")
    if library == "xtensor":
        preamble = XTENSOR_HEADERS + preamble
        cases = [make_xtensor_case(row, trial) for row in rows for trial in trials]
    else:
        cases = [make_python_case(library, row, trial) for row in rows for trial in trials]
    tensorops.compile_statements([case.code for case in cases], [native.get_isa_flag()], preamble)
    max_differences = dict.fromkeys(rows, 0.0)
    for case in cases:
        tensorops.bind_statement(case.code, case.arguments)()
        difference = exact.measure_error(case.actual, case.expected)
        max_differences[case.row] = max(max_differences[case.row], difference)
    for row, difference in max_differences.items():
        status = "ok" if row.is_satisfied_by(difference) else "FAILED"
        print(f"{status:7}{library:12}{row.claim:16}{difference:<9.2g}{row.peer_call}")
    return sum(not row.is_satisfied_by(value) for row, value in max_differences.items())


def main(environment: str, *pages: str) -> None:
    failure_count = 0
    for page in map(Path, pages):
        module_name = page.stem.replace("coming-from", "page").replace("-", "_")
        if not (page_module := find_module(module_name)):
            sys.exit(f"{page.name} requires bench/coming_from/{module_name}.py")
        for library, rows in read_rows(page).items():
            if (library == "LiteRT") == (environment == "litert"):
                failure_count += check_rows(page_module, library, rows)
    if failure_count:
        sys.exit(f"{failure_count} rows failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
