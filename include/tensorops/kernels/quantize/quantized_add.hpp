// The sum of two 8-bit quantized operands, for `map_loop`.
#pragma once

#include <tensorops/kernels/quantize/digit_sum.hpp>
#include <tensorops/kernels/quantize/requantize_accumulators.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Within 0.508 step. If the weights are exact, so is the result, ties included.
template <class T, bool HasIntegerDigit>
class fixed_point_add {
  using sum_type = digit_sum<T, 2, HasIntegerDigit>;

 public:
  using input = T;
  using output = T;
  static constexpr std::size_t operands = 1;

  fixed_point_add(const add_weights<T, 2>& weights, const binary_quantization& q)
      : sum_(weights),
        zero_point_(static_cast<std::int16_t>(q.out.zero_point - sum_type::flip)),
        breaks_ties_(weights.is_exact && (weights.a | weights.b) % add_weights<T, 2>::unit != 0),
        ties_to_even_(q.mode == rounding::nearest_even) {}

  group<T, 1> operator()(const group<T, 1>& a, const group<T, 1>& b) const {
    auto sum = sum_(a[0], b[0]);
    if (breaks_ties_) {
      const auto break_tie = [this](simd::shorts code, simd::shorts low, simd::shorts high) {
        const simd::shorts zero(0);
        const simd::shorts correction =
            ties_to_even_ ? (code ^ zero_point_) & 1
                          : xsimd::select(code > zero_point_, zero, simd::shorts(1));
        return xsimd::ssub(
            code, xsimd::select(((low | high) & sum_type::digit_mask) == zero, correction, zero));
      };
      sum.codes = map_vectors(break_tie, sum.codes, sum.fractions[0], sum.fractions[1]);
    }
    return {sum.pack()};
  }

 private:
  sum_type sum_;
  std::int16_t zero_point_;
  bool breaks_ties_;
  bool ties_to_even_;
};

/// For larger ratios, in double lanes. The products are exact, so cancellation loses nothing.
template <class T>
struct wide_add : binary_quantization {
  using input = T;
  using output = T;
  static constexpr std::size_t operands = 1;

  group<T, 1> operator()(const auto& codes_a, const auto& codes_b) const {
    const auto round_sum = [this](simd::doubles x, simd::doubles y) {
      const simd::doubles sum = x * static_cast<double>(a.scale) + y * static_cast<double>(b.scale);
      const simd::doubles steps =
          xsimd::clip(simd::opaque(sum) / simd::opaque(simd::doubles(out.scale)),
                      simd::doubles(-512), simd::doubles(512));
      if (mode == rounding::nearest_even) return xsimd::nearbyint(steps);
      return steps + xsimd::copysign(simd::doubles(0.5), steps);
    };
    const auto apply = [&](simd::ints x, simd::ints y) {
      const auto steps =
          map_vectors(round_sum, simd::widen(x - a.zero_point), simd::widen(y - b.zero_point));
      return simd::truncate(steps[0], steps[1]) + out.zero_point;
    };
    return saturate<T>(map_vectors(apply, to_ints(codes_a), to_ints(codes_b)));
  }
};

/// LiteRT's ADD rescales both operands to a common scale with 20 fraction bits, and then the sum.
template <class T>
class litert_sum {
  static constexpr int fraction_bits = 20;

 public:
  explicit litert_sum(const binary_quantization& q) : q_(q) {
    const double common = 2 * static_cast<double>(q.a.scale > q.b.scale ? q.a.scale : q.b.scale);
    multiplier_a_ = make_saturating_multiplier(exact_quotient<double>(q.a.scale, common));
    multiplier_b_ = make_saturating_multiplier(exact_quotient<double>(q.b.scale, common));
    multiplier_out_ = make_saturating_multiplier(
        exact_quotient<double>(common / (1 << fraction_bits), q.out.scale));
  }

  /// How far its roundings move a sum before the last one, in units of 2^-14 steps. They cost under
  /// 3 units of the common scale.
  [[nodiscard]] double get_error_bound() const {
    return std::ldexp(3.0, multiplier_out_.exponent + 14);
  }

  /// Whether the operands are rescaled without rounding.
  [[nodiscard]] bool has_exact_terms() const {
    const auto is_exact = [](q31_multiplier m) {
      return m.mantissa != 0 &&
             std::countr_zero(detail::to_size(m.mantissa)) + m.exponent + fraction_bits >= 31;
    };
    return is_exact(multiplier_a_) && is_exact(multiplier_b_);
  }

