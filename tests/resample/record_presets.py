"""Prints tests/vectors/presets.txt: small results of Pillow, PyTorch and OpenCV.

After a line of versions, each case has the source's height, width and channel count, the result's
height and width, and the source. Then come the name and result of each preset, and `end`.
"""

from collections.abc import Iterator

import cv2
import numpy as np
import PIL
import torch
from numpy.typing import NDArray
from PIL import Image

Bytes = NDArray[np.uint8]
CASES = (
    ((13, 17, 3), (5, 7)),
    ((4, 5, 3), (7, 9)),
    ((1, 1, 3), (2, 3)),
    ((9, 30, 1), (1, 1)),
    ((6, 14, 1), (6, 23)),
    ((11, 6, 1), (4, 6)),
    ((203, 2, 1), (6, 3)),
)


def generate_results(x: Bytes, height: int, width: int) -> Iterator[tuple[str, Bytes]]:
    image = Image.fromarray(x if x.shape[2] == 3 else x[..., 0])
    for name in ("nearest", "bilinear", "bicubic", "lanczos"):
        resized = image.resize((width, height), Image.Resampling[name.upper()])
        yield f"pillow_{name}", np.asarray(resized)
    batch = torch.from_numpy(x).permute(2, 0, 1)[None]
    for name in ("torchvision_bilinear", "torchvision_bicubic", "pytorch_nearest"):
        mode = name.split("_")[1]
        planes = torch.nn.functional.interpolate(
            batch, (height, width), mode=mode, antialias=mode != "nearest"
        )
        yield name, planes[0].permute(1, 2, 0).numpy()
    for name in ("nearest", "linear", "cubic", "area"):
        if name != "area" or (height <= x.shape[0] and width <= x.shape[1]):
            flag = getattr(cv2, f"INTER_{name.upper()}")
            result = cv2.resize(x, (width, height), interpolation=flag)
            yield f"opencv_{name}", np.asarray(result, np.uint8)


def main() -> None:
    print(f"# Pillow {PIL.__version__}, PyTorch {torch.__version__}, OpenCV {cv2.__version__}")
    rng = np.random.default_rng(1)
    for shape, size in CASES:
        x = rng.integers(0, 256, shape, np.uint8)
        print(*shape, *size, *x.flat)
        for name, result in generate_results(x, *size):
            print(name, *result.flat)
        print("end")


if __name__ == "__main__":
    main()
