// int32 values times a Q31 multiplier, rounded to codes, for `map_loop`.
#pragma once

#include <tensorops/base/modes.hpp>
#include <tensorops/kernels/elementwise/cast.hpp>
#include <tensorops/kernels/quantize/estimate.hpp>
#include <tensorops/kernels/quantize/multiplier.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The multiplier nearest to `ratio`. From 2^17 on, every value but 0 saturates every code type.
inline q31_multiplier make_saturating_multiplier(double ratio) {
  return q31_multiplier::from_ratio(ratio < 0x1p17 ? ratio : 0x1p17,
                                    q31_multiplier::rounded::to_nearest);
}

/// x * mantissa * 2^(exponent - 31), rounded exactly, for an exponent of at most 18. A magnitude of
/// 2^28 or more may be reduced, but not below 2^28.
template <class Arch>
simd::ints multiply_q31(xsimd::batch<std::int32_t, Arch> x, simd::ints mantissa,
                        simd::ints exponent, rounding mode) {
  using lanes = xsimd::batch<std::uint32_t, Arch>;
  const auto as_unsigned = [](auto v) { return simd::as<std::uint32_t>(v); };
  const lanes zero(0U);
  const lanes one(1U);
  // The left shift moves the rounding bit into the high word of the product.
  const lanes left_shift = as_unsigned(xsimd::max(exponent + 2, simd::ints(0)));
  const lanes right_shift = as_unsigned(xsimd::clip(-1 - exponent, simd::ints(1), simd::ints(30)));
  const lanes sign = as_unsigned(x >> 31);
  const lanes magnitude = xsimd::min((as_unsigned(x) ^ sign) - sign, lanes(1U << 31) >> left_shift)
                          << left_shift;
  lanes low = magnitude * as_unsigned(mantissa);
  lanes high = simd::multiply_high(magnitude, as_unsigned(mantissa)) + (one << (right_shift - 1));
  if (mode == rounding::litert) {
    // The first of its two roundings adds half of 2^31. With no shift after it, it is the only one.
    const lanes half = (lanes(1U << 30) << left_shift) & as_unsigned(exponent >> 31);
    low += half;
    high += xsimd::select(low < half, one, zero);
  }
  lanes rounded = high >> right_shift;
  if (mode != rounding::nearest) {
    // LiteRT's first rounding sends ties up, which for a negative value is towards zero.
    const lanes correction = (mode == rounding::litert ? sign : rounded) & one;
    rounded -= xsimd::select((low | (high - (rounded << right_shift))) == zero, correction, zero);
  }
  return simd::as<std::int32_t>((rounded ^ sign) - sign);
}

/// Requantizes the wrapped sum of the input and the first operand, an int32 bias. The other two
/// operands hold the multiplier, so that it can vary along an axis.
///
/// 8-bit codes are first estimated. The conversion of x costs 1 unit of the estimate, the truncated
/// ratio 2, the tie offset 1/4, and the product, the two sums and the conversion back 1 each.
template <class T>
struct requantize_accumulators {
  using input = std::int32_t;
  using output = T;
  using operand = float;
  static constexpr std::size_t operands = 3;
  static constexpr bool has_estimate = sizeof(T) == 1;
  static constexpr std::int32_t margin = 8;
  std::int32_t zero_point;
  rounding mode;

  /// {ratio, tie offset}, in units of the estimate. LiteRT's two roundings equal one rounding after
  /// adding the tie offset to the magnitude. The ratio holds the multiplier's exponent and the top
  /// 24 bits of its mantissa; the other 7 are the last bits of the tie offset.
  static std::array<float, 2> encode_multiplier(double ratio) {
    const q31_multiplier m = make_saturating_multiplier(ratio);
    const auto mantissa = static_cast<std::int32_t>(m.mantissa);
    const std::int32_t power = (m.exponent + exponent_bias) << 23;
    const std::int32_t negligible = 1 << 23;
    return {__builtin_bit_cast(float, mantissa == 0 ? 0 : power | ((mantissa >> 7) & 0x7fffff)),
            __builtin_bit_cast(float, (m.exponent < 0 ? power : negligible) | (mantissa & 0x7f))};
  }

  bool try_estimate(group<T, 1>& codes, const auto& accumulators, const auto& biases,
                    const auto& ratios, const auto& tie_offsets) const {
    const auto values = map_vectors(add_bias, accumulators, biases);
    const simd::floats bias(get_estimate_bias(zero_point, margin));
    auto estimates = map_vectors(
        [&](simd::ints x, simd::floats ratio) {
          return simd::multiply_add(to_floats(x), ratio, simd::floats(bias));
        },
        values, ratios);
    if (mode == rounding::litert) {
      const auto add_offset = [](simd::floats estimate, simd::ints x, simd::floats offset) {
        return estimate + (offset | simd::as<float>(x & std::numeric_limits<std::int32_t>::min()));
      };
      estimates = map_vectors(add_offset, estimates, values, tie_offsets);
    }
    return try_round_estimates(codes, estimates, margin);
  }

  auto operator()(const auto& accumulators, const auto& biases, const auto& ratios,
                  const auto& tie_offsets) const {
    const auto apply = [this](simd::ints x, simd::floats ratio, simd::floats tie_offset) {
      const simd::ints bits = simd::as<std::int32_t>(ratio);
      // A ratio of 0 has no implicit bit.
      const simd::ints implicit_bit = xsimd::min(bits, simd::ints(1 << 23)) << 7;
      const simd::ints mantissa =
          implicit_bit | ((bits & 0x7fffff) << 7) | (simd::as<std::int32_t>(tie_offset) & 0x7f);
      return multiply_q31(x, mantissa, (bits >> 23) - exponent_bias, mode) + zero_point;
    };
    return saturate<T>(
        map_vectors(apply, map_vectors(add_bias, accumulators, biases), ratios, tie_offsets));
  }

 private:
  // The biased float exponent of 2^(exponent - 1) * estimate_unit is exponent + exponent_bias.
  static constexpr std::int32_t exponent_bias = 127 - 1 + 16;

  // `bias` has the bits of an int32.
  static constexpr auto add_bias = [](simd::ints x, auto bias) {
    return simd::as<std::int32_t>(simd::as<std::uint32_t>(x) + simd::as<std::uint32_t>(bias));
  };
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
