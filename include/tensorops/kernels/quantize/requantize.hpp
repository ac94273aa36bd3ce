// Codes to codes of another scale and zero point, for `map_loop`.
#pragma once

#include <tensorops/base/modes.hpp>
#include <tensorops/kernels/elementwise/map_loop.hpp>
#include <tensorops/kernels/quantize/multiplier.hpp>

#include <algorithm>
#include <cmath>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct requantization {
  double ratio;  // input scale / output scale
  std::int32_t in_zero;
  std::int32_t out_zero;
  rounding mode;
};

/// Any code type to any other, in double lanes.
///
/// A code of 17 bits times a ratio of two floats is a tie, or a relative 2^-42 or more from one. So
/// with the ratio perturbed by 2^-46 it rounds as the exact value does, and ties follow the sign of
/// the perturbation.
template <class From, class To>
class requantize_wide {
 public:
  using input = From;
  using output = To;
  static constexpr bool widens_input = true;

  explicit requantize_wide(const requantization& r)
      : in_zero_(r.in_zero), out_zero_(r.out_zero), mode_(r.mode) {
    const double ratio = r.ratio < limit ? r.ratio : limit;
    first_factor_ = ratio * (1 + 0x1p-46);
    second_factor_ = ratio * (1 - 0x1p-46);
    if (mode_ != rounding::litert) return;
    const auto m = q31_multiplier::from_ratio(ratio, q31_multiplier::rounded::to_nearest);
    first_factor_ = std::ldexp(static_cast<double>(m.mantissa), std::max(m.exponent, 0) - 31);
    second_factor_ = std::ldexp(1.0, std::min(m.exponent, 0));
  }

  auto operator()(const auto& codes) const {
    const auto apply = [&](simd::ints q) { return rescale(q - in_zero_) + out_zero_; };
    return saturate<To>(map_vectors(apply, to_ints(codes)));
  }

 private:
  static constexpr double limit = 0x1p17;  // saturates every code type, whatever the zero point

  // floor(x * factor + 1/2) for x >= 0, or `limit` if that is less.
  static simd::ints scale(simd::ints x, double factor, simd::ints lower_ties = simd::ints(0)) {
    const auto values = simd::widen(x);
    const auto tie_offsets = simd::widen(lower_ties);
    const auto apply = [&](std::size_t half) {
      return xsimd::min(values[half] * factor + (0.5 - tie_offsets[half] * 0x1p-32),
                        simd::doubles(limit));
    };
    return simd::truncate(apply(0), apply(1));
  }

  [[nodiscard]] simd::ints rescale(simd::ints x) const {
    const simd::ints sign = x >> 31;
    const simd::ints magnitude = (x ^ sign) - sign;
    simd::ints rounded;
    if (mode_ == rounding::litert) {
      // LiteRT's first rounding sends ties up, which for a negative value is towards zero.
      rounded = scale(scale(magnitude, first_factor_, -sign), second_factor_);
    } else {
      rounded = scale(magnitude, first_factor_);
      if (mode_ == rounding::nearest_even) rounded &= ~(rounded - scale(magnitude, second_factor_));
    }
    return (rounded ^ sign) - sign;
  }

  double first_factor_;
  double second_factor_;
  std::int32_t in_zero_;
  std::int32_t out_zero_;
  rounding mode_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
