// resize_antialiased(x, size, axes) is bilinear resizing with the triangle widened to cover the
// samples that a shrinking axis drops, as in Pillow. Sample i has the weight
// max(0, 1 - |i - p| / max(1, from / to)) at half-pixel position p, normalized over those that
// exist.
#pragma once

#include <tensorops/kernels/resample/antialias.hpp>
#include <tensorops/ops/resize_bilinear.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class T>
struct antialiased_op {
  static constexpr bool is_reusable = true;
  resize_geometry geometry;

  cursor& open(workspace& w, const dims& shape, cursor& input) const {
    // Bytes are faster in fixed point, which is precise enough for shrinking by up to 32.
    if constexpr (sizeof(T) == 1) {
      const auto is_short = [](const kernels::resized_axis& axis) {
        return kernels::get_max_triangle_taps(axis) <= kernels::fixed_filter_lanes::max_taps;
      };
      if (is_short(geometry.vertical) && is_short(geometry.horizontal)) {
        return open_with<kernels::fixed_filter_lanes>(w, shape, input);
      }
    }
    return open_with<kernels::float_filter_lanes>(w, shape, input);
  }

  template <class Math>
  cursor& open_with(workspace& w, const dims& shape, cursor& input) const {
    return resize_op<kernels::antialiased_resize<T, Math>>{geometry}.open(w, shape, input);
  }
};

template <operand X>
auto resize_antialiased(X&& x, const dims& size, const resize_axes& axes = {}) {
  using T = typename resize_element<element_of<X>>::type;
  return make_resize<antialiased_op<T>>("resize_antialiased", std::forward<X>(x), size,
                                        coords::half_pixel, axes);
}

}  // namespace tensorops::inline TENSOROPS_ISA
