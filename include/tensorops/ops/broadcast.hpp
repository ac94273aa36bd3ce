// broadcast_to(x, shape) repeats x by NumPy's rules. ones<T>(shape) takes no memory.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/rewrite/hoist_broadcast.hpp>

namespace tensorops::inline TENSOROPS_ISA {

struct broadcast_op {
  static constexpr bool is_reusable = true;
  static cursor& open(workspace& w, const dims& shape, cursor& x) {
    return open_broadcast(w, shape, x);
  }
};

template <operand X>
auto broadcast_to(X&& x, const dims& shape) {
  auto&& input = hold(std::forward<X>(x));
  if (!detail::broadcasts_to(input.shape(), shape)) {
    fail("broadcast_to: shape ", input.shape(), " does not broadcast to ", shape);
  }
  return make_like("broadcast_to", shape, broadcast_op{}, TENSOROPS_PASS(input));
}

/// A type of its own, so that a product with it can become a broadcast.
template <class T>
struct ones_op : constant_op<T> {};

template <class T>
using ones_expression = expression<T, false, ones_op<T>>;

template <class T>
ones_expression<T> ones(const dims& shape) {
  return make_expression<T>("ones", shape, ones_op<T>{{T{1}}});
}

}  // namespace tensorops::inline TENSOROPS_ISA
