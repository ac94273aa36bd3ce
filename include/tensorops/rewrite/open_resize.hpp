// Opens a resize, after the cost model has decided whether its input is fused.
#pragma once

#include <tensorops/nodes/resize_cursor.hpp>
#include <tensorops/rewrite/materialize.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class Kernel, class... Parameters>
TENSOROPS_NOINLINE cursor& open_resize(workspace& w, const dims& shape, cursor& input,
                                       const resize_geometry& geometry,
                                       const Parameters&... kernel_parameters) {
  resize_geometry limited = geometry;
  // The tables of a few long rows would exceed the result, and their page faults cost more than it.
  // Pillow's nearest indices are a running sum, which each table would have to start again.
  if (!w.is_plan() && element_count(shape) / 16 <= geometry.horizontal.to &&
      geometry.horizontal.rule != kernels::index_rule::pillow) {
    limited.horizontal.max_table_columns = 1024;
  }
  return w.make<resize_cursor<Kernel>>(w, shape, prepare_row_input(w, input, geometry.y), limited,
                                       kernel_parameters...);
}

}  // namespace tensorops::inline TENSOROPS_ISA
