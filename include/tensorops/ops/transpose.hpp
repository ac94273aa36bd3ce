// transpose(x, order): axis i of the result is axis order[i] of x.
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/rewrite/fold_views.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <operand X>
auto transpose(X&& x, const dims& order) {
  auto&& input = hold(std::forward<X>(x));
  const dims& from = input.shape();
  if (order.size() != from.size()) {
    fail("transpose: order ", order, " needs one entry for each axis of shape ", from);
  }
  const dims axes = detail::checked_axes("transpose", order, from.size());
  dims shape = from;
  axis_map map;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    map.map_axis(axis, detail::to_size(axes[axis]));
    shape[axis] = from[axes[axis]];
  }
  return make_like("transpose", shape, remap_op{map}, TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
