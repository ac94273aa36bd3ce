"""LiteRT's builtin operators as functions, run on its reference kernels."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from ai_edge_litert.interpreter import OpResolverType
from race import graph
from race.engines import litert
from race.graph import Array, Node

from .trial import Trial


def resize(
    op: str,
    x: Node,
    size: Sequence[int],
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Node:
    corners = "align_corners" if align_corners else "asymmetric"
    return graph.resize(op, x, size, "half_pixel" if half_pixel_centers else corners)


OPERATORS = {
    "PRELU": lambda x, alpha, output=None: graph.prelu(x, alpha, output),
    "CONCATENATION": lambda xs, axis, output=None: graph.concat(axis, *xs, quant=output),
    "PACK": lambda xs, axis: graph.stack(axis, *xs),
    "QUANTIZE": lambda x, output: graph.quantize(x, "i1", output),
    "DEQUANTIZE": graph.dequantize,
    "RESIZE_BILINEAR": partial(resize, "bilinear"),
    "RESIZE_NEAREST_NEIGHBOR": partial(resize, "nearest"),
}


def evaluate(call: str, trial: Trial) -> Array:
    root = trial.evaluate(call, {**OPERATORS, **trial.tensors})
    if not isinstance(root, Node):
        return np.asarray(root)  # a function of the page ran its own model
    model = litert.Model(root)
    return np.asarray(model.invoke_with(OpResolverType.BUILTIN_REF).get_tensor(model.output))
