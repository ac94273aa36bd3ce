// Checked versions of the operators that run between the layers of a quantized network.
#pragma once

#include "harness/expression.hpp"
#include "runtime/reference.hpp"

namespace harness {

using reference::axis_quant;
using reference::storage_type;

expression quantize(element type, const expression& x, const axis_quant& parameters,
                    rounding mode = rounding::nearest);
expression dequantize(const expression& x, const axis_quant& parameters);
expression requantize(const encoding& output, const expression& x, const axis_quant& parameters,
                      rounding mode = rounding::nearest);
// `add` for '+', and `multiply` for '*'.
expression combine_quantized(const expression& left, char operation, const expression& right,
                             quant output, rounding mode = rounding::nearest);

// Casts floats to `type` and back.
expression cast_through(storage_type type, const expression& x);

// `map` from float to uint8: the low bits of the value's representation, mixed.
expression map_hash(const expression& x);
// `map` from int32, uint8, int64 and int16 to int32: the wrapped sum of a * b and c * d.
expression map_dot(const expressions& inputs);
// `map_simd` on four int16 or float operands: a < b ? c : d.
expression map_select(const expressions& inputs);
// `map_quantized` with x * clamp(x + 3, 0, 6) / 6.
expression map_hard_swish(const expression& x, quant output, rounding mode);

// Accumulator scales are near `output_scale / 2^k`, and their zero points are 0.
axis_quant random_axis_quant(random_generator& random, element type, std::int64_t extent,
                             std::int64_t axis, float output_scale = 1);

}  // namespace harness
