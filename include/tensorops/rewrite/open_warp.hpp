// Opens a warp. A lazy image is fused if the warp reads a small part of it, and otherwise
// materialized, because the windows of adjacent tiles overlap.
#pragma once

#include <tensorops/nodes/warp_cursor.hpp>
#include <tensorops/rewrite/hoist_broadcast.hpp>

#include <array>

namespace tensorops::inline TENSOROPS_ISA {

/// The fraction of `image` in the bounding box of the positions, for a result of `shape`.
inline double get_covered_fraction(const dims& image, const kernels::projection& map,
                                   const dims& shape) {
  std::array<kernels::position_range, 2> bounds;
  if (!map.try_get_bounds({0, shape[1]}, {0, shape[2]}, bounds)) return 1;
  double fraction = 1;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const auto extent = static_cast<double>(image[axis]);
    const auto clip = [extent](double v) { return v < 0 ? 0 : v > extent ? extent : v; };
    fraction *= (clip(bounds[axis].max + 1) - clip(bounds[axis].min)) / extent;
  }
  return fraction;
}

/// How many times the windows cover `image`. Boxes that are not known yet count as all of it,
/// except for the first: one box reads nothing twice but the edges of its windows.
inline double estimate_coverage(const dims& image, const cursor* boxes, kernels::projection map,
                                const dims& shape) {
  if (boxes == nullptr) return get_covered_fraction(image, map, shape);
  if (!boxes->is_constant()) return static_cast<double>(shape[0] - 1);
  double coverage = 0;
  for (index_t n = 0; n < shape[0] && coverage < 1; ++n) {
    if (try_read_box(*boxes, n, shape, map)) coverage += get_covered_fraction(image, map, shape);
  }
  return coverage;
}

/// `x` is HW or HWC, and `border` broadcasts to its channels. `boxes` may be null.
template <class T>
cursor& open_warp(workspace& w, const dims& shape, cursor& x, cursor& border, cursor* boxes,
                  const warp_parameters& parameters) {
  const dims& from = x.shape();
  const index_t channels = from.size() == 3 ? from[2] : 1;
  cursor& pixel =
      open_broadcast(w, w.make<dims>(dims{channels}), materialize(w, border, "hoist_broadcast"));
  if (element_count(from) == 0) {
    return from.size() == 3 ? open_broadcast(w, shape, pixel) : open_remap(w, shape, pixel, {});
  }
  const dims& batch_shape =
      boxes != nullptr ? shape : w.make<dims>(dims{1, shape[0], shape[1], channels});
  if (boxes != nullptr) boxes = &materialize(w, *boxes);
  const bool fuses =
      x.memory() != nullptr ||
      estimate_coverage(from, boxes, parameters.map, batch_shape) * w.current.demand.fraction < 0.5;
  cursor* image = fuses ? &x : &materialize(w, x);
  if (from.size() == 2) {
    image = &open_remap(w, w.make<dims>(dims{from[0], from[1], 1}), *image, axis_map::identity(2));
  }
  cursor& batch = w.make<warp_cursor<T>>(w, batch_shape, *image, pixel, boxes, parameters);
  if (boxes != nullptr) return batch;
  axis_map without_batch;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) without_batch.map_axis(axis, axis + 1);
  return open_remap(w, shape, batch, without_batch);
}

}  // namespace tensorops::inline TENSOROPS_ISA
