// resize(x, size, preset, axes) reproduces a framework's resize, and resize(x, size, options, axes)
// is ONNX's Resize; `size` may then be `scale_factors`. Axes are as for resize_bilinear. Nearest
// filters take any element type. docs/resizing.md defines the results.
#pragma once

#include <tensorops/base/resize_options.hpp>
#include <tensorops/kernels/resample/exact_bilinear.hpp>
#include <tensorops/kernels/resample/separable_resize.hpp>
#include <tensorops/ops/resize_antialiased.hpp>

#include <concepts>

namespace tensorops::inline TENSOROPS_ISA {

/// A preset or `resize_options`, in the terms of the kernels.
struct resize_method {
  kernels::filter_kernel kernel;
  coords mode;
  kernels::index_rule rule;
};

inline resize_method get_resize_method(const resize_options& options) {
  const filter type = options.filter;
  const coords mode = options.coords;
  if (type > filter::area) fail("resize: ", static_cast<int>(type), " is not a filter");
  if (options.nearest_mode > nearest_mode::ceil) {
    fail("resize: ", static_cast<int>(options.nearest_mode), " is not a nearest_mode");
  }
  if (type == filter::area && mode != coords::half_pixel) {
    fail("resize: filter::area requires coords::half_pixel");
  }
  constexpr float max_coefficient = 4;
  const auto coefficient = static_cast<float>(options.cubic_coefficient);
  if (!detail::is_finite(coefficient) || coefficient < -max_coefficient ||
      coefficient > max_coefficient) {
    fail("resize: cubic_coefficient ", options.cubic_coefficient, " is outside [-4, 4]");
  }
  return {{type, options.antialias, options.exclude_outside, options.cubic_coefficient,
           kernels::framework::none},
          mode,
          static_cast<kernels::index_rule>(options.nearest_mode)};
}

inline resize_method get_resize_method(preset name) {
  using kernels::framework;
  using kernels::index_rule;
  const auto antialiased = [](filter type, framework exact_as) {
    return resize_method{{type, true, true, -0.5, exact_as}, coords::half_pixel, {}};
  };
  const auto nearest = [](index_rule rule) {
    return resize_method{
        {filter::nearest, false, false, 0, framework::none}, coords::asymmetric, rule};
  };
  switch (name) {
    case preset::pillow_nearest: return nearest(index_rule::pillow);
    case preset::pillow_bilinear: return antialiased(filter::linear, framework::pillow);
    case preset::pillow_bicubic: return antialiased(filter::cubic, framework::pillow);
    case preset::pillow_lanczos: return antialiased(filter::lanczos3, framework::pillow);
    case preset::torchvision_bilinear: return antialiased(filter::linear, framework::pytorch);
    case preset::torchvision_bicubic: return antialiased(filter::cubic, framework::pytorch);
    case preset::pytorch_nearest: return nearest(index_rule::pytorch);
    case preset::opencv_nearest: return nearest(index_rule::opencv);
    case preset::opencv_linear: return get_resize_method({filter::linear, coords::half_pixel});
    case preset::opencv_cubic: return get_resize_method({filter::cubic, coords::half_pixel});
    case preset::opencv_area: return get_resize_method({filter::area, coords::half_pixel});
  }
  fail("resize: ", static_cast<int>(name), " is not a preset");
}

/// Whether the filter is bilinear interpolation along `axis`.
inline bool has_two_taps(const kernels::resized_axis& axis, const kernels::filter_kernel& kernel) {
  if (axis.is_identity()) return true;
  if (kernel.type == filter::area) return axis.from == 2 * axis.to;
  return kernel.type == filter::linear && (!kernel.antialias || axis.get_ratio() <= 1);
}

/// Whether the filter is that of `resize_antialiased` along `axis`, at a ratio where its prefix
/// sums are faster than the separable resampler.
inline bool suits_prefix_sums(const kernels::resized_axis& axis,
                              const kernels::filter_kernel& kernel) {
  return kernel.type == filter::linear && kernel.antialias && kernel.exclude_outside &&
         axis.mode == coords::half_pixel && axis.scale == 0 && axis.from / 4 >= axis.to &&
         kernels::get_max_triangle_taps(axis) <= kernels::fixed_filter_lanes::max_taps;
}

template <class T>
TENSOROPS_NOINLINE cursor& open_filter(workspace& w, const dims& shape, cursor& input,
                                       const resize_geometry& geometry,
                                       const kernels::filter_kernel& kernel) {
  const auto on_both_axes = [&](auto holds) {
    return holds(geometry.vertical, kernel) && holds(geometry.horizontal, kernel);
  };
  const bool is_exact =
      std::is_same_v<T, std::uint8_t> && kernel.exact_as != kernels::framework::none;
  if (!is_exact && on_both_axes(has_two_taps)) {
    return open_resize<bilinear_kernel<T>>(w, shape, input, geometry);
  }
  if constexpr (std::is_same_v<T, std::uint8_t> && simd::has_shuffle) {
    if (is_exact && kernel.type == filter::linear &&
        kernels::suits_exact_bilinear(geometry.vertical) &&
        kernels::suits_exact_bilinear(geometry.horizontal) &&
        plane_axes(input.order(), geometry.y, geometry.x).count_channels(shape) <= 4) {
      // An upscale has a weight of 1 at its edge, which leaves PyTorch 14 fraction bits.
      using pytorch_kernel = kernels::two_tap_resize<kernels::exact_bilinear_filter<14>>;
      using pillow_kernel =
          kernels::two_tap_resize<kernels::exact_bilinear_filter<kernels::pillow_precision>>;
      return kernel.exact_as == kernels::framework::pillow
                 ? open_resize<pillow_kernel>(w, shape, input, geometry)
                 : open_resize<pytorch_kernel>(w, shape, input, geometry);
    }
  }
  if constexpr (sizeof(T) == 1) {
    if (!is_exact && on_both_axes(suits_prefix_sums)) {
      using prefix_sum_kernel = kernels::antialiased_resize<T, kernels::fixed_filter_lanes>;
      return open_resize<prefix_sum_kernel>(w, shape, input, geometry);
    }
  }
  return open_resize<kernels::separable_resize<>>(
      w, shape, input, geometry, kernel,
      kernels::select_passes<T>(geometry.vertical, geometry.horizontal, kernel));
}

template <class T>
struct filter_resize_op {
  static constexpr bool is_reusable = true;

