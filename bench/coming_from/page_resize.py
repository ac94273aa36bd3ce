"""The trials for docs/coming-from-resize.md."""

from collections.abc import Iterator

import numpy as np
from race.graph import from_array, tensor
from race.workload import Parameter

from .trial import Trial

# Source size and output size: one pixel, 4K, an unchanged axis, whole factors, an image that
# is tall enough for Pillow to filter its height first, and a tie that float32 misrounds.
SIZES = [
    ((1, 1), (5, 3)),
    ((37, 53), (1, 1)),
    ((2160, 3840), (224, 398)),
    ((270, 480), (2160, 3840)),
    ((720, 1280), (216, 384)),
    ((90, 160), (90, 71)),
    ((96, 128), (48, 64)),
    ((1500, 7), (100, 19)),
    ((9, 640), (5, 416)),
]
RANDOM_TRIAL_COUNT = 30


def generate_trials(library: str) -> Iterator[Trial]:
    rng = np.random.default_rng(1)
    extents = np.exp(rng.uniform(0, np.log(1200), (RANDOM_TRIAL_COUNT, 2, 2))).astype(int)
    for (height, width), (h, w) in SIZES + extents.tolist():
        image = tensor((height, width, 3), "u1")
        tensors = {"image": image, "grey": tensor((height, width), "u1")}
        if library == "Pillow":
            tensors["rgba"] = tensor((height, width, 4), "u1")
            tensors["depth"] = tensor((height, width))
        else:
            tensors["pixels"] = from_array(image.data[None].transpose(0, 3, 1, 2))
            tensors["x"] = tensor((1, 2, height, width))
        parameters: dict[str, Parameter] = {
            "h": h,
            "w": w,
            "small_h": min(h, height),
            "small_w": min(w, width),
        }
        yield Trial(tensors, parameters, {"size": np.array([h, w], "i8")})
