// pad(x, before, after, value) surrounds x with `value`: a scalar, or an operand that broadcasts to
// the result, such as one value for each channel. On a quantized operand values are codes.
// pad(x, before, after, pad_mode) extends x with its own elements, as numpy.pad does.
// `before` and `after` have one amount, of at least 0, for each axis.
#pragma once

#include <tensorops/expression/fill_value.hpp>
#include <tensorops/nodes/concat_cursor.hpp>
#include <tensorops/nodes/pad_cursor.hpp>
#include <tensorops/rewrite/hoist_broadcast.hpp>

#include <array>

namespace tensorops::inline TENSOROPS_ISA {

/// Concatenates slices of `value` to both ends of each axis in turn, innermost first.
TENSOROPS_RUNTIME cursor& open_pad(workspace& w, const dims& shape, cursor& x, const dims& before,
                                   cursor& value) {
  cursor& background = open_broadcast(w, shape, materialize(w, value, "hoist_broadcast"));
  if (element_count(x.shape()) == 0) return background;
  box covered{{}, x.shape()};  // the part of the result that `padded` computes
  for (std::size_t axis = 0; axis < shape.size(); ++axis) covered.start[axis] = before[axis];
  cursor* padded = &x;
  for (const std::size_t axis : x.order()) {
    const index_t end = before[axis] + x.shape()[axis];
    if (shape[axis] == x.shape()[axis]) continue;
    const auto open_border = [&](index_t begin, index_t count) -> cursor* {
      const box border = covered.with(axis, begin, count);
      const dims& border_shape = w.make<dims>(border.count);
      if (count == 0) return &open_empty(w, border_shape, x.element_size());
      const index_t* const strides = background.memory()->strides;
      index_t offset = 0;
      for (std::size_t i = 0; i < shape.size(); ++i) offset += border.start[i] * strides[i];
      return &w.make<memory_cursor>(w, *memory_cursor::from(background))
                  .set_view(border_shape, offset, strides, skipped_elements::unreadable);
    };
    using parts = std::array<cursor*, 3>;
    auto& inputs = w.make<parts>(
        parts{open_border(0, before[axis]), padded, open_border(end, shape[axis] - end)});
    covered = covered.with(axis, 0, shape[axis]);
    padded = &open_concat(w, w.make<dims>(covered.count), axis, inputs);
  }
  return *padded;
}

/// Pads each axis in turn, innermost first.
TENSOROPS_RUNTIME cursor& open_pad_with_mode(workspace& w, const dims& shape, cursor& x,
                                             const dims& before, pad_mode mode) {
  // Each tile of the margins would compute its part of a lazy input again.
  const bool has_wide_margins = element_count(shape) / 4 * 3 > element_count(x.shape());
  cursor* padded = has_wide_margins ? &materialize_if_demanded(w, x, "materialize_reread") : &x;
  for (const std::size_t axis : x.order()) {
    if (shape[axis] == x.shape()[axis]) continue;
    dims& padded_shape = w.make<dims>(padded->shape());
    padded_shape[axis] = shape[axis];
    padded = &w.make<pad_cursor>(w, padded_shape, *padded, axis, before[axis], mode);
  }
  return *padded;
}

struct pad_op {
  static constexpr bool is_reusable = true;
  dims before;

  cursor& open(workspace& w, const dims& shape, cursor& x, cursor& value) const {
    return open_pad(w, shape, x, before, value);
  }
};

struct pad_with_mode_op {
  static constexpr bool is_reusable = true;
  dims before;
  pad_mode mode;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    return open_pad_with_mode(w, shape, x, before, mode);
  }
};

inline dims padded_shape(dims shape, const dims& before, const dims& after) {
  if (before.size() != shape.size() || after.size() != shape.size()) {
    fail("pad: amounts ", before, " and ", after, " need one entry for each axis of shape ", shape);
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (before[axis] < 0 || after[axis] < 0) {
      fail("pad: amounts ", before, " and ", after, " are negative");
    }
    if (before[axis] > detail::max_index - shape[axis] - after[axis]) {
      fail("pad: amounts ", before, " and ", after, " make the size overflow");
    }
    shape[axis] += before[axis] + after[axis];
  }
  return shape;
}

inline void check_pad_mode(const dims& input, const dims& padded, pad_mode mode) {
  if (mode > pad_mode::wrap) fail("pad: ", static_cast<int>(mode), " is not a pad_mode");
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    if (padded[axis] == input[axis]) continue;
    if (input[axis] == 0) {
      fail("pad: axis ", axis, " of shape ", input, " is empty, so a pad_mode cannot extend it");
    }
    if (mode == pad_mode::reflect && input[axis] > detail::max_index / 2) {
      fail("pad: the period of pad_mode::reflect overflows on axis ", axis, " of shape ", input);
    }
  }
}

template <operand X, class Value = element_of<X>>
auto pad(X&& x, const dims& before, const dims& after, Value&& value) {
  auto&& input = hold(std::forward<X>(x));
  const dims shape = padded_shape(input.shape(), before, after);
  if constexpr (std::is_same_v<std::remove_cvref_t<Value>, pad_mode>) {
    check_pad_mode(input.shape(), shape, value);
    return make_like("pad", shape, pad_with_mode_op{before, value}, TENSOROPS_PASS(input));
  } else {
    auto&& fill = hold_fill_value("pad", input, std::forward<Value>(value));
    if (!detail::broadcasts_to(fill.shape(), shape)) {
      fail("pad: the value has shape ", fill.shape(),
           ", which does not broadcast to the result's, ", shape);
    }
    return make_like("pad", shape, pad_op{before}, TENSOROPS_PASS(input), TENSOROPS_PASS(fill));
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA
