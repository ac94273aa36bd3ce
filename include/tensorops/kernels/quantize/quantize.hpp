// Floats to codes and back, for `map_loop`. The per-axis forms take their parameters as operands.
#pragma once

#include <tensorops/base/modes.hpp>
#include <tensorops/kernels/elementwise/cast.hpp>
#include <tensorops/kernels/quantize/estimate.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T>
struct dequantize {
  using input = T;
  using output = float;
  static constexpr bool widens_input = true;
  float scale;
  std::int32_t zero_point;

  auto operator()(const auto& codes) const {
    return map_vectors([&](simd::ints q) { return to_floats(q - zero_point) * scale; },
                       to_ints(codes));
  }
};

/// Zero points are floats, which hold them and their differences from codes exactly.
template <class T>
struct dequantize_per_axis {
  using input = T;
  using output = float;
  static constexpr std::size_t operands = 2;
  static constexpr bool widens_input = sizeof(T) < 4;

  auto operator()(const auto& codes, const auto& scales, const auto& zero_points) const {
    const auto apply = [](simd::ints q, simd::floats scale, simd::floats zero_point) {
      return simd::opaque(to_floats(q) - zero_point) * scale;
    };
    return map_vectors(apply, to_ints(codes), scales, zero_points);
  }
};

/// sat(round(v / scale) + zero_point), with the float32 quotient.
///
/// Division is slow, so 8-bit codes are first estimated with the reciprocal. That costs under 1
/// unit of the estimate, the product 1/2, the sum with its conversion 5/4, and the true quotient's
/// own rounding 1/2.
template <class T>
struct quantize_per_axis {
  using input = float;
  using output = T;
  using operand = float;
  static constexpr std::size_t operands = 3;
  static constexpr bool has_estimate = sizeof(T) == 1;
  static constexpr std::int32_t margin = 4;
  rounding mode;

  /// {scale, reciprocal, bias}. For 16-bit codes, the bias has no fraction.
  static std::array<float, operands> get_operands(float scale, std::int32_t zero_point) {
    // Where the reciprocal would overflow, every estimate has a fraction of 0, like a tie.
    if (sizeof(T) > 1 || scale < 0x1p-100F) {
      return {scale, 0, static_cast<float>(zero_point) * estimate_unit};
    }
    return {scale, static_cast<float>(estimate_unit / static_cast<double>(scale)),
            get_estimate_bias(zero_point, margin)};
  }

  bool try_estimate(group<T, 1>& codes, const auto& values, const auto& /*scales*/,
                    const auto& reciprocals, const auto& biases) const {
    const auto estimate = [](simd::floats v, simd::floats reciprocal, simd::floats bias) {
      return simd::multiply_add(v, reciprocal, bias);
    };
    return try_round_estimates(codes, map_vectors(estimate, values, reciprocals, biases), margin);
  }

  auto operator()(const auto& values, const auto& scales, const auto& /*reciprocals*/,
                  const auto& biases) const {
    const auto apply = [this](simd::floats v, simd::floats scale, simd::floats bias) {
      // In two steps, since the bias of a uint16 zero point overflows int32.
      const simd::ints zero_point = xsimd::batch_cast<std::int32_t>(bias * 0x1p-2F) >> 14;
      return divide_and_round(v, scale) + zero_point;
    };
    return saturate<T>(map_vectors(apply, values, scales, biases));
  }

 private:
  [[nodiscard]] simd::ints divide_and_round(simd::floats v, simd::floats scale) const {
    const simd::floats limit(0x1p17F);  // saturates every code type, whatever the zero point
    const simd::floats quotient =
        xsimd::clip(simd::divide(replace_nan_with_zero(v), scale), -limit, limit);
    if (mode == rounding::nearest_even) return xsimd::nearbyint_as_int(quotient);
    // Adding exactly 0.5 would round up the largest float below 0.5.
    const simd::floats nearly_half = xsimd::copysign(simd::floats(0x1.fffffep-2F), quotient);
    return xsimd::batch_cast<std::int32_t>(quotient + nearly_half);
  }
};

template <class T>
struct quantize : with_constant_operands<quantize_per_axis<T>> {
  quantize(float scale, std::int32_t zero_point, rounding mode)
      : with_constant_operands<quantize_per_axis<T>>{
            {mode}, quantize_per_axis<T>::get_operands(scale, zero_point)} {}
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
