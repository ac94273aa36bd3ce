// fold_views: a transpose, slice, flip, broadcast or reshape of memory only changes its strides.
#pragma once

#include <tensorops/nodes/remap_cursor.hpp>
#include <tensorops/nodes/reshape_cursor.hpp>
#include <tensorops/rewrite/materialize.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// Whether reading the lazy `input` through `map` costs more than an intermediate buffer.
inline bool reads_out_of_order(const workspace& w, const dims& shape, const cursor& input,
                               const axis_map& map) {
  constexpr index_t max_narrow_pixel_bytes = 64;
  const cursor_traits& traits = input.traits();
  if (traits.splits_boxes && map.permutes_axes(shape)) return true;
  // Otherwise it only matters if the producer would scatter narrow pixels, one tile at a time.
  if (!traits.interleaves || traits.row_cache_depth > 0 || !fits_cache(input) ||
      element_count(input.shape()) * input.element_size() < 4 * w.tile_bytes()) {
    return false;
  }
  const std::size_t channel_axis = *input.order().begin();
  const bool is_narrow =
      input.shape()[channel_axis] * input.element_size() <= max_narrow_pixel_bytes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (detail::magnitude(map.step[axis]) > 1) return true;
    if (is_narrow && map.step[axis] != 0 && map.input_axis[axis] == channel_axis &&
        (map.step[axis] < 0 || (axis + 1 == shape.size() && map.permutes_axes(shape)))) {
      return true;
    }
  }
  return false;
}

TENSOROPS_RUNTIME cursor& open_remap(workspace& w, const dims& shape, cursor& x,
                                     const axis_map& map) {
  cursor& input = reads_out_of_order(w, shape, x, map)
                      ? materialize_if_demanded(w, x, "materialize_out_of_order")
                      : x;
  memory_cursor* const values = memory_cursor::from(input);
  if (values == nullptr) return w.make<remap_cursor>(w, shape, input, map);
  w.record_rewrite("fold_views");
  per_axis strides;
  const index_t offset =
      map.apply(input.memory()->strides, input.shape().size(), map.origin, shape.size(), strides);
  return values->set_view(shape, offset, strides.data(), skipped_elements::readable);
}

TENSOROPS_RUNTIME cursor& open_reshape(workspace& w, const dims& shape, cursor& input) {
  if (shape == input.shape()) return input;
  const reshape_groups groups(input.shape(), shape);
  memory_cursor* const values = memory_cursor::from(input);
  if (values == nullptr) return w.make<reshape_cursor>(w, shape, input, groups);
  per_axis strides{};
  for (const reshape_groups::group& group : groups.all()) {
    index_t stride = 0;
    if (!try_get_flat_stride(group.in, input.shape(), input.memory()->strides, stride)) {
      return w.make<reshape_cursor>(w, shape, input, groups);
    }
    for (std::size_t axis = group.out.end; axis-- > group.out.first; stride *= shape[axis]) {
      strides[axis] = stride;
    }
  }
  w.record_rewrite("fold_views");
  return values->set_view(
      shape, 0, strides.data(),
      groups.merges_axes() ? skipped_elements::unreadable : skipped_elements::readable);
}

struct remap_op {
  static constexpr bool is_reusable = true;
  static constexpr bool selects_elements = true;
  axis_map map;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    return open_remap(w, shape, x, map);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA
