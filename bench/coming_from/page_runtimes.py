"""The trials for docs/coming-from-runtimes.md."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from race import axis_quant
from race.graph import RNG, Array, Node, Quant, from_array, tensor
from race.workload import Parameter

from .trial import Trial

CPP_PREAMBLE = (
    axis_quant.CPP_PREAMBLE
    + """
constexpr auto sigmoid = [](float v) { return 1 / (1 + std::exp(-v)); };
constexpr auto hard_swish = [](float v) { return v * std::clamp(v + 3, 0.0F, 6.0F) / 6; };
constexpr auto silu = [](auto v) { return v / (1.0F + xsimd::exp(-v)); };
constexpr to::quant unit_range{1.0F / 256, -128};
"""
)
# Height, width, channels, and the output scale.
TRIALS = ((14, 10, 3, 0.125), (37, 53, 21, 0.1), (28, 28, 96, 0.083), (7, 7, 320, 0.047))


def apply_litert_op(op: str, *inputs: Node, output: Quant) -> Node:
    return Node(op, inputs[0].shape, inputs[0].dtype, output, inputs)


def get_litert_names(a: Node, weights: Array, bias: Array, scales: Array) -> dict[str, object]:
    from race.engines.litert import quantize_per_axis

    def make_constant(values: Array, channel_scales: Array) -> Node:
        node = from_array(values, const=True)
        return quantize_per_axis(node, channel_scales, np.zeros(len(values), "i8"), 0)

    return {
        "ADD": partial(apply_litert_op, "add"),
        "MUL": partial(apply_litert_op, "mul"),
        "CONV_2D": partial(apply_litert_op, "conv"),
        "LOGISTIC": partial(apply_litert_op, "logistic"),
        "HARD_SWISH": partial(apply_litert_op, "hard_swish"),
        "weights": make_constant(weights[:, None, None, :], scales),
        "bias": make_constant(bias, scales * a.required_quant[0]),
        "unit_range": (1 / 256, -128),
    }


def generate_trials(library: str) -> Iterator[Trial]:
    for height, width, channels, scale in TRIALS:
        is_nhwc = library == "LiteRT"
        shape = (1, height, width, channels) if is_nhwc else (1, channels, height, width)
        a, b = tensor(shape, "i1", (0.047, -5)), tensor(shape, "i1", (0.09, 12))
        tensors = {"x": tensor(shape), "codes": tensor(shape, "i1"), "a": a, "b": b}
        scales = RNG.uniform(0.05, 0.2, channels).astype("f4")
        parameters: dict[str, Parameter] = {
            "q": (scale, 7),
            "axis": 3 if is_nhwc else 1,
            "scales": scales,
            "zero_points": RNG.integers(-20, 20, channels).astype("i1"),
        }
        names: dict[str, object] = {"FLOAT16": 10, "BOOL": 9}
        if library == "LiteRT":
            weights = RNG.integers(-127, 128, (channels, channels)).astype("i1")
            bias = RNG.integers(-9000, 9000, channels).astype("i4")
            weight_scales = (scales / 20 / channels**0.5).astype("f4")
            input_scale, input_zero_point = a.required_quant
            centered = a.data.astype("i4") - input_zero_point
            tensors["sums"] = from_array(centered @ weights.T.astype("i4"))
            parameters |= {
                "bias": bias,
                "sum_scales": weight_scales.astype("f8") * float(np.float32(input_scale)),
                "no_offsets": np.zeros(channels, "i4"),
            }
            names |= get_litert_names(a, weights, bias, weight_scales)
        yield Trial(tensors, parameters, names)
