// The library's operators on checked expressions. Each throws `library_error` if the library
// rejects its arguments, and `mismatch_error` if the result differs from the reference. Empty
// `axes` select the default axes.
#pragma once

#include "harness/expression.hpp"

namespace harness {

// ops_movement.cpp
expression concat(std::int64_t axis, const expressions& inputs);
expression stack(std::int64_t axis, const expressions& inputs);
expression concat(std::int64_t axis, quant output, const expressions& inputs);
expression stack(std::int64_t axis, quant output, const expressions& inputs);
expression upsample(const expression& x, const extents& scales, const extents& axes);
expression reshape(const expression& x, const extents& shape);
expression transpose(const expression& x, const extents& order);
expression broadcast_to(const expression& x, const extents& shape);
expression slice(const expression& x, std::int64_t axis, std::int64_t start, std::int64_t stop,
                 std::int64_t step = 1);
expression flip(const expression& x, std::int64_t axis);
expression pad(const expression& x, const extents& before, const extents& after, double value);

// ops_elementwise.cpp
expression prelu(const expression& x, const expression& alpha);
expression prelu(const expression& x, double alpha);
expression prelu(const expression& x, const expression& alpha, quant output,
                 rounding mode = rounding::nearest);
expression arithmetic(const expression& left, char operation, const expression& right);
expression arithmetic(const expression& left, char operation, double right);
expression arithmetic(double left, char operation, const expression& right);
expression ones(element type, const extents& shape);
expression times_ones(const expression& x, const extents& shape);
expression cast(element type, const expression& x);
expression clamp(const expression& x, double low, double high);
expression quantized(const expression& x, quant quantization);
expression quantize(const encoding& output, const expression& x, rounding mode = rounding::nearest);
expression dequantize(const expression& x);
expression requantize(const encoding& output, const expression& x,
                      rounding mode = rounding::nearest);
quant quant_from_range(element type, float min, float max);

// ops_resize.cpp
expression resize_nearest(const expression& x, const extents& size, coords mode,
                          const extents& axes = {});
expression resize_bilinear(const expression& x, const extents& size, coords mode,
                           const extents& axes = {});
expression resize_antialiased(const expression& x, const extents& size, const extents& axes = {});
expression letterbox(const expression& x, const extents& size, double value,
                     const extents& axes = {});

}  // namespace harness
