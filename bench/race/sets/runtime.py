"""The operators between the convolutions of an int8 network.

Per-channel workloads come in NHWC and NCHW, with few, odd and many channels.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import axis_quant
from ..graph import RNG, Array, Candidate, Node, Quant, Run, allocate_aligned, from_array, tensor
from ..workload import ExtentMap, Peer, Workload, WorkloadFactory, WorkloadSet

if TYPE_CHECKING:
    from torch import Tensor

    from ..engines.ort import Model

CPP_PREAMBLE = (
    axis_quant.CPP_PREAMBLE
    + """
constexpr auto sigmoid = [](float v) { return 1 / (1 + std::exp(-v)); };
constexpr auto silu = [](auto v) { return v / (1.0F + xsimd::exp(-v)); };
"""
)


@dataclass
class FeatureMap:
    shape: tuple[int, ...]
    axis: int  # of the channels

    @property
    def channel_shape(self) -> tuple[int, ...]:
        return tuple(n if axis == self.axis else 1 for axis, n in enumerate(self.shape))


def draw_feature_map(layout: str, rng: Random, map_extent: ExtentMap) -> FeatureMap:
    """`layout` is such as "nhwc-odd". The fewer the channels, the larger the image."""
    order, channel_class = layout.split("-")
    channels, side = {
        "few": (rng.randint(3, 8), rng.randint(160, 256)),
        "odd": (rng.randrange(19, 60, 2), rng.randint(64, 112)),
        "many": (32 * rng.randint(8, 30), rng.randint(14, 28)),
    }[channel_class]
    side = map_extent(side)
    if order == "nhwc":
        return FeatureMap((1, side, side, channels), 3)
    return FeatureMap((1, channels, side, side), 1)


def draw_quant(rng: Random, dtype: str, low: float, high: float) -> Quant:
    zero_point = rng.randint(-30, 30) + (128 if dtype == "u1" else 0)
    return float(np.float32(rng.uniform(low, high))), zero_point


def get_reals(x: Node) -> Array:
    scale, zero_point = x.required_quant
    return (x.data.astype("f8") - zero_point) * scale


def round_to_codes(reals: Array, dtype: str, quant: Quant) -> Array:
    limits = np.iinfo(dtype)
    codes: Array = np.clip(np.rint(reals / quant[0]) + quant[1], limits.min, limits.max)
    return codes.astype(dtype)


def make_litert_peer(*builders: Callable[[ModuleType], Node]) -> Peer:
    """Each builder takes the engine's module, and returns the root of a graph."""

    def generate(threads: int) -> Iterator[Candidate]:
        from ..engines import litert

        for index, build in enumerate(builders):
            for name, run, result in litert.generate_candidates(build(litert), threads):
                yield Candidate(name + "'" * index, run, result)

    return generate


def make_ort_peer(shape: tuple[int, ...], dtype: str, *builders: Callable[["Model"], str]) -> Peer:
    """Each builder adds nodes to a model, and returns the name of the result."""

    def generate(threads: int) -> Iterator[Candidate]:
        from ..engines import ort

        for index, build in enumerate(builders):
            model, out = ort.Model(), allocate_aligned(shape, dtype)
            for name, run, result in ort.bind_model(model, build(model), out, threads):
                yield Candidate(name + "'" * index, run, result)

    return generate


def make_pytorch_peer(*builders: Callable[[ModuleType], Callable[[], Any]]) -> Peer:
    """Each builder takes the module `torch`, and returns a function that returns a tensor."""

    def generate(_threads: int) -> Iterator[Candidate]:
        import torch

        for index, build in enumerate(builders):
            run = build(torch)
            out = run()
            result = (out.int_repr() if out.is_quantized else out).numpy()
            yield Candidate("pytorch" + "'" * index, run, result)

    return generate


