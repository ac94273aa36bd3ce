"""Runs a Pillow call. Arrays become images."""

import numpy as np
from PIL import Image
from race.graph import Array

from .trial import Trial


def evaluate(call: str, trial: Trial) -> Array:
    names = set(compile(call, "<call>", "eval").co_names)
    images = {name: Image.fromarray(x) for name, x in trial.arrays.items() if name in names}
    return np.asarray(trial.evaluate(call, {"Image": Image, **images}))
