"""QuantizeLinear and DequantizeLinear."""

import numpy as np
from race import axis_quant
from race.engines.tensorops import get_cpp_type
from race.graph import Array

from .case import Call, Case, Unsupported

CPP_PREAMBLE = axis_quant.CPP_PREAMBLE
CODE_TYPES = ("uint8", "int8", "uint16", "int16")


def translate(case: Case, codes: Array, per_tensor: str, per_axis: str) -> Call | Unsupported:
    x, scale, zero_point = (case.get_input(index) for index in range(3))
    if codes.dtype.name not in CODE_TYPES:
        return Unsupported(f"{codes.dtype.name} codes")
    if x is None or scale is None or case.attributes.get("block_size"):
        return Unsupported("blocked quantization")
    if zero_point is None:
        zero_point = np.zeros(scale.shape, codes.dtype)
    if scale.size == 1:
        return Call(per_tensor, {"x": x, "q": (float(scale.item()), int(zero_point.item()))})
    return Call(
        per_axis.format("make_axis_quant(scales, zero_points, axis)"),
        {
            "x": x,
            "scales": scale,
            "zero_points": zero_point,
            "axis": case.attributes.get("axis", 1),
        },
    )


def translate_quantize(case: Case) -> Call | Unsupported:
    call = f"to::quantize<{get_cpp_type(case.expected.dtype)}>(x, {{}}, to::rounding::nearest_even)"
    return translate(case, case.expected, call.format("q"), call)


def translate_dequantize(case: Case) -> Call | Unsupported:
    codes = np.asarray(case.inputs[0])
    return translate(case, codes, "to::dequantize(to::quantized(x, q))", "to::dequantize(x, {})")


TRANSLATORS = {"QuantizeLinear": translate_quantize, "DequantizeLinear": translate_dequantize}