def make_opencv_peer(shape: tuple[int, ...], dtype: str, **builders: Callable[..., Run]) -> Peer:
    """Each builder takes the module `cv2` and the output, and returns a function that fills it."""

    def generate(_threads: int) -> Iterator[Candidate]:
        import cv2

        for name, build in builders.items():
            out = allocate_aligned(shape, dtype)
            run = build(cv2, out)
            run()
            yield Candidate(name, run, out)

    return generate


def chain_calls(calls: list[Run]) -> Run:
    return lambda: [call() for call in calls]


def to_torch(torch: ModuleType, x: Node) -> "Tensor":
    make_quantized: Callable[..., Tensor] = torch._make_per_tensor_quantized_tensor
    return make_quantized(torch.from_numpy(x.data), *x.required_quant)


def as_matrix(array: Array) -> Array:
    return array.reshape(array.shape[1], -1)


def make_arithmetic(
    op: str, dtype: str, layout: str, variant: str, rng: Random, map_extent: ExtentMap
) -> Workload:
    """`variant` is "gate" for one value per channel, "litert" for that rounding, or empty."""
    features = draw_feature_map(layout, rng, map_extent)
    shape, b_shape = features.shape, features.channel_shape if variant == "gate" else features.shape
    a = tensor(shape, dtype, draw_quant(rng, dtype, 0.02, 0.06))
    b = tensor(b_shape, dtype, draw_quant(rng, dtype, 0.02, 0.06))
    quant = draw_quant(rng, dtype, 0.03, 0.09) if op == "add" else draw_quant(rng, dtype, 0.1, 0.3)
    root = Node(op, shape, a.dtype, quant, (a, b))
    combine = np.add if op == "add" else np.multiply

    def build_ort(model: "Model") -> str:
        inputs = [model.add(a), *model.quant(a), model.add(b), *model.quant(b), *model.quant(root)]
        return model.emit(f"QLinear{op.title()}", inputs, "com.microsoft")

    def build_pytorch(torch: ModuleType) -> Run:
        operands = to_torch(torch, a), to_torch(torch, b).expand(shape)
        return partial(getattr(torch.ops.quantized, op), *operands, *quant)

    def build_opencv(cv2: ModuleType, out: Array) -> Run:
        (scale_a, zero_a), (scale_b, zero_b) = a.required_quant, b.required_quant
        alpha, beta = scale_a / quant[0], scale_b / quant[0]
        gamma = quant[1] - alpha * zero_a - beta * zero_b
        x, y = as_matrix(a.data), as_matrix(b.data)
        return partial(cv2.addWeighted, x, alpha, y, beta, gamma, as_matrix(out))

    peers = {
        "litert": make_litert_peer(lambda _: root),
        "ort": make_ort_peer(shape, dtype, build_ort),
        "pytorch": make_pytorch_peer(build_pytorch),
    }
    if op == "add" and variant != "gate":
        peers["opencv"] = make_opencv_peer(shape, dtype, opencv=build_opencv)
    function = "add" if op == "add" else "multiply"
    mode = "litert" if variant == "litert" else "nearest"
    return Workload(
        inputs={"a": a.data, "b": b.data},
        parameters={"qa": a.required_quant, "qb": b.required_quant, "q": quant},
        expression=f"to::{function}(to::quantized(a, qa), to::quantized(b, qb), q, "
        f"to::rounding::{mode})",
        output_shape=shape,
        output_dtype=dtype,
        compute_expected=lambda: round_to_codes(combine(get_reals(a), get_reals(b)), dtype, quant),
        tolerance=1,
        peers=peers,
    )


def make_plane_scaler(x: Array, gains: Array, offsets: Array, depth: str) -> Callable[..., Run]:
    """OpenCV's fused multiply-add and conversion, on each plane of an NCHW array."""

    def build(cv2: ModuleType, out: Array) -> Run:
        planes = zip(x[0], gains.tolist(), offsets.tolist(), out[0], strict=True)
        return chain_calls(
            [
                partial(cv2.addWeighted, plane, gain, plane, 0, offset, target, getattr(cv2, depth))
                for plane, gain, offset, target in planes
            ]
        )

    return build


