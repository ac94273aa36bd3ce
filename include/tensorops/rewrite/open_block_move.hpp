// Opens depth_to_space and space_to_depth as a reshape that splits three axes into five, a
// transpose, and a reshape that merges them again.
#pragma once

#include <tensorops/base/image_modes.hpp>
#include <tensorops/nodes/block_move_cursor.hpp>
#include <tensorops/rewrite/fold_views.hpp>

#include <array>
#include <optional>

namespace tensorops::inline TENSOROPS_ISA {

struct block_move {
  enum factor : std::uint8_t { channel, row, column, block_row, block_column };
  using factors = std::array<factor, 5>;  // outermost first

  index_t block_size;
  depth_order order;
  std::size_t first_axis;  // of the three
  bool is_channel_last;
  bool to_space;

  [[nodiscard]] factors get_factors(bool of_space) const {
    if (is_channel_last) {
      if (of_space) return {row, block_row, column, block_column, channel};
      if (order == depth_order::dcr) return {row, column, block_row, block_column, channel};
      return {row, column, channel, block_row, block_column};
    }
    if (of_space) return {channel, row, block_row, column, block_column};
    if (order == depth_order::dcr) return {block_row, block_column, channel, row, column};
    return {channel, block_row, block_column, row, column};
  }

  static std::size_t find(const factors& axes, factor target) {
    std::size_t index = 0;
    while (axes[index] != target) ++index;
    return index;
  }

  /// Whether `x` prefers to be traversed in row-major order.
  static bool is_row_major(const cursor& x) {
    std::size_t previous = max_rank;
    for (const std::size_t axis : x.order()) {
      if (x.shape()[axis] > 1 && std::exchange(previous, axis) < axis) return false;
    }
    return true;
  }
};

TENSOROPS_RUNTIME cursor& open_block_move(workspace& w, const dims& shape, cursor& x,
                                          const block_move& move) {
  using enum block_move::factor;
  using factors = block_move::factors;
  const index_t block_size = move.block_size;
  if (block_size == 1) return x;
  const index_t* const deep = (move.to_space ? x.shape() : shape).data() + move.first_axis;
  const index_t* const spatial = deep + (move.is_channel_last ? 0 : 1);
  const std::array extents{deep[move.is_channel_last ? 2 : 0] / block_size / block_size, spatial[0],
                           spatial[1], block_size, block_size};
  const bool is_row_major = block_move::is_row_major(x);
  const bool permutes_channels =
      move.is_channel_last && move.order == depth_order::crd && extents[channel] > 1;
  const bool has_whole_pixels = *x.order().begin() == move.first_axis + 2;

  // The other axes are merged if the two added ones would exceed the rank limit.
  const bool merges = shape.size() + 2 > max_rank;
  const std::size_t rank = merges ? 7 : shape.size() + 2;
  const std::size_t first = merges ? 1 : move.first_axis;
  const auto split = [&](const factors& axes) -> const dims& {
    dims& result = w.make<dims>(dims::filled(rank, 1));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (axis < move.first_axis) result[merges ? 0 : axis] *= shape[axis];
      if (axis >= move.first_axis + 3) result[merges ? 6 : axis + 2] *= shape[axis];
    }
    for (std::size_t i = 0; i < axes.size(); ++i) result[first + i] = extents[axes[i]];
    return result;
  };
  const factors from = move.get_factors(!move.to_space);
  const factors to = move.get_factors(move.to_space);
  axis_map map = axis_map::identity(rank);
  for (std::size_t i = 0; i < to.size(); ++i) {
    map.map_axis(first + i, first + block_move::find(from, to[i]));
  }
  cursor& transposed = open_remap(w, split(to), open_reshape(w, split(from), x), map);
  if (!is_row_major && !(permutes_channels && has_whole_pixels)) {
    return open_reshape(w, shape, transposed);
  }

  const auto make_order = [&](const factors& innermost_first) {
    axis_order order;
    for (const auto axis : innermost_first) order.push_back(first + block_move::find(to, axis));
    for (const std::size_t axis : axis_order::row_major(rank)) order.push_back(axis);
    return order;
  };
  // Measured: one pass is faster if the permute kernel spans a pixel, if a second pass would move
  // runs of 2 or 3 bytes, or if it can zip long runs.
  const index_t run_bytes = extents[channel] * x.element_size();
  const bool is_direct = run_bytes * block_size * block_size <= 64 || run_bytes < 4 ||
                         (!move.to_space && run_bytes >= 256);
  std::optional<block_move_cursor::staging> stages;
  const axis_order deep_order = make_order({block_column, block_row, channel, column, row});
  if (!is_row_major && (is_direct || move.to_space)) {
    // Whole pixels are first brought into row-major order.
    stages = {deep_order, make_order({from[4], from[3], from[2], from[1], from[0]})};
  } else if (permutes_channels && !is_direct) {
    stages = {deep_order, make_order({channel, column, block_column, block_row, row})};
  }
  return open_reshape(w, shape,
                      w.make<block_move_cursor>(w, transposed, permutes_channels, stages));
}

}  // namespace tensorops::inline TENSOROPS_ISA
