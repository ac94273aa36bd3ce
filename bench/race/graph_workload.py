"""Derives a workload from a graph, which every peer's engine can build."""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from random import Random

from . import exact
from .engines.tensorops import get_cpp_type
from .graph import Array, Candidate, Node, get_content_region
from .workload import ExtentMap, Parameter, Workload, WorkloadSet

GraphFactory = Callable[[Random, ExtentMap], Node]

FRAMES = ((480, 640), (720, 1280), (960, 1280), (1080, 1920))
TO_PLANAR = (0, 3, 1, 2)


def get_spatial_axes(planar: bool) -> tuple[int, int]:
    return (2, 3) if planar else (1, 2)


def bind_workload(
    make: Callable[..., Node], dtype: str, *args: object, **options: object
) -> GraphFactory:
    return lambda rng, map_extent: make(rng, map_extent, dtype, *args, **options)


class ExpressionWriter:
    """Writes a graph as a C++ expression, and collects the values that it names."""

    def __init__(self) -> None:
        self.inputs: dict[str, Array] = {}
        self.parameters: dict[str, Parameter] = {}

    def add_parameter(self, value: Parameter) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return name

    def write_resize(self, n: Node, x: str) -> str:
        name, option = f"resize_{n.op}", f"to::coords::{n.coords}, "
        if n.op == "antialiased":
            option = ""
        elif n.op == "letterbox":
            name, option = (
                n.op,
                f"static_cast<{get_cpp_type(n.dtype)}>({self.add_parameter(n.fill)}), ",
            )
        size, axes = self.add_parameter(n.size), self.add_parameter(n.axes)
        return f"to::{name}({x}, {size}, {option}{axes})"

    def write_crop(self, n: Node, x: str) -> str:
        for axis, start, extent in zip(n.axes, n.origin, n.size, strict=True):
            bounds = ", ".join(map(self.add_parameter, (axis, start, start + extent)))
            x = f"to::slice({x}, {bounds})"
        return x

    def write_expression(self, n: Node) -> str:
        if n.op == "input":
            if n.const:  # a plan captures it, as the peers' graphs do
                view = self.add_parameter(n.data)
            else:
                view = f"x{len(self.inputs)}"
                self.inputs[view] = n.data
            return f"to::quantized({view}, {self.add_parameter(n.quant)})" if n.quant else view
        xs = [self.write_expression(arg) for arg in n.args]
        match n.op:
            case "sub" | "mul":
                return f"({xs[0]} {'-' if n.op == 'sub' else '*'} {xs[1]})"
            case "bilinear" | "nearest" | "antialiased" | "letterbox":
                return self.write_resize(n, xs[0])
            case "crop":
                return self.write_crop(n, xs[0])
            case "flip":
                return f"to::flip({xs[0]}, {self.add_parameter(n.axis)})"
            case "upsample":
                scales, axes = self.add_parameter(n.scales), self.add_parameter(n.axes)
                return f"to::upsample({xs[0]}, {scales}, {axes})"
            case "transpose":
                return f"to::transpose({xs[0]}, {self.add_parameter(n.axes)})"
        quant = [self.add_parameter(n.quant)] if n.quant else []
        if n.op in ("concat", "stack"):
            return f"to::{n.op}({', '.join([self.add_parameter(n.axis), *quant, *xs])})"
        target = f"<{get_cpp_type(n.dtype)}>" if n.op in ("quantize", "requantize", "cast") else ""
        return f"to::{n.op}{target}({', '.join(xs + quant)})"


def count_bytes_read(n: Node) -> int:
    if n.op in ("input", "crop"):
        return n.nbytes
    total = sum(map(count_bytes_read, n.args))
    if n.op not in ("bilinear", "letterbox"):
        return total
    rows = len(range(n.size[0])[get_content_region(n)[0]]) if n.op == "letterbox" else n.size[0]
    return int(total * min(1.0, 2 * rows / n.source_size[0]))  # 2 source rows per output row


def generate_peer_candidates(peer: str, root: Node, threads: int) -> Iterable[Candidate]:
    engine = importlib.import_module(f"race.engines.{peer}")
    yield from engine.generate_candidates(root, threads)


def to_workload(root: Node, peers: Sequence[str] = ()) -> Workload:
    writer = ExpressionWriter()
    return Workload(
        expression=writer.write_expression(root),
        inputs=writer.inputs,
        parameters=writer.parameters,
        output_shape=root.shape,
        output_dtype=root.dtype,
        compute_expected=partial(exact.evaluate, root),
        tolerance=exact.get_tolerance(root),
        peers={peer: partial(generate_peer_candidates, peer, root) for peer in peers},
        bytes_read=count_bytes_read(root),
    )


def make_graph_set(
    graphs: Mapping[str, GraphFactory], peers: Sequence[str], target_ratio: float
) -> WorkloadSet:
    def make_workload(make_graph: GraphFactory, rng: Random, map_extent: ExtentMap) -> Workload:
        return to_workload(make_graph(rng, map_extent), peers)

    workloads = {name: partial(make_workload, factory) for name, factory in graphs.items()}
    return WorkloadSet(workloads=workloads, peers=peers, target_ratio=target_ratio)