def make_accumulators(layout: str, rng: Random, map_extent: ExtentMap) -> Workload:
    features = draw_feature_map(layout, rng, map_extent)
    shape, axis, quant = features.shape, features.axis, draw_quant(rng, "i1", 0.03, 0.09)
    sums = tensor(shape, "i4")
    sums.data[...] = RNG.integers(-40000, 40000, shape)
    bias = RNG.integers(-5000, 5000, features.channel_shape).astype("i4")
    scales = RNG.uniform(5e-5, 2e-4, features.channel_shape).astype("f4")
    real_bias = (bias * scales).astype("f4")
    codes = Node("quantize", shape, np.dtype("i1"), quant)

    def build_litert(_: ModuleType) -> Node:
        reals = Node("cast", shape, scales.dtype, None, (sums,))
        for op, constant in ("mul", scales), ("add", real_bias):
            reals = Node(op, shape, scales.dtype, None, (reals, from_array(constant, const=True)))
        return Node("quantize", shape, codes.dtype, quant, (reals,))

    def build_ort(uses_cast: bool, model: "Model") -> str:
        x = model.emit("Add", [model.add(sums), model.constant(bias, "i4")])
        if uses_cast:
            x = model.emit("Mul", [model.emit("Cast", [x], to=1), model.constant(scales, "f4")])
        else:
            x = model.emit("DequantizeLinear", [x, model.constant(scales.ravel(), "f4")], axis=axis)
        return model.emit("QuantizeLinear", [x, *model.quant(codes)])

    def build_pytorch(torch: ModuleType) -> Run:
        x, gain, offset = map(torch.from_numpy, (sums.data, scales, real_bias))
        reals = torch.empty(shape)
        return lambda: torch.quantize_per_tensor(
            torch.addcmul(offset, reals.copy_(x), gain, out=reals), *quant, torch.qint8
        )

    peers = {
        "litert": make_litert_peer(build_litert),
        "ort": make_ort_peer(shape, "i1", partial(build_ort, True), partial(build_ort, False)),
        "pytorch": make_pytorch_peer(build_pytorch),
    }
    if axis == 1:
        gains, offsets = scales.ravel() / quant[0], real_bias.ravel() / quant[0] + quant[1]
        scaler = make_plane_scaler(sums.data, gains, offsets, "CV_8S")
        peers["opencv"] = make_opencv_peer(shape, "i1", opencv=scaler)
    return Workload(
        inputs={"sums": sums.data},
        parameters={
            "bias": bias,
            "scales": scales.ravel(),
            "zero_points": np.zeros(scales.size, "i4"),
            "axis": axis,
            "q": quant,
        },
        expression="to::requantize<std::int8_t>(sums + bias, "
        "make_axis_quant(scales, zero_points, axis), q)",
        output_shape=shape,
        output_dtype="i1",
        compute_expected=lambda: round_to_codes((sums.data + bias) * scales, "i1", quant),
        tolerance=1,
        peers=peers,
    )


