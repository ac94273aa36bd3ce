"""Single operators and short pipelines, on shapes typical of vision models."""

from collections.abc import Sequence
from random import Random

from .. import graph
from ..graph import Node, Quant, tensor
from ..graph_workload import (
    FRAMES,
    TO_PLANAR,
    GraphFactory,
    bind_workload,
    get_spatial_axes,
    make_graph_set,
)
from ..workload import ExtentMap

NARROW = (1, 2, 3, 4)
ODD = (5, 6, 7, 10, 12, 17, 19, 21, 24)
WIDE = (32, 48, 64, 80, 96, 128, 160)


def draw_quant(rng: Random, dtype: str) -> Quant | None:
    unsigned = rng.uniform(0.03, 0.1), rng.randint(0, 160)
    signed = rng.uniform(0.03, 0.1), rng.randint(-30, 30)
    return {"u1": unsigned, "i1": signed}.get(dtype)


def draw_size(rng: Random, map_extent: ExtentMap, channels: int, elements: int) -> tuple[int, int]:
    side = (elements / channels) ** 0.5
    return map_extent(round(side * rng.uniform(0.7, 1.4))), map_extent(
        round(side * rng.uniform(0.7, 1.4))
    )


def make_feature_map(
    rng: Random,
    map_extent: ExtentMap,
    dtype: str,
    channels: Sequence[int],
    planar: bool = False,
    elements: int = 150_000,
    quantized: bool = False,
) -> Node:
    c = rng.choice(channels)
    h, w = draw_size(rng, map_extent, c, elements)
    shape = (1, c, h, w) if planar else (1, h, w, c)
    return tensor(shape, dtype, draw_quant(rng, dtype) if quantized else None)


def make_prelu(
    rng: Random, map_extent: ExtentMap, dtype: str, channels: Sequence[int], planar: bool = False
) -> Node:
    x = make_feature_map(rng, map_extent, dtype, channels, planar, quantized=True)
    alpha_quant = (rng.uniform(0.004, 0.012), x.quant[1]) if x.quant else None
    alpha = tensor((x.shape[1], 1, 1) if planar else x.shape[-1:], dtype, alpha_quant, const=True)
    return graph.prelu(x, alpha, draw_quant(rng, dtype))


def make_concat(
    rng: Random,
    map_extent: ExtentMap,
    dtype: str,
    widths: Sequence[Sequence[int]],
    axis: int = -1,
    elements: int = 250_000,
) -> Node:
    channels = [rng.choice(w) for w in widths]
    h, w = draw_size(rng, map_extent, sum(channels), elements)
    shapes = [(1, h, w, c) if axis == -1 else (c, h, w) for c in channels]
    inputs = [tensor(shape, dtype, draw_quant(rng, dtype)) for shape in shapes]
    return graph.concat(axis, *inputs, quant=draw_quant(rng, dtype))


