// The expected results of the operators that run between the layers of a quantized network.
#pragma once

#include "reference/reference.hpp"

namespace reference {

struct axis_quant {
  std::vector<double> scales;
  std::vector<std::int32_t> zero_points;
  std::int64_t axis = 0;

  [[nodiscard]] quant get_quant(std::size_t index) const {
    return {static_cast<float>(scales[index]), zero_points[index]};
  }
};

// reference/quantization.cpp
tensor quantize(element type, tensor x, const axis_quant& parameters, rounding mode);
tensor dequantize(tensor x, const axis_quant& parameters);
tensor requantize(const encoding& output, tensor x, const axis_quant& parameters, rounding mode);
// `operation` is '+' or '*'.
approximation combine_quantized(char operation, const tensor& left, const tensor& right,
                                quant output, rounding mode);

// reference.cpp
enum class storage_type : std::uint8_t { float16, bfloat16, boolean };

// The nearest value of `type`, with ties to even. A long double holds every 64-bit integer.
float round_to(storage_type type, long double value);

}  // namespace reference
