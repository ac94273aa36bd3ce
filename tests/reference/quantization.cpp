// Rescaling is done in exact rationals: a float is an integer times a power of two.
#include <algorithm>
#include <cmath>

#include "runtime/reference.hpp"

namespace reference {
namespace {

constexpr std::int64_t saturation_limit = std::int64_t{1} << 20;

// mantissa * 2^exponent
struct dyadic {
  std::int64_t mantissa = 0;
  int exponent = 0;
};

// The mantissa is in [2^23, 2^24).
dyadic to_dyadic(float scale) {
  int exponent = 0;
  const float fraction = std::frexp(scale, &exponent);
  return {static_cast<std::int64_t>(std::ldexp(fraction, 24)), exponent - 24};
}

dyadic reduce_mantissa(dyadic value) {
  const int zeros = std::countr_zero(static_cast<std::uint64_t>(value.mantissa));
  return {value.mantissa >> zeros, value.exponent + zeros};
}

std::int64_t round_ratio(std::int64_t numerator, std::int64_t denominator,
                         rounding mode = rounding::nearest) {
  const auto quotient = std::abs(numerator) / denominator;
  const auto twice_remainder = 2 * (std::abs(numerator) % denominator);
  const bool rounds_tie_away = mode != rounding::nearest_even || quotient % 2 == 1;
  const auto rounded =
      quotient +
      (twice_remainder > denominator || (twice_remainder == denominator && rounds_tie_away) ? 1
                                                                                            : 0);
  return numerator < 0 ? -rounded : rounded;
}

std::int64_t rescale_exactly(std::int64_t x, float input_scale, float output_scale, rounding mode) {
  const auto input = to_dyadic(input_scale);
  const auto output = to_dyadic(output_scale);
  // Past 2^20 every nonzero code saturates, and below 2^-20 every code gives 0.
  const int shift = std::clamp(input.exponent - output.exponent, -20, 20);
  return round_ratio((x * input.mantissa) << std::max(shift, 0),
                     output.mantissa << std::max(-shift, 0), mode);
}

// The ratio is about mantissa * 2^(exponent - 31).
dyadic make_q31_multiplier(double ratio, bool round_up) {
  int exponent = 0;
  const double scaled =
      std::ldexp(std::frexp(std::min(ratio, double{saturation_limit}), &exponent), 31);
  auto mantissa = static_cast<std::int64_t>(round_up ? std::ceil(scaled) : std::round(scaled));
  if (mantissa == std::int64_t{1} << 31) {
    mantissa /= 2;
    ++exponent;
  }
  return exponent < -31 ? dyadic{} : dyadic{mantissa, exponent};
}

std::int64_t rescale_as_litert(std::int64_t x, double ratio) {
  const auto [mantissa, exponent] = make_q31_multiplier(ratio, false);
  // (x * 2^e * M + 2^30) >> 31, with 2^e cancelled so that nothing overflows.
  const int shift = 31 - std::max(exponent, 0);
  const auto high_half = ((x * mantissa) + (std::int64_t{1} << (shift - 1))) >> shift;
  return round_ratio(high_half, std::int64_t{1} << std::max(-exponent, 0));
}

struct prelu_scales {
  float input;
  float alpha;
  float output;
};

// Twice the exact result if that is an odd integer up to `saturation_limit`, and otherwise 0.
std::int64_t get_doubled_tie(std::int64_t product, prelu_scales scales) {
  if (product == 0) {
    return 0;
  }
  std::uint64_t numerator = 1;  // 16 + 24 + 24 bits
  int exponent = 0;
  for (const auto factor :
       {dyadic{std::abs(product), 0}, to_dyadic(scales.input), to_dyadic(scales.alpha)}) {
    numerator *= static_cast<std::uint64_t>(reduce_mantissa(factor).mantissa);
    exponent += reduce_mantissa(factor).exponent;
  }
  const auto output = reduce_mantissa(to_dyadic(scales.output));
  const auto denominator = static_cast<std::uint64_t>(output.mantissa);
  if (exponent - output.exponent != -1 || numerator % denominator != 0 ||
      numerator / denominator > saturation_limit) {
    return 0;
  }
  return static_cast<std::int64_t>(numerator / denominator) * (product < 0 ? -1 : 1);
}

std::int64_t rescale(std::int64_t x, float input_scale, float output_scale, rounding mode) {
  return mode == rounding::litert ? rescale_as_litert(x, double{input_scale} / double{output_scale})
                                  : rescale_exactly(x, input_scale, output_scale, mode);
}

std::int64_t rescale_product(std::int64_t product, prelu_scales scales, rounding mode) {
  const double ratio = double{scales.input} * double{scales.alpha} / double{scales.output};
  if (mode == rounding::litert) {
    return rescale_as_litert(product, ratio);
  }
  if (mode == rounding::nearest_even) {
    if (const auto tie = get_doubled_tie(product, scales); tie != 0) {
      return round_ratio(tie, 2, mode);
    }
  }

  const auto [mantissa, exponent] = make_q31_multiplier(ratio, true);
  return round_ratio(product * mantissa, std::int64_t{1} << (31 - exponent));
}

raw_value to_code(const encoding& format, std::int64_t steps) {
  return saturate(format.type, steps + format.quantization.zero_point);
}

}  // namespace

tensor quantize(const encoding& output, tensor x, rounding mode) {
  constexpr auto limit = static_cast<float>(saturation_limit);
  for (auto& value : x.elements) {
    const float quotient = raw_to_float(value) / output.quantization.scale;
    const float bounded = std::isnan(quotient) ? 0 : std::clamp(quotient, -limit, limit);
    const float steps =
        mode == rounding::nearest_even ? std::nearbyint(bounded) : std::round(bounded);
    value = to_code(output, static_cast<std::int64_t>(steps));
  }
  x.format = output;
  return x;
}

tensor dequantize(tensor x) {
  const auto [scale, zero_point] = x.format.quantization;
  for (auto& value : x.elements) {
    value = float_to_raw(static_cast<float>(value - zero_point) * scale);
  }
  x.format = {element::float32};
  return x;
}

tensor requantize(const encoding& output, tensor x, rounding mode) {
  const auto [scale, zero_point] = x.format.quantization;
  for (auto& value : x.elements) {
    value = to_code(output, rescale(value - zero_point, scale, output.quantization.scale, mode));
  }
  x.format = output;
  return x;
}

tensor prelu(tensor x, const tensor& alpha, quant output, rounding mode) {
  const auto input = x.format.quantization;
  const prelu_scales scales{input.scale, alpha.format.quantization.scale, output.scale};
  const auto slopes = broadcast_to(alpha, x.shape).elements;
  x.format.quantization = output;
  for (std::size_t i = 0; i < x.elements.size(); ++i) {
    const auto steps = x.elements[i] - input.zero_point;
    const auto slope = slopes[i] - alpha.format.quantization.zero_point;
    x.elements[i] =
        to_code(x.format, steps < 0 ? rescale_product(steps * slope, scales, mode)
                                    : rescale(steps, scales.input, scales.output, mode));
  }
  return x;
}

tensor quantize(element type, tensor x, const axis_quant& parameters, rounding mode) {
  const auto split = split_at(x.shape, axis_index(parameters.axis, x.shape.size()));
  for (std::size_t i = 0; i < x.elements.size(); ++i) {
    const encoding output{type, parameters.get_quant((i / split.inner) % split.extent)};
    x.elements[i] = quantize(output, {x.format, {}, {x.elements[i]}}, mode).elements[0];
  }
  x.format = {type};
  return x;
}

tensor dequantize(tensor x, const axis_quant& parameters) {
  const auto split = split_at(x.shape, axis_index(parameters.axis, x.shape.size()));
  for (std::size_t i = 0; i < x.elements.size(); ++i) {
    const encoding format{x.format.type, parameters.get_quant((i / split.inner) % split.extent)};
    x.elements[i] = dequantize({format, {}, {x.elements[i]}}).elements[0];
  }
  x.format = {element::float32};
  return x;
}

tensor requantize(const encoding& output, tensor x, const axis_quant& parameters, rounding mode) {
  const auto split = split_at(x.shape, axis_index(parameters.axis, x.shape.size()));
  for (std::size_t i = 0; i < x.elements.size(); ++i) {
    const double ratio =
        parameters.scales[(i / split.inner) % split.extent] / double{output.quantization.scale};
    const auto [mantissa, exponent] = make_q31_multiplier(ratio, false);
    const auto value = x.elements[i];
    x.elements[i] = to_code(
        output, mode == rounding::litert
                    ? rescale_as_litert(value, ratio)
                    : round_ratio(value * mantissa, std::int64_t{1} << (31 - exponent), mode));
  }
  x.format = output;
  return x;
}

approximation combine_quantized(char operation, const tensor& left, const tensor& right,
                                quant output, rounding mode) {
  const auto shape = broadcast_shape(left.shape, right.shape);
  const auto a = broadcast_to(left, shape).elements;
  const auto b = broadcast_to(right, shape).elements;
  const auto type = left.format.type;
  const double scale_a = left.format.quantization.scale;
  const double scale_b = right.format.quantization.scale;
  const double scale_out = output.scale;
  const auto compute_steps = [&](std::int64_t x, std::int64_t y) {
    if (mode != rounding::litert) {
      const double real_x = static_cast<double>(x) * scale_a;
      const double real_y = static_cast<double>(y) * scale_b;
      return (operation == '+' ? real_x + real_y : real_x * real_y) / scale_out;
    }
    if (operation == '*') {
      return static_cast<double>(rescale_as_litert(x * y, scale_a * scale_b / scale_out));
    }
    const double common = 2 * std::max(scale_a, scale_b);
    const auto sum =
        rescale_as_litert(x << 20, scale_a / common) + rescale_as_litert(y << 20, scale_b / common);
    return static_cast<double>(rescale_as_litert(sum, common / (0x1p20 * scale_out)));
  };
  approximation result{{type, output},
                       shape,
                       {},
                       std::vector<double>(a.size(), mode == rounding::litert ? 0 : 0.51)};
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double steps = compute_steps(a[i] - left.format.quantization.zero_point,
                                       b[i] - right.format.quantization.zero_point);
    result.values.push_back(std::clamp(steps + output.zero_point, static_cast<double>(lowest(type)),
                                       static_cast<double>(highest(type))));
  }
  return result;
}

}  // namespace reference
