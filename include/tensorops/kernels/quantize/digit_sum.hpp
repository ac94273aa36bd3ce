// A weighted sum of two 8-bit codes, in base-128 fixed point.
#pragma once

#include <tensorops/base/quant.hpp>
#include <tensorops/kernels/elementwise/vector_group.hpp>
#include <tensorops/simd/arithmetic.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct binary_quantization {
  quant a;
  quant b;
  quant out;
  rounding mode;
};

/// The sum in fixed point, on codes that are centred on 0. Rounding the weights costs at most
/// 2 * 128 * 2^-(7 * FractionDigits + 1) steps: 0.008 with two digits, and 2^-14 with three.
template <class T, std::size_t FractionDigits>
struct add_weights {
  static constexpr int digit_bits = 7;
  static constexpr int fraction_bits = digit_bits * FractionDigits;
  static constexpr std::int64_t unit = std::int64_t{1} << fraction_bits;
  /// Up to this sum of ratios, the integer digits and the bias fit 16-bit lanes.
  static constexpr double max_ratio_sum = 248;

  std::int64_t a = 0;
  std::int64_t b = 0;
  std::int64_t bias = 0;  // includes the half that rounds
  bool is_exact = false;  // the weights equal the ratios, so ties are true ties

  static add_weights from_ratios(double ratio_a, double ratio_b, const binary_quantization& q) {
    constexpr int centre = std::is_signed_v<T> ? 0 : 128;
    // In integers, so that nothing depends on contraction.
    constexpr int extra_bits = 44 - fraction_bits;
    const auto to_fixed = [](double ratio) { return static_cast<std::int64_t>(ratio * 0x1p44); };
    const auto round = [](std::int64_t fixed) {
      return (fixed + (1 << (extra_bits - 1))) >> extra_bits;
    };
    const std::int64_t offset = to_fixed(ratio_a) * (q.a.zero_point - centre) +
                                to_fixed(ratio_b) * (q.b.zero_point - centre);
    const auto is_whole = [&](double ratio) {
      return static_cast<double>(round(to_fixed(ratio))) == ratio * unit;
    };
    return {round(to_fixed(ratio_a)), round(to_fixed(ratio_b)),
            (q.out.zero_point - centre) * unit + unit / 2 - round(offset),
            is_whole(ratio_a) && is_whole(ratio_b)};
  }

  /// The largest error of a sum, in units of the second-last fraction digit.
  [[nodiscard]] double get_error_bound(double ratio_a, double ratio_b) const {
    constexpr double bias_error = 1.0 / (1 << digit_bits);
    return __builtin_fabs(static_cast<double>(a) - ratio_a * unit) +
           __builtin_fabs(static_cast<double>(b) - ratio_b * unit) + bias_error;
  }

  /// False if the first fraction digit can hold the integer part too.
  [[nodiscard]] bool needs_integer_digit() const {
    constexpr int shift = fraction_bits - digit_bits;
    return (a >> shift) + (b >> shift) > 255 || detail::magnitude(bias >> shift) >= 32768 - 256;
  }
};

/// Evaluates `add_weights` in 16-bit lanes, one base-128 digit of the weights at a time. That takes
/// about half the instructions of 32-bit lanes.
template <class T, std::size_t FractionDigits, bool HasIntegerDigit>
class digit_sum {
  static constexpr std::size_t digit_count = FractionDigits + (HasIntegerDigit ? 1 : 0);
  static constexpr int digit_bits = add_weights<T, FractionDigits>::digit_bits;

 public:
  static constexpr std::int16_t digit_mask = (1 << digit_bits) - 1;
  /// XOR with this centres a code.
  static constexpr std::uint8_t flip = 0x80 ^ sign_flip<T>;

  /// In the lane order of `simd::unpack`.
  struct result {
    group<std::int16_t, 2> codes;  // centred, and rounded with ties up
    std::array<group<std::int16_t, 2>, FractionDigits>
        fractions;  // under `digit_mask`, least significant first

    [[nodiscard]] simd::vec<T> pack() const {
      return simd::as<T>(repack_codes<std::int8_t>(codes) ^ flip);
    }
  };

  explicit digit_sum(const add_weights<T, FractionDigits>& weights) {
    for (std::size_t i = 0; i < digit_count; ++i) {
      const auto get_digit = [i](std::int64_t value) {
        return (value >> (digit_bits * i)) & (i + 1 < digit_count ? digit_mask : -1);
      };
      digits_[i] = {static_cast<std::uint8_t>(get_digit(weights.a)),
                    static_cast<std::uint8_t>(get_digit(weights.b)),
                    static_cast<std::int16_t>(get_digit(weights.bias))};
    }
  }

  result operator()(simd::vec<T> a, simd::vec<T> b) const {
    const auto centre = [](simd::vec<T> v) {
      return simd::as<std::int8_t>(simd::as<std::uint8_t>(v) ^ flip);
    };
    result sum;
    sum.codes.fill(simd::shorts(0));
    simd::unrolled<digit_count>([&](std::size_t i) TENSOROPS_INLINE {
      const auto add_carry = [&](simd::shorts product, simd::shorts carry) {
        carry += digits_[i].bias;
        return i + 1 < digit_count ? product + carry : xsimd::sadd(product, carry);
      };
      sum.codes = map_vectors(add_carry,
                              simd::weighted_sum(centre(a), centre(b), digits_[i].a, digits_[i].b),
                              sum.codes);
      if (i == FractionDigits) return;
      sum.fractions[i] = sum.codes;
      sum.codes = map_vectors([](simd::shorts v) { return v >> digit_bits; }, sum.codes);
    });
    return sum;
  }

 private:
  struct digit {
    std::uint8_t a;
    std::uint8_t b;
    std::int16_t bias;
  };

  std::array<digit, digit_count> digits_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
