"""The values of the names that a page's calls use."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from race.graph import Array, Node
from race.workload import Parameter


@dataclass
class Trial:
    tensors: Mapping[str, Node]  # in C++: views, or quantized operands
    parameters: Mapping[str, Parameter] = field(default_factory=dict)  # for both calls
    python_names: Mapping[str, object] = field(default_factory=dict)  # for the other library's call

    @property
    def arrays(self) -> dict[str, Array]:
        return {name: node.data for name, node in self.tensors.items()}

    def evaluate(self, call: str, library_names: Mapping[str, object]) -> object:
        """Evaluates the Python expression `call`. The trial's names override `library_names`."""
        return eval(call, {**library_names, **self.parameters, **self.python_names})
