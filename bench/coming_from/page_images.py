"""The trials for docs/coming-from-images.md."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np
from race.graph import Array, from_array, tensor
from race.workload import Parameter

from .trial import Trial

CPP_PREAMBLE = """
template <std::size_t N>
std::array<double, N> to_array(const to::view<const double>& matrix) {
  std::array<double, N> values;
  to::assign(to::view<double>(values.data(), matrix.shape()), matrix);
  return values;
}
"""
MAX_BATCH_EXTENT = 540  # keeps the 12-channel float batch small


def make_frames(height: int, width: int) -> dict[str, Array]:
    """OpenCV's subsampled formats require even extents, so these are rounded up."""
    yuv = tensor((height, width, 3), "u1").data
    height, width = height + height % 2, width + width % 2
    nv12, yuyv = tensor((height * 3 // 2, width), "u1").data, tensor((height, width, 2), "u1").data
    y, uv = nv12[:height], nv12[height:].reshape(height // 2, width // 2, 2)
    u, v = uv[..., 0].copy(), uv[..., 1].copy()
    yuyv[..., 0] = np.maximum(yuyv[..., 0], 16)
    return {
        "nv12": nv12,
        "i420": np.concatenate([y.ravel(), u.ravel(), v.ravel()]).reshape(nv12.shape),
        "y": y,
        "uv": uv,
        "u": u,
        "v": v,
        "yuyv": yuyv,
        "yuyv_y": yuyv[..., 0],
        "yuyv_uv": yuyv.reshape(height, width // 2, 4)[..., 1::2],
        "yuv": yuv,
        "full_y": yuv[..., 0],
        "full_uv": yuv[..., 1:],
    }


def make_geometry(rng: Random, source: tuple[int, int], size: tuple[int, int]) -> dict[str, Array]:
    """A rotation and a scale about the centres, so that the result has some border."""
    angle, scale = rng.uniform(-math.pi, math.pi), math.hypot(*size) / math.hypot(*source)
    cosine, sine = scale * math.cos(angle), scale * math.sin(angle)
    linear = np.array([[cosine, sine], [-sine, cosine]])
    offset = (np.array(size[::-1]) - 1 - linear @ (np.array(source[::-1]) - 1)) / 2
    affine = np.column_stack([linear, offset + rng.uniform(-0.5, 0.5)])
    last_row = [rng.uniform(-0.3, 0.3) / extent for extent in source[::-1]] + [1]
    corners = [[[rng.uniform(0, n) for n in source[::-1]] for _ in range(2)] for _ in range(2)]
    return {
        "affine": affine,
        "homography": np.vstack([affine, last_row]),
        "boxes": np.sort(corners, 1).reshape(-1, 4).astype("f4"),
        "batch_indices": np.zeros(len(corners), "i8"),
    }


def generate_trials(library: str) -> Iterator[Trial]:
    rng = Random(library)
    sizes = [((1, 1), (5, 4)), ((9, 7), (1, 1)), ((2160, 3840), (1080, 1920))]
    for limit in 10, 40, 100, 300, 700:
        height, width, h, w = (rng.randint(1, limit) for _ in range(4))
        sizes.append(((height, width), (h, w)))
    for source, (h, w) in sizes:
        x = tensor((2, 12, *(2 * math.ceil(min(n, MAX_BATCH_EXTENT) / 2) for n in source))).data
        floats = tensor((*source, 3)).data
        arrays = {
            "image": tensor((*source, 3), "u1").data,
            "grey": tensor(source, "u1").data,
            "floats": floats,
            "planes": floats.transpose(2, 0, 1)[None].copy(),
            "colour": tensor((3,), "u1").data,
            "palette": tensor((256, 3), "u1").data,
            "table": tensor((256,), "u1").data,
            "x": x,
            "nhwc": x.transpose(0, 2, 3, 1).copy(),
            **make_frames(*source),
            **make_geometry(rng, source, (h, w)),
        }
        amounts = {side: rng.randint(0, 50) for side in ("top", "bottom", "left", "right")}
        parameters: dict[str, Parameter] = {"h": h, "w": w, **amounts}
        yield Trial({name: from_array(array) for name, array in arrays.items()}, parameters)
