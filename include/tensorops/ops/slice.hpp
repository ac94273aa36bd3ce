// slice(x, axis, start, stop, step) is Python's x[start:stop:step] on one axis: negative bounds
// count from the end, and bounds beyond it are clamped. flip(x, axis) is x[::-1].
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/rewrite/fold_views.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

template <operand X>
auto slice(X&& x, index_t axis, index_t start, index_t stop, index_t step = 1) {
  auto&& input = hold(std::forward<X>(x));
  dims shape = input.shape();
  const std::size_t sliced_axis = checked_axis("slice", axis, shape.size());
  if (step == 0) fail("slice: the step on axis ", axis, " of shape ", shape, " is 0");
  const index_t extent = shape[sliced_axis];
  const index_t back = step < 0 ? 1 : 0;
  const auto resolve = [&](index_t i) {
    return std::clamp(i < 0 ? i + extent : i, -back, extent - back);
  };
  start = resolve(start);
  stop = resolve(stop);
  const index_t distance = detail::magnitude(std::max(step, -detail::max_index));
  shape[sliced_axis] = detail::ceil_div(step < 0 ? start - stop : stop - start, distance);
  axis_map map = axis_map::identity(shape.size());
  map.origin[sliced_axis] = start;
  map.step[sliced_axis] = shape[sliced_axis] > 1 ? step : 1;
  return make_like("slice", shape, remap_op{map}, TENSOROPS_PASS(input));
}

template <operand X>
auto flip(X&& x, index_t axis) {
  auto&& input = hold(std::forward<X>(x));
  checked_axis("flip", axis, input.shape().size());
  return slice(TENSOROPS_PASS(input), axis, -1, -detail::max_index - 1, -1);
}

}  // namespace tensorops::inline TENSOROPS_ISA