def make_dequantize(layout: str, rng: Random, map_extent: ExtentMap) -> Workload:
    features = draw_feature_map(layout, rng, map_extent)
    shape, axis, channel_shape = features.shape, features.axis, features.channel_shape
    x = tensor(shape, "i1")
    scales = RNG.uniform(0.01, 0.1, shape[axis]).astype("f4")
    zero_points = RNG.integers(-20, 20, shape[axis]).astype("i1")

    def build_litert(litert: ModuleType) -> Node:
        codes = litert.quantize_per_axis(x, scales, zero_points, axis)
        return Node("dequantize", shape, scales.dtype, None, (codes,))

    def build_ort(uses_cast: bool, model: "Model") -> str:
        if uses_cast:
            zeros, gains = (
                model.constant(a.reshape(channel_shape), "f4") for a in (zero_points, scales)
            )
            centered = model.emit("Sub", [model.emit("Cast", [model.add(x)], to=1), zeros])
            return model.emit("Mul", [centered, gains])
        inputs = [model.add(x), model.constant(scales, "f4"), model.constant(zero_points, "i1")]
        return model.emit("DequantizeLinear", inputs, axis=axis)

    def build_pytorch(is_native: bool, torch: ModuleType) -> Run:
        codes, gains, zeros = map(torch.from_numpy, (x.data, scales, zero_points))
        if is_native:
            make = torch._make_per_channel_quantized_tensor
            return partial(torch.dequantize, make(codes, gains.double(), zeros.long(), axis))
        out, gains = torch.empty(shape), gains.reshape(channel_shape)
        offsets = -gains * zeros.reshape(channel_shape)
        return lambda: torch.addcmul(offsets, out.copy_(codes), gains, out=out)

    peers = {
        "litert": make_litert_peer(build_litert),
        "ort": make_ort_peer(shape, "f4", partial(build_ort, False), partial(build_ort, True)),
        "pytorch": make_pytorch_peer(partial(build_pytorch, True), partial(build_pytorch, False)),
    }
    if axis == 1:
        scaler = make_plane_scaler(x.data, scales, -scales * zero_points, "CV_32F")
        peers["opencv"] = make_opencv_peer(shape, "f4", opencv=scaler)
    return Workload(
        inputs={"x": x.data},
        parameters={"scales": scales, "zero_points": zero_points, "axis": axis},
        expression="to::dequantize(x, make_axis_quant(scales, zero_points, axis))",
        output_shape=shape,
        output_dtype="f4",
        compute_expected=lambda: (
            (x.data.astype("f4") - zero_points.reshape(channel_shape))
            * scales.reshape(channel_shape)
        ),
        tolerance=1e-6,
        peers=peers,
    )


def make_sigmoid(dtype: str, layout: str, rng: Random, map_extent: ExtentMap) -> Workload:
    shape = draw_feature_map(layout, rng, map_extent).shape
    x = tensor(shape, dtype, draw_quant(rng, dtype, 0.03, 0.09))
    quant = (1 / 256, int(np.iinfo(dtype).min))  # the only one that LiteRT accepts
    root = Node("logistic", shape, x.dtype, quant, (x,))

    def apply_sigmoid(codes: Node) -> Array:
        return round_to_codes(1 / (1 + np.exp(-get_reals(codes))), dtype, quant)

    def build_ort(model: "Model") -> str:
        inputs = [model.add(x), *model.quant(x), *model.quant(root)]
        return model.emit("QLinearSigmoid", inputs, "com.microsoft")

    def build_opencv(cv2: ModuleType, out: Array) -> Run:
        table = apply_sigmoid(from_array(np.arange(256, dtype="u1").view(dtype), x.quant))
        return partial(cv2.LUT, as_matrix(x.data).view("u1"), table, as_matrix(out))

    return Workload(
        inputs={"x": x.data},
        parameters={"qx": x.required_quant, "q": quant},
        expression="to::map_quantized(sigmoid, to::quantized(x, qx), q)",
        output_shape=shape,
        output_dtype=dtype,
        compute_expected=lambda: apply_sigmoid(x),
        tolerance=1,
        peers={
            "litert": make_litert_peer(lambda _: root),
            "ort": make_ort_peer(shape, dtype, build_ort),
            "pytorch": make_pytorch_peer(lambda torch: partial(torch.sigmoid, to_torch(torch, x))),
            "opencv": make_opencv_peer(shape, dtype, opencv=build_opencv),
        },
    )


