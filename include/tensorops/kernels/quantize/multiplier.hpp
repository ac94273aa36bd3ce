// Ratios of scales in fixed point.
#pragma once

#include <tensorops/simd/isa.hpp>

#include <bit>
#include <cstdint>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The ratio `mantissa * 2^(exponent - 31)`, with the mantissa in [2^30, 2^31), or 0.
struct q31_multiplier {
  std::int64_t mantissa;
  int exponent;

  enum class rounded : std::uint8_t { to_nearest, up };

  /// For a finite `ratio` >= 0.
  static q31_multiplier from_ratio(double ratio, rounded direction) {
    constexpr std::int64_t implicit_bit = std::int64_t{1} << 52;
    constexpr std::int64_t unit = 1 << 22;  // of the mantissa, in a double's 53 bits
    const auto bits = __builtin_bit_cast(std::int64_t, ratio);
    auto power = static_cast<int>(bits >> 52) - 1022;
    const std::int64_t significand = implicit_bit + bits % implicit_bit;
    std::int64_t integer = (significand + (direction == rounded::up ? unit - 1 : unit / 2)) / unit;
    if (integer == std::int64_t{1} << 31) {
      integer /= 2;
      ++power;
    }
    return power < -31 ? q31_multiplier{0, 0} : q31_multiplier{integer, power};
  }
};

/// a / b, correctly rounded. -ffast-math cannot reassociate it with adjacent arithmetic.
template <class Real>
Real exact_quotient(Real a, Real b) {
  const volatile Real dividend = a;
  const volatile Real divisor = b;
  const volatile Real quotient = dividend / divisor;
  return quotient;
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