  resize_geometry geometry;
  kernels::filter_kernel kernel;

  cursor& open(workspace& w, const dims& shape, cursor& input) const {
    if (geometry.vertical.is_identity() && geometry.horizontal.is_identity()) return input;
    if constexpr (interpolated_element<T>) {
      if (kernel.type != filter::nearest) return open_filter<T>(w, shape, input, geometry, kernel);
    }
    using nearest_kernel = kernels::two_tap_resize<kernels::nearest_filter>;
    return open_resize<nearest_kernel>(w, shape, input, geometry);
  }
};

/// The coefficient tables have 32-bit indices.
inline constexpr index_t max_resize_extent = index_t{1} << 30;

inline index_t get_scaled_extent(index_t extent, double scale) {
  if (!detail::is_positive_normal(static_cast<float>(scale))) {
    fail("resize: scale factor ", scale, " is not positive and finite");
  }
  const double scaled = static_cast<double>(extent) * scale;
  if (scaled > static_cast<double>(max_resize_extent)) {
    fail("resize: extent ", extent, " times scale factor ", scale, " exceeds ", max_resize_extent);
  }
  return static_cast<index_t>(scaled);
}

/// `axes` come from `resize_axes::resolve`. Scales of 0 stand for the ratios of the extents.
inline resize_geometry get_resize_geometry(const dims& from, const dims& shape, const dims& axes,
                                           const resize_method& method, scale_factors scales) {
  for (const index_t axis : axes) {
    if (from[axis] > max_resize_extent || shape[axis] > max_resize_extent) {
      fail("resize: extent ", from[axis], " or ", shape[axis], " on axis ", axis, " exceeds ",
           max_resize_extent);
    }
  }
  if (method.kernel.type == filter::area) scales = {};
  const auto get_axis = [&](std::size_t i, double scale) {
    return kernels::resized_axis{from[axes[i]], shape[axes[i]], method.mode, method.rule, scale};
  };
  // The frameworks filter the width first, so here `axes` keep their order.
  return {detail::to_size(axes[0]), detail::to_size(axes[1]), get_axis(0, scales.y),
          get_axis(1, scales.x)};
}

template <class Input>
auto make_filter_resize(Input&& input, const dims& size, const dims& axes,
                        const resize_method& method, scale_factors scales = {}) {
  using T = element_of<Input>;
  if (!interpolated_element<T> && method.kernel.type != filter::nearest) {
    fail(
        "resize: only nearest filters take elements other than float, uint8, int8, uint16 and "
        "int16; convert with cast<T>");
  }
  const dims shape = get_resized_shape("resize", input.shape(), size, axes, method.mode);
  const filter_resize_op<T> op{get_resize_geometry(input.shape(), shape, axes, method, scales),
                               method.kernel};
  return make_like("resize", shape, op, std::forward<Input>(input));
}

template <operand X>
auto resize(X&& x, const dims& size, preset name, const resize_axes& axes = {}) {
  auto&& input = hold(std::forward<X>(x));
  const dims resolved = axes.resolve("resize", input.shape(), size);
  return make_filter_resize(TENSOROPS_PASS(input), size, resolved, get_resize_method(name));
}

template <operand X>
auto resize(X&& x, const dims& size, const resize_options& options, const resize_axes& axes = {}) {
  auto&& input = hold(std::forward<X>(x));
  const dims resolved = axes.resolve("resize", input.shape(), size);
  return make_filter_resize(TENSOROPS_PASS(input), size, resolved, get_resize_method(options));
}

/// A template parameter, so that a braced size never converts to `scale_factors`.
template <operand X, std::same_as<scale_factors> Scales>
auto resize(X&& x, Scales scales, const resize_options& options, const resize_axes& axes = {}) {
  auto&& input = hold(std::forward<X>(x));
  const dims resolved = axes.resolve("resize", input.shape(), {0, 0});
  const dims size{get_scaled_extent(input.shape()[resolved[0]], scales.y),
                  get_scaled_extent(input.shape()[resolved[1]], scales.x)};
  return make_filter_resize(TENSOROPS_PASS(input), size, resolved, get_resize_method(options),
                            scales);
}

/// The size with the aspect ratio of `size` whose shorter side is `edge`. The longer rounds down.
inline dims fit_shortest_edge(const dims& size, index_t edge) {
  if (size.size() != 2 || size[0] < 1 || size[1] < 1 || edge < 1) {
    fail("fit_shortest_edge: size ", size, " needs two extents, and they and edge ", edge,
         " must be at least 1");
  }
  const std::size_t longer = size[0] > size[1] ? 0 : 1;
  if (detail::product_overflows(edge, size[longer])) {
    fail("fit_shortest_edge: edge ", edge, " times extent ", size[longer], " overflows");
  }
  dims fitted{edge, edge};
  fitted[longer] = edge * size[longer] / size[1 - longer];
  return fitted;
}

}  // namespace tensorops::inline TENSOROPS_ISA
