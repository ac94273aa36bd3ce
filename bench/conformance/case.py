"""The interface between the conformance runner and the translators of operators."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from race.graph import Array
from race.workload import Parameter


@dataclass
class Case:
    """One of ONNX's test cases."""

    name: str
    inputs: list[Array | None]  # by position; None for an omitted optional input
    attributes: dict[str, Any]  # strings are decoded
    expected: Array

    def get_input(self, index: int) -> Array | None:
        return self.inputs[index] if index < len(self.inputs) else None


@dataclass
class Call:
    """A C++ expression, and the values of the names in it. Arrays become views."""

    expression: str
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    tolerance: float = 0  # for race.exact.measure_error


@dataclass
class Unsupported:
    """A case that uses a feature which tensorops lacks. It is listed, and does not fail."""

    reason: str


Translator = Callable[[Case], Call | Unsupported]
