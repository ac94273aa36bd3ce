"""Checks that resize_antialiased is within one step of Pillow on scikit-image's photographs."""

import sys

import numpy as np
from PIL import Image
from skimage import data

from . import graph
from .engines import tensorops
from .graph_workload import to_workload

PHOTOGRAPHS = ("astronaut", "camera", "chelsea", "coffee", "coins", "hubble_deep_field", "rocket")
SIZES = ((224, 224), (256, 341), (97, 131), (299, 40), (16, 16), (1, 1), (640, 640), (1100, 1300))


def measure_differences(photograph: graph.Array, size: tuple[int, int]) -> graph.Array:
    node = graph.resize("antialiased", graph.from_array(photograph), size, axes=(0, 1))
    workload = to_workload(node)
    tensorops.compile_workloads([workload])
    actual = next(tensorops.generate_candidates(workload, 1)).result
    pillow = Image.fromarray(photograph).resize(size[::-1], Image.Resampling.BILINEAR)
    steps: graph.Array = np.abs(np.asarray(actual, "i4") - np.asarray(pillow, "i4"))
    return steps.ravel()


def main() -> None:
    max_difference = 0
    for name in PHOTOGRAPHS:
        steps = np.concatenate([measure_differences(getattr(data, name)(), size) for size in SIZES])
        print(f"{name:18} max difference {steps.max()}, {np.mean(steps == 0):.1%} equal")
        max_difference = max(max_difference, steps.max())
    if max_difference > 1:
        sys.exit(f"resize_antialiased differs from Pillow by {max_difference} steps")


if __name__ == "__main__":
    main()
