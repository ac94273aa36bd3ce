// upsample(x, scales, axes) repeats each element scales[i] times normalized_axes axes[i].
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/nodes/upsample_cursor.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

struct upsample_op {
  static constexpr bool is_reusable = true;

  static cursor& open(workspace& w, const dims& shape, cursor& x) {
    return open_upsample(w, shape, x);
  }
};

inline dims get_upsampled_shape(dims shape, const dims& scales, const dims& axes) {
  if (scales.size() != axes.size()) {
    fail("upsample: scales ", scales, " and axes ", axes, " differ in length");
  }
  const dims normalized_axes = detail::checked_axes("upsample", axes, shape.size());
  for (std::size_t i = 0; i < normalized_axes.size(); ++i) {
    if (scales[i] < 1) fail("upsample: scales ", scales, " must be at least 1");
    if (detail::product_overflows(shape[normalized_axes[i]], scales[i])) {
      fail("upsample: scales ", scales, " make the extent overflow");
    }
    shape[normalized_axes[i]] *= scales[i];
  }
  return shape;
}

template <operand X>
auto upsample(X&& x, const dims& scales, const dims& axes) {
  auto&& input = hold(std::forward<X>(x));
  const dims shape = get_upsampled_shape(input.shape(), scales, axes);
  return make_like("upsample", shape, upsample_op{}, TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
