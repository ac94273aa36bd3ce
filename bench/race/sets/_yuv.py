"""Camera frames to RGB, and to a model's planar input."""

from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np

from .. import exact
from ..graph import Array, Candidate, Run, allocate_aligned, tensor
from ..workload import ExtentMap, Workload
from ._peers import make_candidate

BT601_LIMITED = [[1.164384] * 3, [0, -0.391762, 2.017232], [1.596027, -0.812968, 0]]
GAIN = 1 / 255


def draw_frame_size(rng: Random, map_extent: ExtentMap, height: int) -> tuple[int, int]:
    rows = 2 * rng.randint(height * 45 // 100, height * 55 // 100)
    return map_extent(rows), map_extent(2 * (rows * 8 // 9))


def make_frame(layout: str, height: int, width: int) -> tuple[Array, dict[str, Array], str]:
    """Returns OpenCV's buffer, our views of it, and the C++ for the chroma operand."""
    if layout == "YUYV":
        frame = tensor((height, width, 2), "u1").data
        views = {"y": frame[..., 0], "uv": frame.reshape(height, -1, 4)[..., 1::2]}
    else:
        frame = tensor((height * 3 // 2, width), "u1").data
        u, v = frame[height:].reshape(2, height // 2, width // 2)
        chroma = {"uv": frame[height:].reshape(height // 2, width // 2, 2)}
        views = {"y": frame[:height], **({"u": u, "v": v} if layout == "I420" else chroma)}
    np.maximum(views["y"], 16, out=views["y"])  # OpenCV clamps luma first
    operands = {"NV21": "to::flip(uv, -1)", "I420": "to::stack(-1, u, v)"}
    return frame, views, operands.get(layout, "uv")


def convert_exactly(layout: str, views: dict[str, Array]) -> Array:
    y = views["y"]
    uv = np.stack([views["u"], views["v"]], -1) if layout == "I420" else views["uv"]
    uv = uv[..., :: -1 if layout == "NV21" else 1].repeat(len(y) // len(uv), 0).repeat(2, 1)
    rgb = np.dstack([y - 16.0, uv - 128.0]) @ BT601_LIMITED
    return np.asarray(np.rint(rgb).clip(0, 255), "u1")


def make_yuv_to_rgb(layout: str, height: int, rng: Random, map_extent: ExtentMap) -> Workload:
    size = draw_frame_size(rng, map_extent, height)
    frame, views, chroma = make_frame(layout, *size)

    def generate_opencv(_threads: int) -> Iterator[Candidate]:
        import cv2

        rgb, code = allocate_aligned((*size, 3), "u1"), getattr(cv2, f"COLOR_YUV2RGB_{layout}")
        for hint in cv2.ALGO_HINT_ACCURATE, cv2.ALGO_HINT_APPROX:
            yield make_candidate("opencv", [partial(cv2.cvtColor, frame, code, rgb, 0, hint)], rgb)

    return Workload(
        inputs=views,
        expression=f"to::yuv_to_rgb(y, {chroma}, to::color_space::bt601_limited)",
        output_shape=(*size, 3),
        output_dtype="u1",
        compute_expected=partial(convert_exactly, layout, views),
        tolerance=1,
        peers={"opencv": generate_opencv},
    )


def make_nv12_to_chw(
    height: int, input_size: int | None, rng: Random, map_extent: ExtentMap
) -> Workload:
    """Converts, resizes unless `input_size` is None, scales to [0, 1], and splits the planes."""
    frame_size = draw_frame_size(rng, map_extent, height)
    size = frame_size if input_size is None else (map_extent(input_size),) * 2
    frame, views, _ = make_frame("NV12", *frame_size)

    def compute_expected() -> Array:
        rgb = convert_exactly("NV12", views)
        for axis, extent in enumerate(size):
            rgb = exact.resize_linear(rgb, axis, extent, "half_pixel")
        return np.asarray(rgb.transpose(2, 0, 1) * GAIN, "f4")

    def generate_opencv(_threads: int) -> Iterator[Candidate]:
        import cv2

        rgb, output = allocate_aligned((*frame_size, 3), "u1"), allocate_aligned((3, *size), "f4")
        resized = rgb if input_size is None else allocate_aligned((*size, 3), "u1")
        planes = list(allocate_aligned((3, *size), "u1"))
        convert = partial(cv2.cvtColor, frame, cv2.COLOR_YUV2RGB_NV12, rgb)
        resize = [] if input_size is None else [partial(cv2.resize, rgb, size[::-1], resized)]
        steps: list[Run] = [convert, *resize, partial(cv2.split, resized, planes)]
        pairs, table = list(zip(planes, output, strict=True)), np.arange(256, dtype="f4") * GAIN
        scale = [partial(cv2.addWeighted, p, GAIN, p, 0, 0, out, cv2.CV_32F) for p, out in pairs]
        yield make_candidate("opencv", [*steps, *scale], output)
        apply_table = [partial(cv2.LUT, plane, table, out) for plane, out in pairs]
        yield make_candidate("opencv-lut", [*steps, *apply_table], output)
        params = cv2.dnn.Image2BlobParams((GAIN,) * 3, size[::-1])
        blob = partial(cv2.dnn.blobFromImageWithParams, rgb, output[None], params)
        yield make_candidate("opencv-blob", [convert, blob], output)

    rgb = "to::yuv_to_rgb(y, uv, to::color_space::bt601_limited)"
    if input_size is not None:
        rgb = f"to::resize_bilinear({rgb}, size, to::coords::half_pixel)"
    return Workload(
        inputs=views,
        parameters={"size": size, "gain": GAIN},
        expression=f"to::transpose(to::cast<float>({rgb}) * gain, {{2, 0, 1}})",
        output_shape=(3, *size),
        output_dtype="f4",
        compute_expected=compute_expected,
        tolerance=2 * GAIN,  # the conversion and the resize each round
        peers={"opencv": generate_opencv},
        bytes_read=frame.nbytes * min(2 * size[0], frame_size[0]) // frame_size[0],
    )
