"""ONNX operators as functions, run on ONNX Runtime."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
from onnx import helper
from race.engines import ort
from race.graph import Array, from_array

from .trial import Trial


def run(op: str, *inputs: Array | float, sizes: Sequence[int] = (), **attributes: object) -> Array:
    model = ort.Model()
    names = [
        model.add(from_array(x)) if isinstance(x, np.ndarray) else model.constant(x, "f4")
        for x in inputs
    ]
    if sizes:
        names += ["", "", model.constant(sizes, "i8")]
    output = helper.make_empty_tensor_value_info(model.emit(op, names, "", **attributes))
    return np.asarray(model.session(output).run(None, model.feeds)[0])


def evaluate(call: str, trial: Trial) -> Array:
    operators = {op: partial(run, op) for op in re.findall(r"\b([A-Z]\w*)\(", call)}
    return np.asarray(trial.evaluate(call, {**operators, **trial.arrays}))
