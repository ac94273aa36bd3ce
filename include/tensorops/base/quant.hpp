// What the codes of a quantized tensor mean: real = scale * (code - zero_point).
#pragma once

#include <tensorops/base/error.hpp>
#include <tensorops/base/modes.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace tensorops {

template <class T>
concept code_type = std::same_as<T, std::uint8_t> || std::same_as<T, std::int8_t> ||
                    std::same_as<T, std::int16_t> || std::same_as<T, std::uint16_t>;

struct quant {
  float scale = 1;
  std::int32_t zero_point = 0;

  /// Spreads the codes of T over [min, max], widened to include 0.
  template <class T>
  TENSOROPS_PER_ISA static quant from_range(float min, float max);

  TENSOROPS_PER_ISA friend bool operator==(const quant& a, const quant& b) {
    return a.scale == b.scale && a.zero_point == b.zero_point;
  }
};

namespace detail::inline TENSOROPS_ISA {

// These look at bits, because -ffast-math folds std::isfinite and std::isnormal away.
inline constexpr std::uint32_t infinity_bits = 0x7f800000;
inline constexpr std::uint32_t min_normal_bits = 0x00800000;

inline bool is_finite(float value) {
  return (__builtin_bit_cast(std::uint32_t, value) & infinity_bits) != infinity_bits;
}

inline bool is_positive_normal(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  return bits >= min_normal_bits && bits < infinity_bits;
}

template <class T>
void check_quant(const char* op, quant q) {
  static_assert(code_type<T>, "tensorops: quantized codes must be uint8, int8, uint16 or int16");
  using limits = std::numeric_limits<T>;
  if (!is_positive_normal(q.scale)) {
    fail(op, ": scale ", q.scale, " is not a positive normal float");
  }
  if (q.zero_point < limits::min() || q.zero_point > limits::max()) {
    fail(op, ": zero point ", q.zero_point, " is outside [", limits::min(), ", ", limits::max(),
         "]");
  }
}

inline void check_rounding(const char* op, rounding mode) {
  if (mode > rounding::litert) fail(op, ": ", static_cast<int>(mode), " is not a rounding");
}

}  // namespace detail::inline TENSOROPS_ISA

template <class T>
quant quant::from_range(float min, float max) {
  if (!detail::is_finite(min) || !detail::is_finite(max) || min > max) {
    fail("quant::from_range: bounds [", min, ", ", max, "] are not finite and in order");
  }
  min = min < 0 ? min : 0;
  max = max > 0 ? max : 0;
  if (min == max) return {};
  constexpr auto lowest = static_cast<float>(std::numeric_limits<T>::min());
  constexpr auto highest = static_cast<float>(std::numeric_limits<T>::max());
  const float step = (max - min) / (highest - lowest);
  detail::check_quant<T>("quant::from_range", {step, 0});
  const float zero_point = std::roundf(lowest - min / step);
  return {step, static_cast<std::int32_t>(zero_point < highest ? zero_point : highest)};
}

inline namespace TENSOROPS_ISA {

inline void append_text(text_buffer& text, const quant& q) {
  text.append("{scale ", q.scale, ", zero point ", q.zero_point, "}");
}

}  // namespace TENSOROPS_ISA

}  // namespace tensorops
