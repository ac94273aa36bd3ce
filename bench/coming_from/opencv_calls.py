"""Runs an OpenCV call."""

import cv2
import numpy as np
from race.graph import Array

from .trial import Trial


def evaluate(call: str, trial: Trial) -> Array:
    return np.asarray(trial.evaluate(call, {"cv2": cv2, **trial.arrays}))
