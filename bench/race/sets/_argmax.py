"""A segmentation model's logits to a mask. Every peer may use either layout."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from .. import exact
from ..graph import Array, Candidate, allocate_aligned, tensor
from ..workload import ExtentMap, Workload
from ._peers import copy_aligned, generate_ort_candidates, make_candidate

if TYPE_CHECKING:
    from ..engines.ort import Model


def make_mask(
    class_count: int, side: int, factor: int, is_planar: bool, rng: Random, map_extent: ExtentMap
) -> Workload:
    """`factor` is a power of two and the logits have few bits, so every library computes the same
    upscaled values, and near ties cannot differ."""
    height, width = (map_extent(rng.randint(side * 9 // 10, side * 11 // 10)) for _ in range(2))
    planar = copy_aligned(np.rint(64 * tensor((class_count, height, width)).data) / 64)
    interleaved = copy_aligned(planar.transpose(1, 2, 0))
    size = (map_extent(height * factor), map_extent(width * factor))
    layouts = [(planar, 0), (interleaved, 2)]

    def compute_expected() -> Array:
        logits = planar
        for axis, extent in enumerate(size, 1):
            logits = exact.resize_linear(logits, axis, extent, "half_pixel")
        return np.asarray(logits.argmax(0), "u1")

    def generate_opencv(_threads: int) -> Iterator[Candidate]:
        import cv2

        for x, axis in layouts:
            logits, resizes = x, []
            if factor > 1:
                logits = allocate_aligned(np.insert(size, axis, class_count).tolist(), "f4")
                pairs = zip(x, logits, strict=True) if axis == 0 else [(x, logits)]
                resizes = [partial(cv2.resize, a, size[::-1], b) for a, b in pairs]
            if axis == 2 and factor > 1 and class_count > 128:  # its limit on channels
                continue
            matrix = logits.reshape((class_count, -1) if axis == 0 else (-1, class_count))
            labels = cv2.reduceArgMax(matrix, axis // 2)
            reduce = partial(cv2.reduceArgMax, matrix, axis // 2, labels)
            yield make_candidate("opencv", [*resizes, reduce], labels.reshape(size))
            indices = allocate_aligned(size, "i8")
            reduce_in_numpy = partial(np.argmax, logits, axis, indices)
            yield make_candidate("opencv-numpy", [*resizes, reduce_in_numpy], indices)

    def generate_pytorch(_threads: int) -> Iterator[Candidate]:
        import torch

        def run(x: torch.Tensor, uses_max: bool) -> torch.Tensor:
            if factor > 1:
                x = torch.nn.functional.interpolate(x, size, mode="bilinear")
            return x.max(1).indices if uses_max else x.argmax(1)

        for x in planar[None], interleaved[None].transpose(0, 3, 1, 2):
            for uses_max in False, True:
                call = partial(run, torch.from_numpy(x), uses_max)
                yield Candidate("pytorch", call, call()[0].numpy())

    def build_model(axis: int, model: "Model", x: str) -> str:
        if factor > 1:
            shape = model.constant([1, *np.insert(size, axis, class_count)], "i8")
            x = model.emit("Resize", [x, "", "", shape], mode="linear")
        return model.emit("ArgMax", [x], axis=axis + 1, keepdims=0)

    def generate_ort(threads: int) -> Iterator[Candidate]:
        for x, axis in layouts:
            output, build = allocate_aligned((1, *size), "i8"), partial(build_model, axis)
            yield from generate_ort_candidates({"x": x[None]}, build, output, output[0], threads)

    logits, axis = ("x", 0 if is_planar else 2)
    if factor > 1:
        axes = "{1, 2}" if is_planar else "{0, 1}"
        logits = f"to::resize_bilinear(x, size, to::coords::half_pixel, {axes})"
    return Workload(
        inputs={"x": planar if is_planar else interleaved},
        parameters={"size": size},
        expression=f"to::argmax<std::uint8_t>({logits}, {axis})",
        output_shape=size,
        output_dtype="u1",
        compute_expected=compute_expected,
        tolerance=0,
        peers={"opencv": generate_opencv, "pytorch": generate_pytorch, "ort": generate_ort},
    )
