// add(qa, qb, out) and multiply(qa, qb, out) on the real values of 8-bit codes, with NumPy's
// broadcasting. Results are within 0.51 step, or with `rounding::litert` the bytes of LiteRT.
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/kernels/quantize/quantized_add.hpp>
#include <tensorops/kernels/quantize/quantized_multiply.hpp>
#include <tensorops/rewrite/fuse_elementwise.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class T, bool Multiplies>
struct quantized_arithmetic_op {
  static constexpr bool is_reusable = true;
  kernels::binary_quantization parameters;

  // Every kernel is symmetric, so swapping the operands changes no result.
  cursor& open(workspace& w, const dims& shape, cursor& a, cursor& b) const {
    const bool swaps = prefers_swapped_operands(shape, a, b);
    const kernels::binary_quantization swapped{parameters.b, parameters.a, parameters.out,
                                               parameters.mode};
    const auto open_kernel = [&](const auto& function) -> cursor& {
      return open_map(w, shape, function, swaps ? b : a, swaps ? &a : &b);
    };
    if constexpr (Multiplies) {
      return kernels::dispatch_quantized_multiply<T>(swaps ? swapped : parameters, open_kernel);
    } else {
      return kernels::dispatch_quantized_add<T>(swaps ? swapped : parameters, open_kernel);
    }
  }
};

template <bool Multiplies, class A, class B>
auto make_quantized_arithmetic(const char* name, A&& a, B&& b, quant out, rounding mode) {
  using T = element_of<A>;
  static_assert(quantized_operand<A> && quantized_operand<B>,
                "tensorops: add and multiply need operands from quantized(x, quant); for plain "
                "values use + and *");
  static_assert(sizeof(T) == 1 && std::is_same_v<T, element_of<B>>,
                "tensorops: add and multiply need 8-bit codes of one type");
  detail::check_rounding(name, mode);
  auto&& left = hold(std::forward<A>(a));
  auto&& right = hold(std::forward<B>(b));
  const quantized_arithmetic_op<T, Multiplies> op{{quant_of(left), quant_of(right), out, mode}};
  return make_quantized<T>(name, detail::common_shape(name, left.shape(), right.shape()), out, op,
                           TENSOROPS_PASS(left), TENSOROPS_PASS(right));
}

template <operand A, operand B>
auto add(A&& a, B&& b, quant out, rounding mode = rounding::nearest) {
  return make_quantized_arithmetic<false>("add", std::forward<A>(a), std::forward<B>(b), out, mode);
}

template <operand A, operand B>
auto multiply(A&& a, B&& b, quant out, rounding mode = rounding::nearest) {
  return make_quantized_arithmetic<true>("multiply", std::forward<A>(a), std::forward<B>(b), out,
                                         mode);
}

}  // namespace tensorops::inline TENSOROPS_ISA
