// PReLU on 8-bit codes, for `map_loop`.
//
// The negative side works on magnitudes. |x| * |alpha| fits 16 bits, and its product with the Q31
// multiplier is formed exactly from 16-bit halves.
#pragma once

#include <tensorops/kernels/quantize/requantize_bytes.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct prelu_parameters {
  requantization positive;
  double negative_ratio;  // input scale * alpha scale / output scale
  std::int32_t alpha_zero;
  bool has_ties;  // under nearest_even: some product of codes is an exact tie

  struct zero_points {
    std::int32_t in;
    std::int32_t alpha;
    std::int32_t out;
  };

  static prelu_parameters of(float in, float alpha, float out, zero_points zero, rounding mode) {
    const double product = static_cast<double>(in) * static_cast<double>(alpha);
    return {{exact_quotient<double>(in, out), zero.in, zero.out, mode},
            exact_quotient<double>(product, out),
            zero.alpha,
            mode == rounding::nearest_even && ties_exist(product, out)};
  }

  [[nodiscard]] q31_multiplier negative_multiplier() const {
    using rounded = q31_multiplier::rounded;
    // From 256 on, every product but 0 saturates.
    return q31_multiplier::from_ratio(
        negative_ratio < 256 ? negative_ratio : 256,
        positive.mode == rounding::litert ? rounded::to_nearest : rounded::up);
  }

 private:
  // Ties exist if the ratio, in lowest terms, has an even denominator whose half is a product of
  // codes.
  static bool ties_exist(double numerator, double denominator) {
    double divisor = denominator;
    for (double remainder = numerator; remainder != 0;) {
      const double next = std::fmod(divisor, remainder);
      divisor = remainder;
      remainder = next;
    }
    const double reduced = exact_quotient(denominator, divisor);
    return reduced <= 2 * 255 * 255 && std::fmod(reduced, 2.0) == 0;
  }
};

/// `General` adds what the other roundings, and ratios of a quarter or more, need. `Positive`
/// requantizes unsigned codes.
template <class T, bool General, class Positive>
class quantized_prelu {
  using words = simd::vec<std::uint16_t>;
  static constexpr std::uint8_t flip = sign_flip<T>;

 public:
  using input = std::uint8_t;
  using output = std::uint8_t;
  static constexpr std::size_t operands = 1;

  quantized_prelu(const prelu_parameters& parameters, const Positive& positive)
      : positive_(positive),
        in_zero_(static_cast<std::uint8_t>(parameters.positive.in_zero + flip)),
        alpha_zero_(static_cast<std::uint8_t>(parameters.alpha_zero + flip)),
        out_zero_(static_cast<std::uint8_t>(parameters.positive.out_zero + flip)),
        ties_to_even_(parameters.has_ties) {
    const q31_multiplier m = parameters.negative_multiplier();
    const bool is_litert = parameters.positive.mode == rounding::litert;
    // Below 2^-17 every product rounds to 0.
    const std::int64_t mantissa = m.exponent < -16 ? 0 : m.mantissa;
    high_ = static_cast<std::uint16_t>(mantissa >> 16);
    low_ = static_cast<std::uint16_t>(mantissa);
    const int left_shift = std::max(m.exponent + 2, 0);
    const int right_shift = std::clamp(-m.exponent - 1, 1, 15);
    gain_ = static_cast<std::uint16_t>(1 << left_shift);
    max_product_ = static_cast<std::uint16_t>(0xffff >> left_shift);
    unit_ = static_cast<std::uint16_t>(1 << right_shift);
    reciprocal_unit_ = static_cast<std::int16_t>(1 << (15 - right_shift));
    // LiteRT first rounds the product with the mantissa to an integer, with ties up. That adds a
    // half of that integer's unit; with no shift after it, this is the only rounding.
    const int half = is_litert && m.exponent < 0 ? 0x4000 << left_shift : 0;
    first_half_ = static_cast<std::uint16_t>(half);
    lowers_ties_ = is_litert;
  }

