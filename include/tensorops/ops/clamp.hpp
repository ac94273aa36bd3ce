// clamp(x, low, high) limits each element to [low, high]. NaN passes through.
// On a quantized operand the bounds are codes.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/kernels/elementwise/arithmetic.hpp>
#include <tensorops/ops/map_op.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <operand X, scalar Low, scalar High>
auto clamp(X&& x, Low low, High high) {
  using T = element_of<X>;
  static_assert(number<T>,
                "tensorops: clamp needs float, double or integer elements; use cast<float>");
  const kernels::clamp<kernel_type<T>> limits{checked_element<X>("clamp", low),
                                              checked_element<X>("clamp", high)};
  if (!(limits.low <= limits.high)) {
    fail("clamp: bounds [", limits.low, ", ", limits.high, "] do not satisfy low <= high");
  }
  auto&& input = hold(std::forward<X>(x));
  return make_like("clamp", input.shape(), map_op<kernels::clamp<kernel_type<T>>>{limits},
                   TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
