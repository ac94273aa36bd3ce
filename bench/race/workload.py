"""The interface between a workload set and the engines."""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from numpy.typing import DTypeLike

from .graph import Array, Candidate, Quant

# In C++ these are std::int64_t, float, to::quant, to::dims and a const view.
Parameter = int | float | Quant | Sequence[int] | Array
# Takes the thread count. It must import its library itself, since environments differ.
Peer = Callable[[int], Iterable[Candidate]]
# Maps a spatial extent: the identity for the timed run, and a constant 2 for the run that measures
# an engine's fixed cost per call.
ExtentMap = Callable[[int], int]


@dataclass(kw_only=True)
class Workload:
    inputs: Mapping[str, Array]
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    expression: str  # C++ that uses the names of the inputs and parameters
    output_shape: Sequence[int]
    output_dtype: DTypeLike
    compute_expected: Callable[[], Array]
    tolerance: float  # for exact.measure_error
    peers: Mapping[str, Peer]  # by the name of a module in engines/
    bytes_read: int | None = None  # for the memory floor; the default is all of the inputs


WorkloadFactory = Callable[[Random, ExtentMap], Workload]


@dataclass(kw_only=True)
class WorkloadSet:
    # A name is "family/case". It also seeds the shapes, so renaming a workload changes them.
    workloads: Mapping[str, WorkloadFactory]
    peers: Sequence[str]
    target_ratio: float  # for the geometric mean
    min_ratio: float = 0.9  # for each workload
    cpp_preamble: str = ""  # includes and definitions that the expressions need


def load_set(name: str) -> WorkloadSet:
    workload_set: WorkloadSet = importlib.import_module(f"race.sets.{name}").SET
    return workload_set
