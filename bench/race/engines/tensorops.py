"""tensorops, through its public API. Every size and parameter is passed at run time."""

import ctypes
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from .. import native
from ..graph import Array, Candidate, Run, allocate_aligned
from ..workload import Parameter, Workload

VERSIONS: dict[str, str] = {}
ARGUMENTS_HEADER = Path(__file__).with_name("arguments.hpp")
FUNCTIONS: dict[str, Callable[[ctypes.c_void_p], bytes | None]] = {}
CPP_TYPES = {"bool": "bool", "float16": "_Float16", "float32": "float", "float64": "double"}


def get_cpp_type(dtype: DTypeLike) -> str:
    name = np.dtype(dtype).name
    return CPP_TYPES.get(name, f"std::{name}_t")


def get_float_bits(value: float) -> int:
    return int(np.float32(value).view("i4"))


class ArgumentList:
    """Collects a flat list of integers. Each method returns the C++ that reads its value back."""

    def __init__(self) -> None:
        self.values: list[int] = []

    def push(self, *values: int) -> str:
        self.values += values
        return f"race_arguments + {len(self.values) - len(values)}"

    def add_view(self, array: Array, qualifier: str = "const ") -> str:
        strides = [stride // array.itemsize for stride in array.strides]
        pointer = self.push(array.ctypes.data, array.ndim, *array.shape, array.ndim, *strides)
        return f"race::read_view<{qualifier}{get_cpp_type(array.dtype)}>({pointer})"

    def add_parameter(self, value: Parameter) -> str:
        match value:
            case np.ndarray():
                return self.add_view(value)
            case int():
                return f"*({self.push(value)})"
            case float():
                return f"race::read_float({self.push(get_float_bits(value))})"
            case (float(scale), int(zero_point)):
                return f"race::read_quant({self.push(get_float_bits(scale), zero_point)})"
            case [*items] if all(isinstance(item, int) for item in items):
                return f"race::read_dims({self.push(len(items), *map(int, items))})"
        raise TypeError(f"{value!r} is not an int, float, (scale, zero_point), ints or an array")

    def declare(self, parameters: Mapping[str, Parameter]) -> str:
        return "".join(
            f"const auto {name} = {self.add_parameter(value)}; "
            for name, value in parameters.items()
        )


def write_evaluation(
    workload: Workload, output: Array, threads: int, interface: str
) -> tuple[str, list[int]]:
    """Returns the C++ statements that evaluate `workload` into `output`, and their arguments."""
    arguments = ArgumentList()
    declarations = arguments.declare(workload.parameters)
    signature = ", ".join(f"const auto& {name}" for name in workload.inputs)
    build = f"[&]({signature}) {{ return {workload.expression}; }}"
    inputs = ", ".join(map(arguments.add_view, workload.inputs.values()))
    destination = arguments.add_view(output, "")
    policy = [f"to::threads{{{threads}}}"] if threads > 1 else []
    if interface == "plan":
        make = f"[&] {{ return to::make_plan({build}, {destination}, {inputs}); }}"
        function, operands = f"race::get_plan({arguments.push(0)}, {make}).run", policy
        operands += [destination, inputs]
    else:
        function, operands = "to::assign", [destination, f"{build}({inputs})", *policy]
    return f"{declarations}{function}({', '.join(operands)});", arguments.values


def compile_statements(statements: Iterable[str], flags: Sequence[str], preamble: str = "") -> None:
    """Compiles the statements that FUNCTIONS lacks into one library, and adds them to it."""
    missing = sorted(set(statements) - FUNCTIONS.keys())
    if not missing:
        return
    source = f'#include "{ARGUMENTS_HEADER}"\n{preamble}\n' + "\n".join(
        f'extern "C" const char* f{i}(race::arguments race_arguments) '
        f"{{ return race::catch_error([&] {{ {code} }}); }}"
        for i, code in enumerate(missing)
    )
    library = native.load(source, flags, [ARGUMENTS_HEADER, *native.get_project_headers()])
    for i, code in enumerate(missing):
        function = library[f"f{i}"]
        function.restype = ctypes.c_char_p
        FUNCTIONS[code] = function


def bind_statement(code: str, values: Sequence[int]) -> Run:
    """The memory that `values` points to must outlive the result."""
    function, pointer = FUNCTIONS[code], np.array(values, "i8").ctypes.data_as(ctypes.c_void_p)

    def run() -> None:
        if message := function(pointer):
            sys.exit(message.decode())

    return run


def compile_workloads(
    workloads: Iterable[Workload],
    threads: int = 1,
    preamble: str = "",
    interface: str = "tensorops",
) -> None:
    outputs = ((each, np.empty(each.output_shape, each.output_dtype)) for each in workloads)
    statements = (write_evaluation(each, out, threads, interface)[0] for each, out in outputs)
    compile_statements(
        statements, native.get_project_flags() + ["-fopenmp"] * (threads > 1), preamble
    )


def generate_candidates(
    workload: Workload, threads: int, interface: str = "tensorops"
) -> Iterator[Candidate]:
    """Requires a prior `compile_workloads` with the same `threads`."""
    output = allocate_aligned(workload.output_shape, workload.output_dtype)
    run = bind_statement(*write_evaluation(workload, output, threads, interface))
    run()
    yield Candidate(interface, run, output)