def make_stack(
    rng: Random, map_extent: ExtentMap, dtype: str, counts: Sequence[int], inner: Sequence[int] = ()
) -> Node:
    count, tail = rng.choice(counts), [rng.choice(inner)] if inner else []
    shape = (
        *draw_size(rng, map_extent, count * max(tail, default=1), 600_000 // int(dtype[1])),
        *tail,
    )
    return graph.stack(2, *(tensor(shape, dtype) for _ in range(count)))


def make_upsample(
    rng: Random,
    map_extent: ExtentMap,
    dtype: str,
    channels: Sequence[int],
    factors: Sequence[int],
    planar: bool = False,
) -> Node:
    x = make_feature_map(rng, map_extent, dtype, channels, planar, 40_000)
    return graph.upsample(x, (rng.choice(factors), rng.choice(factors)), get_spatial_axes(planar))


def make_resize(
    rng: Random,
    map_extent: ExtentMap,
    dtype: str,
    channels: Sequence[int],
    factor: tuple[float, float],
    coords: str = "half_pixel",
    planar: bool = False,
    op: str = "bilinear",
) -> Node:
    scale, axes = rng.uniform(*factor), get_spatial_axes(planar)
    x = make_feature_map(
        rng, map_extent, dtype, channels, planar, int(250_000 / scale**2), quantized=dtype == "i1"
    )
    return graph.resize(op, x, [max(1, round(x.shape[a] * scale)) for a in axes], coords, axes)


def make_conversion(rng: Random, map_extent: ExtentMap, source: str, target: str) -> Node:
    x = make_feature_map(rng, map_extent, source, ODD, quantized=source != "f4")
    return (
        graph.dequantize(x)
        if target == "f4"
        else graph.quantize(x, target, draw_quant(rng, target))
    )


def make_frame_resize(rng: Random, map_extent: ExtentMap) -> Node:
    h, w = rng.choice(FRAMES)
    size = map_extent(rng.randrange(224, 448, 32)), map_extent(rng.randrange(224, 640, 32))
    return graph.resize("bilinear", tensor((1, map_extent(h), map_extent(w), 3), "u1"), size)


def make_frame_to_chw(rng: Random, map_extent: ExtentMap) -> Node:
    return graph.transpose(graph.normalize(make_frame_resize(rng, map_extent)), TO_PLANAR)


def make_frame_to_int8(rng: Random, map_extent: ExtentMap) -> Node:
    return graph.quantize(graph.normalize(make_frame_resize(rng, map_extent)), "i1", (0.0187, -14))


def make_neck(rng: Random, map_extent: ExtentMap) -> Node:
    up = graph.upsample(make_feature_map(rng, map_extent, "f4", WIDE), (2, 2), (1, 2))
    concatenated = graph.concat(-1, up, tensor((*up.shape[:3], rng.choice(WIDE))))
    return graph.prelu(concatenated, tensor(concatenated.shape[-1:], const=True))


def make_decoder(rng: Random, map_extent: ExtentMap) -> Node:
    x = make_feature_map(rng, map_extent, "u1", WIDE, quantized=True)
    up = graph.resize("bilinear", x, (2 * x.shape[1], 2 * x.shape[2]))
    skip = tensor((*up.shape[:3], rng.choice(WIDE)), "u1", draw_quant(rng, "u1"))
    return graph.concat(-1, up, skip, quant=(rng.uniform(1, 1.3) * x.required_quant[0], 120))


OPERATORS: dict[str, GraphFactory] = {
    "prelu/f32 wide": bind_workload(make_prelu, "f4", WIDE),
    "prelu/f32 odd": bind_workload(make_prelu, "f4", ODD),
    "prelu/f32 narrow": bind_workload(make_prelu, "f4", NARROW[1:]),
    "prelu/f32 planar": bind_workload(make_prelu, "f4", ODD + WIDE, planar=True),
    "prelu/u8 wide": bind_workload(make_prelu, "u1", WIDE),
    "prelu/i8 odd": bind_workload(make_prelu, "i1", ODD),
    "concat/f32 wide": bind_workload(make_concat, "f4", (WIDE, WIDE), elements=400_000),
    "concat/f32 mixed": bind_workload(make_concat, "f4", (NARROW, NARROW, ODD + WIDE)),
    "concat/f32 narrow": bind_workload(make_concat, "f4", (NARROW, NARROW)),
    "concat/i64 beyond cache": bind_workload(
        make_concat, "i8", (NARROW,) * 3, axis=0, elements=14_000_000
    ),
    "stack/f32 last": bind_workload(make_stack, "f4", counts=(2, 3, 4)),
    "stack/u8 last": bind_workload(make_stack, "u1", counts=(2, 3, 4)),
    "stack/i32 many last": bind_workload(make_stack, "i4", counts=(5, 6, 7, 8)),
    "stack/i64 middle": bind_workload(make_stack, "i8", counts=(2, 3, 5, 6), inner=(2, 3, 4, 5)),
    "qconcat/u8 wide": bind_workload(make_concat, "u1", (WIDE,) * 4),
    "qconcat/u8 outer": bind_workload(make_concat, "u1", (ODD,) * 4, axis=0),
    "qconcat/u8 narrow": bind_workload(make_concat, "u1", (NARROW, NARROW, ODD), elements=120_000),
    "qconcat/i8 wide": bind_workload(make_concat, "i1", (WIDE, WIDE)),
    "upsample/f32 wide": bind_workload(make_upsample, "f4", WIDE, factors=(2,)),
    "upsample/f32 planar": bind_workload(make_upsample, "f4", ODD, factors=(2,), planar=True),
    "upsample/i32 odd": bind_workload(make_upsample, "i4", ODD[:4], factors=(2, 3, 4)),
    "upsample/u8 image": bind_workload(make_upsample, "u1", (3,), factors=(2, 3, 4)),
    "upsample/u8 any size": bind_workload(make_resize, "u1", (1, 3), factor=(1.3, 5), op="nearest"),
    "bilinear/u8 frame": make_frame_resize,
    "bilinear/u8 down": bind_workload(make_resize, "u1", (3, 4), factor=(0.55, 0.9)),
    "bilinear/u8 2x": bind_workload(make_resize, "u1", (3,), factor=(2, 2)),
    "bilinear/u8 gray up": bind_workload(make_resize, "u1", (1,), factor=(1.3, 5)),
    "bilinear/i8 wide 2x": bind_workload(
        make_resize, "i1", WIDE, factor=(2, 2), coords="asymmetric"
    ),
    "bilinear/f32 odd up": bind_workload(
        make_resize, "f4", ODD, factor=(2.5, 6), coords="align_corners"
    ),
    "bilinear/f32 wide 2x": bind_workload(
        make_resize, "f4", WIDE, factor=(2, 2), coords="asymmetric"
    ),
    "bilinear/f32 down": bind_workload(make_resize, "f4", (3,), factor=(0.4, 0.9)),
    "bilinear/f32 planar up": bind_workload(make_resize, "f4", ODD, factor=(1.5, 4), planar=True),
    "quantize/f32 to i8": bind_workload(make_conversion, "f4", "i1"),
    "quantize/u8 to f32": bind_workload(make_conversion, "u1", "f4"),
    "quantize/u8 to u8": bind_workload(make_conversion, "u1", "u1"),
    "fused/frame to chw": make_frame_to_chw,
    "fused/frame to int8": make_frame_to_int8,
    "fused/neck f32": make_neck,
    "fused/decoder u8": make_decoder,
}

SET = make_graph_set(OPERATORS, ("litert", "ort", "pytorch", "opencv"), target_ratio=4.0)