def make_cast(source: str, target: str, rng: Random, map_extent: ExtentMap) -> Workload:
    shape = draw_feature_map("nhwc-odd", rng, map_extent).shape
    x = tensor(shape, source)
    root = Node("cast", shape, np.dtype(target), None, (x,))
    litert_roots = [root] + [Node("dequantize", shape, root.dtype, None, (x,))] * (source == "f2")

    def build_pytorch(torch: ModuleType) -> Run:
        out = torch.from_numpy(allocate_aligned(shape, target))
        return partial(out.copy_, torch.from_numpy(x.data))

    return Workload(
        inputs={"x": x.data},
        expression=f"to::cast<{'_Float16' if target == 'f2' else 'float'}>(x)",
        output_shape=shape,
        output_dtype=target,
        compute_expected=lambda: x.data.astype(target),
        tolerance=0,
        peers={
            "litert": make_litert_peer(*(partial(lambda n, _: n, n) for n in litert_roots)),
            "ort": make_ort_peer(shape, target, lambda model: model.add(root)),
            "pytorch": make_pytorch_peer(build_pytorch),
            "opencv": make_opencv_peer(
                shape, target, numpy=lambda _, out: partial(np.copyto, out, x.data)
            ),
        },
    )


def make_silu(layout: str, rng: Random, map_extent: ExtentMap) -> Workload:
    shape = draw_feature_map(layout, rng, map_extent).shape
    x = tensor(shape)
    root = Node("mul", shape, x.dtype, None, (x, Node("logistic", shape, x.dtype, None, (x,))))

    def build_ort(model: "Model") -> str:
        name = model.add(x)
        return model.emit("Mul", [name, model.emit("Sigmoid", [name])])

    def build_pytorch(torch: ModuleType) -> Run:
        return partial(torch.ops.aten.silu.out, torch.from_numpy(x.data), out=torch.empty(shape))

    return Workload(
        inputs={"x": x.data},
        expression="to::map_simd(silu, x)",
        output_shape=shape,
        output_dtype="f4",
        compute_expected=lambda: x.data / (1 + np.exp(-x.data.astype("f8"))),
        tolerance=1e-5,
        peers={
            "litert": make_litert_peer(lambda _: root),
            "ort": make_ort_peer(shape, "f4", build_ort),
            "pytorch": make_pytorch_peer(build_pytorch),
        },
    )


LAYOUTS = [f"{order}-{count}" for order in ("nhwc", "nchw") for count in ("few", "odd", "many")]
WORKLOADS: dict[str, WorkloadFactory] = {
    "add/i8": partial(make_arithmetic, "add", "i1", "nhwc-odd", ""),
    "add/u8": partial(make_arithmetic, "add", "u1", "nchw-many", ""),
    "add/i8-litert": partial(make_arithmetic, "add", "i1", "nhwc-many", "litert"),
    "add/nhwc-few": partial(make_arithmetic, "add", "i1", "nhwc-few", "gate"),
    "multiply/i8": partial(make_arithmetic, "mul", "i1", "nhwc-few", ""),
    "multiply/nhwc-odd": partial(make_arithmetic, "mul", "u1", "nhwc-odd", "gate"),
    "multiply/nhwc-many": partial(make_arithmetic, "mul", "i1", "nhwc-many", "gate"),
    "multiply/nchw-many": partial(make_arithmetic, "mul", "i1", "nchw-many", "gate"),
    **{f"accumulators/{layout}": partial(make_accumulators, layout) for layout in LAYOUTS},
    **{f"dequantize/{layout}": partial(make_dequantize, layout) for layout in LAYOUTS},
    "map_quantized/i8": partial(make_sigmoid, "i1", "nhwc-odd"),
    "map_quantized/u8": partial(make_sigmoid, "u1", "nchw-many"),
    "float16/narrow": partial(make_cast, "f4", "f2"),
    "float16/widen": partial(make_cast, "f2", "f4"),
    "map_simd/silu-odd": partial(make_silu, "nhwc-odd"),
    "map_simd/silu-many": partial(make_silu, "nchw-many"),
}
SET = WorkloadSet(
    workloads=WORKLOADS,
    peers=["litert", "ort", "pytorch", "opencv"],
    target_ratio=2.0,
    cpp_preamble=CPP_PREAMBLE,
)
