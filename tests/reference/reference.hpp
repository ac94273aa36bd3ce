// The expected result of each operator, in scalar code that includes no library header. Arguments
// are assumed to be valid.
#pragma once

#include "reference/tensor.hpp"

namespace reference {

// movement.cpp
constexpr std::int64_t no_source = -1;
// Output index i of `axis` is input index sources[i], or `fill` for no_source.
tensor take(const tensor& x, std::size_t axis, const extents& sources, raw_value fill = 0);
tensor concat(std::int64_t axis, const std::vector<tensor>& inputs);
tensor stack(std::int64_t axis, std::vector<tensor> inputs);
tensor upsample(tensor x, const extents& scales, const extents& axes);
tensor reshape(tensor x, extents shape);
tensor transpose(const tensor& x, const extents& order);
tensor broadcast_to(tensor x, const extents& shape);
extents broadcast_shape(extents left, extents right);
tensor slice(const tensor& x, std::int64_t axis, std::int64_t start, std::int64_t stop,
             std::int64_t step);
tensor flip(const tensor& x, std::int64_t axis);
tensor pad(tensor x, const extents& before, const extents& after, raw_value value);

// elementwise.cpp
tensor prelu(tensor x, const tensor& alpha);
tensor arithmetic(char operation, const tensor& left, const tensor& right);
tensor cast(element type, tensor x);
tensor clamp(tensor x, raw_value low, raw_value high);

// quantization.cpp
tensor quantize(const encoding& output, tensor x, rounding mode);
tensor dequantize(tensor x);
tensor requantize(const encoding& output, tensor x, rounding mode);
tensor prelu(tensor x, const tensor& alpha, quant output, rounding mode);

// resize.cpp. Empty `axes` stand for the default ones.

// The real-valued result and the absolute tolerance for each element.
struct approximation {
  encoding format;
  extents shape;
  std::vector<double> values;
  std::vector<double> tolerances;
};
tensor resize_nearest(tensor x, const extents& size, coords mode, const extents& axes);
approximation resize_bilinear(const tensor& x, const extents& size, coords mode,
                              const extents& axes);
approximation resize_antialiased(const tensor& x, const extents& size, const extents& axes);

struct letterbox_options {
  std::int64_t stride = 0;
  bool center = true;
  bool upscale = true;
};
approximation letterbox(const tensor& x, const extents& size, const tensor& value,
                        const letterbox_options& options, const extents& axes);

}  // namespace reference
