// Rounding to 8-bit codes from a float estimate, which is only trusted away from ties.
//
// An estimate is `(value + zero_point + 1/2) * estimate_unit + margin`, where `margin` is a power
// of two that exceeds its error. A code that does not saturate is below 2^24 such units.
#pragma once

#include <tensorops/kernels/elementwise/vector_group.hpp>
#include <tensorops/simd/arithmetic.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

inline constexpr std::int32_t estimate_unit = 1 << 16;

constexpr float get_estimate_bias(std::int32_t zero_point, std::int32_t margin) {
  const std::int32_t bias = zero_point * estimate_unit + estimate_unit / 2 + margin;
  return static_cast<float>(bias);
}

/// Returns false if any estimate is within `margin` of a tie. That includes NaN, and on x86
/// anything out of range, which convert to a fraction of 0.
template <class T>
bool try_round_estimates(group<T, 1>& codes, const group<float, 4>& estimates,
                         std::int32_t margin) {
  const auto fixed =
      map_vectors([](simd::floats v) { return xsimd::batch_cast<std::int32_t>(v); }, estimates);
  const auto words = map_vectors([](simd::ints v) { return simd::as<std::uint16_t>(v); }, fixed);
  const auto minimum = simd::min(simd::min(words[0], words[1]), simd::min(words[2], words[3]));
  codes = {simd::narrow_high_halves<T>(fixed)};
  return !simd::has_zero(simd::as<std::int32_t>(minimum) & (estimate_unit - 2 * margin));
}

/// `Function`, with the same value in every lane of each of its three float operands.
template <class Function>
struct with_constant_operands {
  using input = typename Function::input;
  using output = typename Function::output;
  static constexpr bool has_estimate = Function::has_estimate;
  Function function;
  std::array<float, 3> constants;

  bool try_estimate(group<output, 1>& codes, const auto& x) const {
    return function.try_estimate(codes, x, broadcast_like(x, constants[0]),
                                 broadcast_like(x, constants[1]), broadcast_like(x, constants[2]));
  }

  auto operator()(const auto& x) const {
    return function(x, broadcast_like(x, constants[0]), broadcast_like(x, constants[1]),
                    broadcast_like(x, constants[2]));
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