  group<T, 1> operator()(const group<T, 1>& a, const group<T, 1>& b) const {
    const auto rescale = [](simd::ints x, q31_multiplier m) {
      return multiply_q31(x, simd::ints(static_cast<std::int32_t>(m.mantissa)),
                          simd::ints(m.exponent), rounding::litert);
    };
    // The operand with the larger scale has a ratio of exactly 1/2.
    const auto rescale_term = [&](simd::ints x, q31_multiplier m) {
      const bool is_half = m.mantissa == 1 << 30 && m.exponent == 0;
      return is_half ? x << (fraction_bits - 1) : rescale(x << fraction_bits, m);
    };
    group<std::int32_t, 4> sums = to_ints(a);
    const group<std::int32_t, 4> others = to_ints(b);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const simd::ints sum = rescale_term(sums[i] - q_.a.zero_point, multiplier_a_) +
                             rescale_term(others[i] - q_.b.zero_point, multiplier_b_);
      sums[i] = rescale(sum, multiplier_out_) + q_.out.zero_point;
    }
    return saturate<T>(sums);
  }

 private:
  binary_quantization q_;
  q31_multiplier multiplier_a_;
  q31_multiplier multiplier_b_;
  q31_multiplier multiplier_out_;
};

/// `litert_sum`, which is only evaluated where a three-digit estimate is within `margin` of a tie.
/// With weights of 0, that is everywhere.
template <class T, bool HasIntegerDigit>
struct litert_add {
  using input = T;
  using output = T;
  using sum_type = digit_sum<T, 3, HasIntegerDigit>;
  static constexpr std::size_t operands = 1;
  static constexpr bool has_estimate = true;

  sum_type estimate;
  litert_sum<T> exact;
  std::int16_t margin;  // 1 or 2 units of 2^-14 steps, which the bias of the estimate includes

  bool try_estimate(group<T, 1>& codes, const group<T, 1>& a, const group<T, 1>& b) const {
    const auto sum = estimate(a[0], b[0]);
    const auto get_tie_distance = [this](simd::shorts low, simd::shorts high) {
      return ((low & static_cast<std::int16_t>(-2 * margin)) | high) & sum_type::digit_mask;
    };
    const auto distances = map_vectors(get_tie_distance, sum.fractions[1], sum.fractions[2]);
    codes[0] = sum.pack();
    return !xsimd::any(xsimd::min(distances[0], distances[1]) == 0);
  }

  group<T, 1> operator()(const group<T, 1>& a, const group<T, 1>& b) const { return exact(a, b); }
};

/// Calls `callback` with the fastest function object for `q`.
template <class T>
decltype(auto) dispatch_quantized_add(const binary_quantization& q, auto callback) {
  using coarse_weights = add_weights<T, 2>;
  using fine_weights = add_weights<T, 3>;
  const auto ratio_a = exact_quotient<double>(q.a.scale, q.out.scale);
  const auto ratio_b = exact_quotient<double>(q.b.scale, q.out.scale);
  const bool has_weights = ratio_a + ratio_b <= coarse_weights::max_ratio_sum;
  const auto weights =
      has_weights ? coarse_weights::from_ratios(ratio_a, ratio_b, q) : coarse_weights{};
  if (q.mode == rounding::litert) {
    const litert_sum<T> exact(q);
    const bool is_precise = exact.get_error_bound() < 1;
    // Otherwise it equals `rounding::nearest`, and would have too many ties for an estimate.
    if (!(weights.is_exact && is_precise && exact.has_exact_terms())) {
      fine_weights fine;
      std::int16_t margin = 1;
      if (is_precise) {
        fine = fine_weights::from_ratios(ratio_a, ratio_b, q);
        if (fine.get_error_bound(ratio_a, ratio_b) + exact.get_error_bound() >= 1) margin = 2;
        fine.bias += margin << fine_weights::digit_bits;
      }
      if (fine.needs_integer_digit()) {
        return callback(litert_add<T, true>{digit_sum<T, 3, true>(fine), exact, margin});
      }
      return callback(litert_add<T, false>{digit_sum<T, 3, false>(fine), exact, margin});
    }
  }
  if (!has_weights) return callback(wide_add<T>{q});
  if (weights.needs_integer_digit()) return callback(fixed_point_add<T, true>(weights, q));
  return callback(fixed_point_add<T, false>(weights, q));
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
