// prelu(x, alpha) is x >= 0 ? x : x * alpha. NaN and -0 pass through, and integer products wrap.
// alpha is a scalar or broadcasts to x, which it never enlarges.
// prelu(qx, qalpha, out) does the same to the real values of 8-bit codes, and rounds once.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/kernels/elementwise/arithmetic.hpp>
#include <tensorops/kernels/quantize/quantized_prelu.hpp>
#include <tensorops/ops/quantize.hpp>
#include <tensorops/rewrite/fold_slopes.hpp>

namespace tensorops::inline TENSOROPS_ISA {

inline void check_alpha_shape(const dims& alpha, const dims& x) {
  if (!detail::broadcasts_to(alpha, x)) {
    fail("prelu: alpha has shape ", alpha, ", which does not broadcast to the input's ", x);
  }
}

template <operand X, class Alpha>
  requires(operand<Alpha> || scalar<Alpha>)
auto prelu(X&& x, Alpha&& alpha) {
  using T = element_of<X>;
  static_assert(!quantized_operand<X> && !quantized_operand<Alpha>,
                "tensorops: prelu of quantized values needs an output quant");
  static_assert(number<T> && std::is_signed_v<T>,
                "tensorops: prelu needs float, double or signed integer elements; use cast<float>");
  auto&& input = hold(std::forward<X>(x));
  auto&& slope = hold_as<T>("prelu", std::forward<Alpha>(alpha));
  check_alpha_shape(slope.shape(), input.shape());
  return make_expression<T>("prelu", input.shape(), map_op<kernels::prelu<kernel_type<T>>>{},
                            TENSOROPS_PASS(input), TENSOROPS_PASS(slope));
}

template <class T>
struct quantized_prelu_op {
  static constexpr bool is_reusable = true;
  quant in;
  quant alpha;
  quant out;
  rounding mode;

  cursor& open(workspace& w, const dims& shape, cursor& x, cursor& slope) const {
    const kernels::prelu_parameters scaling = kernels::prelu_parameters::of(
        in.scale, alpha.scale, out.scale, {in.zero_point, alpha.zero_point, out.zero_point}, mode);
    const auto general = kernels::dispatch_quantized_prelu<T>(
        scaling, [&]<class Function>(const Function& function) {
          return kernels::map_step::of(w.make<Function>(function));
        });
    cursor* const folded = try_fold_slopes<T>(w, shape, scaling, general, x, slope);
    return folded != nullptr ? *folded : open_step(w, shape, general, {&x, &slope});
  }
};

template <operand X, operand Alpha>
auto prelu(X&& x, Alpha&& alpha, quant out, rounding mode = rounding::nearest) {
  using T = element_of<X>;
  static_assert(quantized_operand<X> && quantized_operand<Alpha>,
                "tensorops: prelu with an output quant needs operands from quantized(x, quant)");
  static_assert(sizeof(T) == 1, "tensorops: quantized prelu needs 8-bit codes");
  detail::check_rounding("prelu", mode);
  auto&& input = hold(std::forward<X>(x));
  auto&& slope = hold_as<T>("prelu", std::forward<Alpha>(alpha));
  check_alpha_shape(slope.shape(), input.shape());
  const quantized_prelu_op<T> op{quant_of(input), quant_of(slope), out, mode};
  return make_quantized<T>("prelu", input.shape(), out, op, TENSOROPS_PASS(input),
                           TENSOROPS_PASS(slope));
}

}  // namespace tensorops::inline TENSOROPS_ISA
