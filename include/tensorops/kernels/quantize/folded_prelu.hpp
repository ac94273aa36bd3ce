// PReLU on 8-bit codes whose slopes are folded into one multiplier for each lane, for `map_loop`.
#pragma once

#include <tensorops/kernels/elementwise/map_step.hpp>
#include <tensorops/kernels/quantize/quantized_prelu.hpp>

#include <limits>
#include <optional>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// gain * (high * 256 + low), where `high` is signed. As three bytes it is selected before the
/// codes are widened, which needs no permutation across 16-byte blocks.
struct factored_multiplier {
  static constexpr std::int32_t max_gain = 127;
  static constexpr std::int32_t max_word = 0x7fff;

  std::uint8_t gain;
  std::uint8_t low;
  std::uint8_t high;

  /// The nearest one to `target` that is not above it, or with `sign` -1 not below it.
  static factored_multiplier find_nearest(std::int32_t target, std::int32_t sign) {
    const simd::floats limit(static_cast<float>(max_word));
    const simd::floats dividend(static_cast<float>(target * sign));
    simd::ints best(std::numeric_limits<std::int32_t>::max());  // remainder * 128 + gain
    for (std::size_t first = 0; first <= max_gain; first += simd::ints::size) {
      const simd::ints gains =
          xsimd::max(simd::load_ints<std::uint8_t>(&simd::identity_table[first]), simd::ints(1));
      const simd::floats divisor = to_floats(gains);
      const simd::floats word =
          xsimd::clip(xsimd::floor(simd::divide(dividend, divisor)), -limit, limit);
      const simd::ints remainder = xsimd::batch_cast<std::int32_t>(dividend - word * divisor);
      best = xsimd::select(remainder < 0, best, xsimd::min(best, remainder << 7 | gains));
    }
    const std::int32_t key = xsimd::reduce_min(best);
    const std::int32_t gain = key & max_gain;
    const std::int32_t word = (target - (key >> 7) * sign) / gain;
    return {static_cast<std::uint8_t>(gain), static_cast<std::uint8_t>(word),
            static_cast<std::uint8_t>(word >> 8)};
  }
};

/// sat(floor(|x| * multiplier + 1/2) + out_zero), for multipliers with `16 + shift` fraction bits.
/// The operands are the multiplier where x < 0.
template <class T>
struct folded_prelu {
  using input = std::uint8_t;
  using output = std::uint8_t;
  using vector = group<std::uint8_t, 1>;
  static constexpr std::size_t operands = 3;
  static constexpr int shift = 2;  // allows ratios up to 15.8

  factored_multiplier positive;
  std::uint8_t in_zero;  // as an unsigned code
  std::int16_t bias;     // out_zero + 1/2, with `shift` fraction bits

  vector operator()(const vector& codes, const vector& gains, const vector& lows,
                    const vector& highs) const {
    const simd::bytes code = codes[0] ^ sign_flip<T>;
    const simd::bytes above = xsimd::ssub(code, simd::bytes(in_zero));
    const simd::bytes below = xsimd::ssub(simd::bytes(in_zero), code);
    const auto is_positive = below == 0;
    const auto words = simd::zip(xsimd::select(is_positive, simd::bytes(positive.low), lows[0]),
                                 xsimd::select(is_positive, simd::bytes(positive.high), highs[0]));
    const auto apply = [this](simd::shorts magnitude, simd::bytes word) {
      return (simd::multiply_high(magnitude, simd::as<std::int16_t>(word)) + bias) >> shift;
    };
    const auto magnitudes = simd::weighted_sum(above, below, simd::bytes(positive.gain), gains[0]);
    return {repack_codes<T>(map_vectors(apply, magnitudes, words))};
  }
};

/// Finds multipliers with which `folded_prelu` equals the general kernel on every code.
///
/// The multipliers that round 255 codes alike span 2^-18 or more. So one of the two next to the
/// true ratio nearly always fits, unless ties go to even or round twice.
template <class T>
class prelu_fitter {
  static constexpr int shift = folded_prelu<T>::shift;

 public:
  /// `general` is borrowed.
  prelu_fitter(const prelu_parameters& parameters, const map_step& general)
      : parameters_(parameters), general_(general) {}

  [[nodiscard]] std::optional<folded_prelu<T>> fit_positive() const {
    const auto multiplier = fit(parameters_.positive.ratio, T{}, false);
    if (!multiplier) return {};
    return make_function(*multiplier);
  }

  [[nodiscard]] std::optional<factored_multiplier> fit_negative(T alpha) const {
    return fit(parameters_.negative_ratio * (parameters_.alpha_zero - alpha), alpha, true);
  }

 private:
  [[nodiscard]] folded_prelu<T> make_function(factored_multiplier positive) const {
    return {
        positive, static_cast<std::uint8_t>(parameters_.positive.in_zero + sign_flip<T>),
        static_cast<std::int16_t>((2 * parameters_.positive.out_zero + 1) * (1 << (shift - 1)))};
  }

  [[nodiscard]] TENSOROPS_NOINLINE std::optional<factored_multiplier> fit(double ratio, T alpha,
                                                                          bool is_negative) const {
    constexpr double limit = factored_multiplier::max_gain * factored_multiplier::max_word - 1;
    const double scaled = ratio * (1 << (16 + shift));
    if (!(scaled > -limit && scaled < limit)) return {};
    alignas(simd::width) simd::byte_table expected;
    const auto as_bytes = [](const auto* data) { return reinterpret_cast<const std::byte*>(data); };
    general_.run(general_.function, {as_bytes(simd::identity_table.data()),
                                     0,
                                     reinterpret_cast<std::byte*>(expected.data()),
                                     0,
                                     1,
                                     expected.size(),
                                     {map_operand{as_bytes(&alpha), 0, 1, 0}}});
    const auto truncated = static_cast<std::int32_t>(scaled);
    const std::int32_t sign = ratio < 0 ? -1 : 1;
    const auto larger = factored_multiplier::find_nearest(truncated + sign, -sign);
    if (matches(larger, expected, is_negative)) return larger;
    const auto smaller = factored_multiplier::find_nearest(truncated, sign);
    if (matches(smaller, expected, is_negative)) return smaller;
    return {};
  }

  [[nodiscard]] bool matches(factored_multiplier multiplier, const simd::byte_table& expected,
                             bool is_negative) const {
    const folded_prelu<T> function = make_function(multiplier);
    for (std::size_t first = 0; first < expected.size(); first += simd::bytes::size) {
      const auto codes = simd::load<std::uint8_t>(&simd::identity_table[first]);
      const auto is_below = (codes ^ sign_flip<T>) < function.in_zero;
      const auto results = function({codes}, {simd::bytes(multiplier.gain)},
                                    {simd::bytes(multiplier.low)}, {simd::bytes(multiplier.high)});
      const auto differs = results[0] != simd::load<std::uint8_t>(&expected[first]);
      if (xsimd::any(differs & (is_negative ? is_below : !is_below))) return false;
    }
    return true;
  }

  const prelu_parameters& parameters_;
  const map_step& general_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
