"""The trials for docs/coming-from.md."""

from collections.abc import Iterator

import numpy as np
from race.graph import tensor
from race.workload import Parameter

from .trial import Trial

# Source size, output size and output scale. They include exact 2x, and ratios at which a source
# position falls exactly on a boundary between pixels.
TRIALS = (
    ((14, 10), (23, 17), 0.125),
    ((37, 53), (20, 31), 0.1),
    ((48, 64), (96, 128), 0.083),
    ((90, 160), (64, 64), 0.25),
    ((26, 122), (44, 14), 0.07),
    ((6, 2), (74, 82), 0.3),
    ((30, 640), (45, 1920), 0.094),
    ((5, 1280), (4, 384), 0.11),
    ((4, 3840), (3, 1000), 0.09),
)


def generate_trials(library: str) -> Iterator[Trial]:
    planar = library in ("ONNX", "PyTorch")
    for size, (h, w), scale in TRIALS:
        shape = (1, 3, *size) if planar else (1, *size, 3)
        x = tensor(shape)
        x.data.flat[::5] = (x.data.flat[::5] // scale + 0.5) * scale  # ties for quantize
        tensors = {
            "x": x,
            "y": tensor(shape),
            "alpha": tensor((3, 1, 1) if planar else (3,), const=True),
            "image": tensor((*size, 3), "u1"),
            "integers": tensor((size[1],), "i2"),
            "values": tensor((size[1],)),
            "pixels": tensor(shape, "u1"),
            "codes": tensor(shape, "i1"),
            "a": tensor(shape, "i1", (0.047, -5)),
            "b": tensor(shape, "i1", (0.09, 12)),
            "slope": tensor((3,), "i1", (0.007, 3), const=True),
            "ua": tensor(shape, "u1", (0.047, 120)),
            "ub": tensor(shape, "u1", (0.09, 131)),
        }
        zero_point = np.array(7, "i1") if library == "ONNX" else 7
        parameters: dict[str, Parameter] = {"h": h, "w": w, "q": (scale, 7)}
        yield Trial(tensors, parameters, {"scale": scale, "zero_point": zero_point})
