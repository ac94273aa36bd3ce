"""Camera pipelines and antialiased resizes."""

from functools import partial
from random import Random

from .. import graph
from ..graph import Node, tensor
from ..graph_workload import (
    FRAMES,
    TO_PLANAR,
    GraphFactory,
    bind_workload,
    get_spatial_axes,
    make_graph_set,
)
from ..workload import ExtentMap


def make_camera_pipeline(rng: Random, map_extent: ExtentMap, widths: tuple[int, int]) -> Node:
    """Crop, BGR to RGB, letterbox, normalize and CHW, from a 1080p frame to 640x640."""
    image = tensor((1, map_extent(1080), map_extent(1920), 3), "u1")
    size = map_extent(rng.randint(960, 1060)), map_extent(rng.randint(*widths))
    origin = [
        (frame_extent - crop_extent) // 2
        for frame_extent, crop_extent in zip(image.shape[1:3], size, strict=True)
    ]
    rgb = graph.flip(graph.crop(image, origin, size), -1)
    return graph.transpose(
        graph.normalize(graph.letterbox(rgb, (map_extent(640), map_extent(640)), 114)), TO_PLANAR
    )


def make_downscale(
    rng: Random, map_extent: ExtentMap, dtype: str, ratio: tuple[float, float], planar: bool = False
) -> Node:
    (h, w), scale = rng.choice(FRAMES), rng.uniform(*ratio)
    x = tensor(
        (1, 3, map_extent(h), map_extent(w)) if planar else (1, map_extent(h), map_extent(w), 3),
        dtype,
    )
    size = map_extent(round(h / scale)), map_extent(round(w / scale))
    return graph.resize("antialiased", x, size, axes=get_spatial_axes(planar))


PREPROCESSING: dict[str, GraphFactory] = {
    "camera/wide crop": partial(make_camera_pipeline, widths=(1700, 1900)),
    "camera/square crop": partial(make_camera_pipeline, widths=(1060, 1200)),
    "camera/tall crop": partial(make_camera_pipeline, widths=(600, 900)),
    "antialiased u8/by 1 to 2": bind_workload(make_downscale, "u1", ratio=(1.2, 1.9)),
    "antialiased u8/by 2": bind_workload(make_downscale, "u1", ratio=(2, 2)),
    "antialiased u8/by 2 to 4": bind_workload(make_downscale, "u1", ratio=(2.2, 4)),
    "antialiased u8/by 4 to 8": bind_workload(make_downscale, "u1", ratio=(4, 8)),
    "antialiased u8/by 8 to 20": bind_workload(make_downscale, "u1", ratio=(8, 20)),
    "antialiased f32/interleaved": bind_workload(make_downscale, "f4", ratio=(1.5, 6)),
    "antialiased f32/planar": bind_workload(make_downscale, "f4", ratio=(1.5, 6), planar=True),
}

SET = make_graph_set(PREPROCESSING, ("opencv", "pytorch", "pillow"), target_ratio=2.0)
