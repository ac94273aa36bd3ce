"""Affine and perspective warps, and batches of crops."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from ..graph import Array, Candidate, allocate_aligned, tensor
from ..workload import ExtentMap, Peer, Workload
from ._peers import NCHW_TO_NHWC, copy_aligned, generate_ort_candidates, make_candidate

Size = tuple[int, int]
CPP_PREAMBLE = """
template <std::size_t N>
std::array<double, N> to_array(const to::view<const double>& matrix) {
  std::array<double, N> values;
  std::copy_n(matrix.data(), N, values.begin());
  return values;
}
"""


def get_positions(inverse: Array, size: Size) -> Array:
    """The source (x, y) of each output pixel."""
    y, x = np.indices(size)
    points = np.dstack([x, y, np.ones(size)]) @ inverse.T
    return np.asarray(points[..., :2] / points[..., 2:])


def warp_exactly(image: Array, inverses: Sequence[Array], size: Size) -> Array:
    padded = np.pad(image.astype("f8"), [(1, 2), (1, 2), (0, 0)])
    positions = np.stack([get_positions(inverse, size) for inverse in inverses]) + 1
    x, y = np.moveaxis(positions.clip(0, np.add(image.shape[1::-1], 1)), -1, 0)
    rows, columns, fy, fx = y.astype(int), x.astype(int), y[..., None] % 1, x[..., None] % 1
    upper, lower = (
        padded[r, columns] * (1 - fx) + padded[r, columns + 1] * fx for r in (rows, rows + 1)
    )
    result = upper * (1 - fy) + lower * fy
    return np.asarray(result if image.dtype.kind == "f" else np.rint(result), image.dtype)


def make_peers(image: Array, inverses: Sequence[Array], size: Size, rank: int) -> dict[str, Peer]:
    """The result has shape [N, h, w, C], without N if `rank` is 3."""
    shape = (len(inverses), *size, image.shape[2])
    is_affine = not inverses[0][2, :2].any()

    def reshape(batch: Array) -> Array:
        return batch if rank == 4 else batch[0]

    def generate_opencv(_threads: int) -> Iterator[Candidate]:
        import cv2

        output, flags = (
            allocate_aligned(shape, image.dtype),
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        warp, rows = (cv2.warpAffine, 2) if is_affine else (cv2.warpPerspective, 3)
        for hint in cv2.ALGO_HINT_ACCURATE, cv2.ALGO_HINT_APPROX:
            steps = [
                partial(warp, image, inverse[:rows], size[::-1], out, flags, hint=hint)
                for inverse, out in zip(inverses, output, strict=True)
            ]
            yield make_candidate("opencv", steps, reshape(output))

    def generate_pillow(_threads: int) -> Iterator[Candidate]:
        from PIL import Image

        source = Image.fromarray(image.squeeze(2) if image.shape[2] == 1 else image)
        shift = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # its pixel centres are at halves
        matrices = [shift @ inverse @ np.linalg.inv(shift) for inverse in inverses]
        method = Image.Transform.AFFINE if is_affine else Image.Transform.PERSPECTIVE
        data = [(m / m[2, 2]).ravel()[: 6 if is_affine else 8].tolist() for m in matrices]

        def run() -> list[Image.Image]:
            bilinear = Image.Resampling.BILINEAR
            return [source.transform(size[::-1], method, values, bilinear) for values in data]

        yield Candidate(
            "pillow", run, reshape(np.stack(list(map(np.asarray, run()))).reshape(shape))
        )

    def make_grid() -> Array:
        """The peers get it for free. The outputs of all matrices are stacked vertically."""
        positions = np.concatenate([get_positions(inverse, size) for inverse in inverses])
        return copy_aligned(((2 * positions + 1) / image.shape[1::-1] - 1).astype("f4")[None])

    def generate_pytorch(_threads: int) -> Iterator[Candidate]:
        import torch

        grid, pixels = torch.from_numpy(make_grid()), torch.from_numpy(image[None])
        for x in pixels.permute(0, 3, 1, 2), pixels.permute(0, 3, 1, 2).contiguous():
            run = partial(torch.nn.functional.grid_sample, x, grid, align_corners=False)
            result = run().permute(NCHW_TO_NHWC).numpy().reshape(shape)
            yield Candidate("pytorch", run, reshape(result))

    def generate_ort(threads: int) -> Iterator[Candidate]:
        output = allocate_aligned((1, shape[3], shape[0] * size[0], size[1]), "f4")
        yield from generate_ort_candidates(
            {"x": copy_aligned(image.transpose(2, 0, 1)[None]), "grid": make_grid()},
            lambda model, x, grid: model.emit("GridSample", [x, grid]),
            output,
            reshape(np.moveaxis(output.reshape(shape[3], *shape[:3]), 0, -1)),
            threads,
        )

    if image.dtype.kind == "f":
        return {"opencv": generate_opencv, "pytorch": generate_pytorch, "ort": generate_ort}
    return {"opencv": generate_opencv, "pillow": generate_pillow}


def draw_size(rng: Random, map_extent: ExtentMap, size: Size) -> Size:
    height, width = (map_extent(rng.randint(n * 9 // 10, n * 11 // 10)) for n in size)
    return height, width


def get_tolerance(dtype: str) -> float:
    return 1e-3 if dtype == "f4" else 1


def make_warp(
    source: Size,
    output: Size,
    scale: float,
    rng: Random,
    map_extent: ExtentMap,
    *,
    channels: int = 3,
    dtype: str = "u1",
    is_perspective: bool = False,
) -> Workload:
    """Rotates by 5 to 30 degrees, and scales, about the centres."""
    source, size = draw_size(rng, map_extent, source), draw_size(rng, map_extent, output)
    image = tensor((*source, channels), dtype).data
    angle = math.radians(rng.uniform(5, 30)) * rng.choice([-1, 1])
    scale *= rng.uniform(0.9, 1.1)
    cosine, sine = scale * math.cos(angle), scale * math.sin(angle)
    matrix = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    matrix[:2, 2] = (size[::-1] - matrix[:2, :2] @ source[::-1]) / 2
    if is_perspective:
        matrix[2] = [0.15 / source[1], 0.15 / source[0], 0.85]
    inverses = [np.linalg.inv(matrix)]
    function, count = ("warp_perspective", 9) if is_perspective else ("warp_affine", 6)
    return Workload(
        inputs={"x": image},
        parameters={"matrix": matrix, "size": size},
        expression=f"to::{function}(x, to_array<{count}>(matrix), size, 0)",
        output_shape=(*size, channels),
        output_dtype=dtype,
        compute_expected=lambda: warp_exactly(image, inverses, size)[0],
        tolerance=get_tolerance(dtype),
        peers=make_peers(image, inverses, size, 3),
        bytes_read=min(image.nbytes, int(math.prod(size) * image[0, 0].nbytes / scale**2)),
    )


def make_crops(
    source: Size,
    crop_size: Size,
    count: int,
    rng: Random,
    map_extent: ExtentMap,
    *,
    dtype: str = "u1",
    has_whole_pixels: bool = False,
) -> Workload:
    """Each side of a box is 0.5 to 2.5 times that of the crop."""
    source, size = draw_size(rng, map_extent, source), draw_size(rng, map_extent, crop_size)
    image, boxes = tensor((*source, 3), dtype).data, np.zeros((count, 4), "f4")
    for box in boxes:
        for i, (extent, side) in enumerate(zip(source[::-1], size[::-1], strict=True)):
            length = min(side * rng.uniform(0.5, 2.5), extent)
            box[i] = rng.uniform(0, extent - length)
            box[i + 2] = box[i] + length
    if has_whole_pixels:
        boxes = np.floor(boxes)
    inverses = []
    for left, top, right, bottom in boxes.tolist():
        x_step, y_step = (right - left) / size[1], (bottom - top) / size[0]
        x_offset, y_offset = left + x_step / 2 - 0.5, top + y_step / 2 - 0.5
        inverses.append(np.array([[x_step, 0, x_offset], [0, y_step, y_offset], [0, 0, 1]]))
    peers = make_peers(image, inverses, size, 4)
    generate_warps = peers["opencv"]

    def generate_opencv(threads: int) -> Iterator[Candidate]:
        """A resize of a slice differs only on the outermost pixels of an enlarged box."""
        import cv2

        yield from generate_warps(threads)
        output = allocate_aligned((count, *size, 3), dtype)
        slices = [image[top:bottom, left:right] for left, top, right, bottom in boxes.astype(int)]
        steps = [partial(cv2.resize, x, size[::-1], y) for x, y in zip(slices, output, strict=True)]
        yield make_candidate("opencv-resize", steps, output)

    if has_whole_pixels:
        peers["opencv"] = generate_opencv
    return Workload(
        inputs={"x": image, "boxes": boxes},
        parameters={"size": size},
        expression="to::crop_and_resize(x, boxes, size, 0)",
        output_shape=(count, *size, 3),
        output_dtype=dtype,
        compute_expected=partial(warp_exactly, image, inverses, size),
        tolerance=get_tolerance(dtype),
        peers=peers,
        bytes_read=int((boxes[:, 2:] - boxes[:, :2]).prod(1).sum()) * image[0, 0].nbytes,
    )