  group<std::uint8_t, 1> operator()(const group<std::uint8_t, 1>& x,
                                    const group<std::uint8_t, 1>& alpha) const {
    const simd::bytes a = alpha[0] ^ flip;
    const simd::bytes code = x[0] ^ flip;
    const simd::bytes negative_input = xsimd::ssub(simd::bytes(in_zero_), code);
    const simd::bytes positive_slope = xsimd::ssub(a, simd::bytes(alpha_zero_));
    const simd::bytes slope = positive_slope | xsimd::ssub(simd::bytes(alpha_zero_), a);
    const auto apply = [&](simd::shorts d, simd::shorts s, simd::shorts positive) {
      return scale(simd::as<std::uint16_t>(d) * simd::as<std::uint16_t>(s),
                   simd::as<std::uint16_t>(positive));
    };
    const auto magnitudes = map_vectors(apply, simd::unpack(negative_input), simd::unpack(slope),
                                        simd::unpack(positive_slope));
    const simd::bytes magnitude = simd::repack(magnitudes[0], magnitudes[1]);
    const simd::bytes zero(out_zero_);
    const simd::bytes negative = xsimd::select(positive_slope == 0, xsimd::sadd(zero, magnitude),
                                               xsimd::ssub(zero, magnitude));
    return {xsimd::select(negative_input == 0, positive_({code})[0], negative) ^ flip};
  }

 private:
  // The magnitude of the result, which is negative where `positive_slope` is not 0.
  [[nodiscard]] simd::shorts scale(words product, words positive_slope) const {
    const words zeros(std::uint16_t{0});
    if constexpr (General) product = xsimd::min(product, words(max_product_)) * gain_;
    // product * mantissa / 2^32 is integer + fraction / 2^16 + product * low_ % 2^16 / 2^32.
    const words partial = product * high_;
    const words fraction = partial + simd::multiply_high(product, words(low_));
    words integer =
        simd::increment_if_less(simd::multiply_high(product, words(high_)), fraction, partial);
    if (General && lowers_ties_) {
      const words raised = fraction + first_half_;
      integer = simd::increment_if_less(integer, raised, fraction);
      // A tie of that first rounding goes up, which for a negative result is towards zero.
      integer -= xsimd::select(((raised | product * low_) == zeros) & (positive_slope != zeros),
                               words(1), zeros);
    }
    const simd::shorts rounded =
        simd::multiply_q15(simd::as<std::int16_t>(integer), simd::shorts(reciprocal_unit_));
    if (General && ties_to_even_) {
      // Rounding the multiplier up adds less than 2 to a tie's fraction; a non-tie has 16 or
      // more.
      const words tie_distance =
          ((integer & (words(unit_) - 1)) ^ (words(unit_) >> 1)) | (fraction >> 2);
      return rounded &
             ~simd::as<std::int16_t>(xsimd::select(tie_distance == zeros, words(1), zeros));
    }
    return rounded;
  }

  Positive positive_;
  std::uint16_t high_;
  std::uint16_t low_;
  std::uint16_t gain_;  // reserves a rounding bit in `integer`
  std::uint16_t max_product_;
  std::uint16_t unit_;  // of the result, in `integer`
  std::int16_t reciprocal_unit_;
  std::uint16_t first_half_;
  std::uint8_t in_zero_;
  std::uint8_t alpha_zero_;
  std::uint8_t out_zero_;
  bool lowers_ties_;
  bool ties_to_even_;
};

/// Calls `callback` with the fastest function object that is exact for `parameters`.
template <class T>
decltype(auto) dispatch_quantized_prelu(const prelu_parameters& parameters, auto callback) {
  using affine = requantize_affine<std::uint8_t, std::uint8_t>;
  requantization positive = parameters.positive;
  positive.in_zero += sign_flip<T>;
  positive.out_zero += sign_flip<T>;
  const auto table = requantize_lookup::of<std::uint8_t, std::uint8_t>(positive);
  const bool is_basic = parameters.negative_multiplier().exponent < -1 &&
                        positive.mode != rounding::litert && !parameters.has_ties;
  if constexpr (simd::has_cheap_lookup) {
    if (is_basic) return callback(quantized_prelu<T, false, requantize_lookup>(parameters, table));
  } else if (const auto fitted =
                 affine_function_16::fit({table.results, 0, 0, 0, 0xff, positive.in_zero},
                                         positive.ratio, affine_form::general)) {
    if (is_basic) return callback(quantized_prelu<T, false, affine>(parameters, {*fitted}));
    return callback(quantized_prelu<T, true, affine>(parameters, {*fitted}));
  }
  return callback(quantized_prelu<T, true, requantize_lookup>(parameters, table));
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
