// hoist_broadcast: a small lazy operand of a broadcast is computed once, not for each tile.
#pragma once

#include <tensorops/rewrite/fold_views.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// The shape of `input` must broadcast to `shape`.
TENSOROPS_RUNTIME cursor& open_broadcast(workspace& w, const dims& shape, cursor& input) {
  const dims& input_shape = input.shape();
  if (input_shape == shape) return input;
  const std::size_t added_axes = shape.size() - input_shape.size();
  axis_map map;
  for (std::size_t axis = 0; axis < input_shape.size(); ++axis) {
    if (input_shape[axis] > 1) map.map_axis(axis + added_axes, axis);
  }
  const bool hoists =
      input.memory() == nullptr &&
      element_count(input_shape) * input.element_size() <= get_max_arena_result_bytes(w);
  return open_remap(w, shape, hoists ? materialize(w, input, "hoist_broadcast") : input, map);
}

}  // namespace tensorops::inline TENSOROPS_ISA
