// The product of two 8-bit quantized operands, for `map_loop`.
#pragma once

#include <tensorops/kernels/quantize/quantized_add.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// For `rounding::nearest`, in 16-bit lanes. The product of two magnitudes fits them, and a 16-bit
/// mantissa costs at most 255 * 2^-16 steps.
template <class T>
class fixed_point_multiply {
  using words = simd::vec<std::uint16_t>;
  static constexpr std::uint8_t flip = sign_flip<T>;

 public:
  using input = std::uint8_t;
  using output = std::uint8_t;
  static constexpr std::size_t operands = 1;

  static bool supports(q31_multiplier m) {
    return m.exponent < 0 && m.exponent > -16 && m.mantissa < 0x7fff'c000;
  }

  fixed_point_multiply(const binary_quantization& q, q31_multiplier m)
      : zero_a_(static_cast<std::uint8_t>(q.a.zero_point + flip)),
        zero_b_(static_cast<std::uint8_t>(q.b.zero_point + flip)),
        zero_out_(static_cast<std::uint8_t>(q.out.zero_point + flip)) {
    // Results below 128 need only 15 mantissa bits, and then adding `half_` cannot saturate.
    const int dropped_bits = m.exponent < -8 ? 16 : 15;
    const int shift = 15 - dropped_bits - m.exponent;
    mantissa_ =
        static_cast<std::uint16_t>((m.mantissa + (1 << (dropped_bits - 1))) >> dropped_bits);
    half_ = static_cast<std::uint16_t>(1 << (shift - 1));
    reciprocal_unit_ = static_cast<std::uint16_t>(1 << (16 - shift));
  }

  group<std::uint8_t, 1> operator()(const group<std::uint8_t, 1>& a,
                                    const group<std::uint8_t, 1>& b) const {
    const simd::signed_magnitude x = simd::subtract_bytes(a[0] ^ flip, simd::bytes(zero_a_));
    const simd::signed_magnitude y = simd::subtract_bytes(b[0] ^ flip, simd::bytes(zero_b_));
    const auto apply = [this](simd::shorts u, simd::shorts v) {
      const words product = simd::as<std::uint16_t>(u) * simd::as<std::uint16_t>(v);
      const words scaled =
          xsimd::sadd(simd::multiply_high(product, words(mantissa_)), words(half_));
      return simd::as<std::int16_t>(simd::multiply_high(scaled, words(reciprocal_unit_)));
    };
    const auto steps = map_vectors(apply, simd::unpack(x.magnitude), simd::unpack(y.magnitude));
    const simd::bytes magnitude = simd::repack(steps[0], steps[1]);
    const simd::bytes zero(zero_out_);
    return {xsimd::select(x.is_nonnegative ^ y.is_nonnegative, xsimd::ssub(zero, magnitude),
                          xsimd::sadd(zero, magnitude)) ^
            flip};
  }

 private:
  std::uint16_t mantissa_;
  std::uint16_t half_;
  std::uint16_t reciprocal_unit_;
  std::uint8_t zero_a_;
  std::uint8_t zero_b_;
  std::uint8_t zero_out_;
};

/// Requantizes the 32-bit product exactly, under any rounding.
template <class T>
class exact_multiply {
 public:
  using input = T;
  using output = T;
  static constexpr std::size_t operands = 1;
  static constexpr bool widens_input = true;
  static constexpr bool has_estimate = true;

  exact_multiply(const binary_quantization& q, double ratio)
      : zero_a_(q.a.zero_point), zero_b_(q.b.zero_point) {
    const auto multiplier = requantize_accumulators<T>::encode_multiplier(ratio);
    requantize_ = {{q.out.zero_point, q.mode}, {0, multiplier[0], multiplier[1]}};
  }

  bool try_estimate(group<T, 1>& codes, const auto& a, const auto& b) const {
    return requantize_.try_estimate(codes, multiply(a, b));
  }

  group<T, 1> operator()(const auto& a, const auto& b) const { return requantize_(multiply(a, b)); }

 private:
  [[nodiscard]] group<std::int32_t, 4> multiply(const auto& a, const auto& b) const {
    const auto apply = [this](simd::ints x, simd::ints y) { return (x - zero_a_) * (y - zero_b_); };
    return map_vectors(apply, to_ints(a), to_ints(b));
  }

  with_constant_operands<requantize_accumulators<T>> requantize_;
  std::int32_t zero_a_;
  std::int32_t zero_b_;
};

/// Calls `callback` with the fastest function object for `q`.
template <class T>
decltype(auto) dispatch_quantized_multiply(const binary_quantization& q, auto callback) {
  const auto ratio = exact_quotient<double>(
      static_cast<double>(q.a.scale) * static_cast<double>(q.b.scale), q.out.scale);
  const q31_multiplier multiplier = make_saturating_multiplier(ratio);
  if (q.mode == rounding::nearest && fixed_point_multiply<T>::supports(multiplier)) {
    return callback(fixed_point_multiply<T>(q, multiplier));
  }
  return callback(exact_multiply<T>(q, ratio));
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
