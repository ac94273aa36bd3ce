"""Runs a PyTorch call."""

import numpy as np
import torch
from race.graph import Array

from .trial import Trial


def evaluate(call: str, trial: Trial) -> Array:
    tensors = {name: torch.from_numpy(array) for name, array in trial.arrays.items()}
    result = trial.evaluate(call, {"torch": torch, "F": torch.nn.functional, **tensors})
    if isinstance(result, torch.Tensor) and result.is_quantized:
        result = result.int_repr()
    return np.asarray(result)
