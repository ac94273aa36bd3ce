// cast<T>(x) converts each element. To an integer it truncates and saturates, and NaN gives 0.
// To float16 or bfloat16 it rounds to nearest, with ties to even. To bool it is `x != 0`.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/kernels/elementwise/cast_storage_types.hpp>
#include <tensorops/ops/map_op.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class T>
concept castable = number<T> || half_float<T> || std::is_same_v<T, bool>;

template <class From, class To>
struct cast_op {
  static constexpr bool is_reusable = true;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    if constexpr (std::is_same_v<From, To>) {
      return x;
    } else if constexpr (!number<From> || !number<To>) {
      return open_map(w, shape, kernels::cast_storage_types<From, To>{}, x);
    } else {
      return open_map(w, shape, kernels::cast<From, To>{}, x);
    }
  }
};

template <class T, operand X>
auto cast(X&& x) {
  static_assert(!quantized_operand<X>,
                "tensorops: cast of quantized values; use dequantize or requantize");
  static_assert(castable<T> && castable<element_of<X>>,
                "tensorops: cast needs numeric or bool element types");
  auto&& input = hold(std::forward<X>(x));
  return make_expression<T>("cast", input.shape(), cast_op<element_of<X>, T>{},
                            TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
