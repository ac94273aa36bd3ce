// depth_to_space(x, block_size, depth_order, channel_axis) moves channels into square blocks of
// pixels, and space_to_depth(...) is its inverse. The two spatial axes follow `channel_axis`, or
// precede it if it is the last axis.
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/rewrite/open_block_move.hpp>

namespace tensorops::inline TENSOROPS_ISA {

struct block_move_op {
  static constexpr bool is_reusable = true;
  static constexpr bool selects_elements = true;
  block_move move;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    return open_block_move(w, shape, x, move);
  }
};

/// Checks the arguments, and changes `shape` from the input's to the result's.
inline block_move_op make_block_move_op(const char* name, dims& shape, index_t block_size,
                                        depth_order order, index_t channel_axis, bool to_space) {
  const std::size_t channel = checked_axis(name, channel_axis, shape.size());
  const bool is_channel_last = channel + 1 == shape.size();
  if (shape.size() < 3 || channel + 2 == shape.size()) {
    fail(name, ": channel_axis ", channel_axis, " of shape ", shape,
         " needs two spatial axes after it, or before it if it is last");
  }
  if (order > depth_order::crd) fail(name, ": ", static_cast<int>(order), " is not a depth_order");
  if (block_size < 1 || detail::product_overflows(block_size, block_size)) {
    fail(name, ": block_size ", block_size,
         " must be at least 1, and its square must not overflow");
  }
  const std::size_t first_axis = is_channel_last ? channel - 2 : channel;
  const dims input = shape;
  for (std::size_t axis = first_axis; axis < first_axis + 3; ++axis) {
    const index_t factor = axis == channel ? block_size * block_size : block_size;
    if ((axis == channel) == to_space) {
      if (shape[axis] % factor != 0) {
        fail(name, ": axis ", axis, " of shape ", input, " must be a multiple of ", factor,
             " for block_size ", block_size);
      }
      shape[axis] /= factor;
    } else {
      if (detail::product_overflows(shape[axis], factor)) {
        fail(name, ": block_size ", block_size, " makes axis ", axis, " of shape ", input,
             " overflow");
      }
      shape[axis] *= factor;
    }
  }
  return {{block_size, order, first_axis, is_channel_last, to_space}};
}

template <class X>
auto make_block_move(const char* name, X&& x, index_t block_size, depth_order order,
                     index_t channel_axis, bool to_space) {
  auto&& input = hold(std::forward<X>(x));
  dims shape = input.shape();
  const block_move_op op =
      make_block_move_op(name, shape, block_size, order, channel_axis, to_space);
  return make_like(name, shape, op, TENSOROPS_PASS(input));
}

template <operand X>
auto depth_to_space(X&& x, index_t block_size, depth_order order, index_t channel_axis) {
  return make_block_move("depth_to_space", std::forward<X>(x), block_size, order, channel_axis,
                         true);
}

template <operand X>
auto space_to_depth(X&& x, index_t block_size, depth_order order, index_t channel_axis) {
  return make_block_move("space_to_depth", std::forward<X>(x), block_size, order, channel_axis,
                         false);
}

}  // namespace tensorops::inline TENSOROPS_ISA
