// + - * / and unary - with NumPy's broadcasting and no promotion. Integers wrap, and / needs a
// floating type. One side is a tensorops view or expression; the other is an operand or a scalar.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/kernels/elementwise/arithmetic.hpp>
#include <tensorops/ops/broadcast.hpp>
#include <tensorops/ops/map_op.hpp>

#include <functional>

namespace tensorops::inline TENSOROPS_ISA {

template <class T, class Operation>
struct arithmetic_op {
  static constexpr bool is_reusable = true;
  cursor& open(workspace& w, const dims& shape, cursor& a, cursor& b) const {
    if (!prefers_swapped_operands(shape, a, b)) {
      return open_map(w, shape, kernels::arithmetic<T, Operation>{}, a, &b);
    }
    constexpr bool commutes =
        std::is_same_v<Operation, std::plus<>> || std::is_same_v<Operation, std::multiplies<>>;
    return open_map(w, shape, kernels::arithmetic<T, Operation, !commutes>{}, b, &a);
  }

  bool try_run_direct(const dense_output& out, const dense_input& a, const dense_input& b) const {
    return try_map_directly(kernels::arithmetic<T, Operation>{}, out, a, b);
  }
};

template <class A, class B>
concept arithmetic_operands =
    (own_operand<A> && (operand<B> || scalar<B>)) || (own_operand<B> && (operand<A> || scalar<A>));

template <class Operation, class A, class B>
auto make_arithmetic(const char* name, A&& a, B&& b) {
  using T = element_of<std::conditional_t<scalar<A>, B, A>>;
  static_assert(!quantized_operand<A> && !quantized_operand<B>,
                "tensorops: arithmetic on quantized values; dequantize them first");
  static_assert(number<T>,
                "tensorops: arithmetic needs float, double or integer elements; use cast<float>");
  static_assert(!std::is_same_v<Operation, std::divides<>> || std::is_floating_point_v<T>,
                "tensorops: / needs a floating element type; use cast<float>");
  auto&& left = hold_as<T>(name, std::forward<A>(a));
  auto&& right = hold_as<T>(name, std::forward<B>(b));
  const dims shape = detail::common_shape(name, left.shape(), right.shape());
  constexpr bool multiplies = std::is_same_v<Operation, std::multiplies<>>;
  if constexpr (multiplies && std::is_same_v<std::remove_cvref_t<B>, ones_expression<T>>) {
    return broadcast_to(TENSOROPS_PASS(left), shape);
  } else if constexpr (multiplies && std::is_same_v<std::remove_cvref_t<A>, ones_expression<T>>) {
    return broadcast_to(TENSOROPS_PASS(right), shape);
  } else {
    return make_expression<T>(name, shape, arithmetic_op<kernel_type<T>, Operation>{},
                              TENSOROPS_PASS(left), TENSOROPS_PASS(right));
  }
}

template <class A, class B>
  requires arithmetic_operands<A, B>
auto operator+(A&& a, B&& b) {
  return make_arithmetic<std::plus<>>("operator+", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires arithmetic_operands<A, B>
auto operator-(A&& a, B&& b) {
  return make_arithmetic<std::minus<>>("operator-", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires arithmetic_operands<A, B>
auto operator*(A&& a, B&& b) {
  return make_arithmetic<std::multiplies<>>("operator*", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires arithmetic_operands<A, B>
auto operator/(A&& a, B&& b) {
  return make_arithmetic<std::divides<>>("operator/", std::forward<A>(a), std::forward<B>(b));
}

template <own_operand X>
auto operator-(X&& x) {
  return make_arithmetic<std::multiplies<>>("operator-", std::forward<X>(x),
                                            static_cast<element_of<X>>(-1));
}

}  // namespace tensorops::inline TENSOROPS_ISA
