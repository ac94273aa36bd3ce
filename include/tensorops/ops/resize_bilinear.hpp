// resize_bilinear(x, size, coords, axes) and resize_nearest(...) give axes[i] the extent size[i].
// The axes default to {-3, -2}, or {0, 1} at rank 2. Positions are exact, and clamped to the edges.
// A size of 0 gives an empty result, and an empty axis cannot become a non-empty one.
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/kernels/resample/bilinear.hpp>
#include <tensorops/kernels/resample/nearest.hpp>
#include <tensorops/kernels/resample/two_tap_resize.hpp>
#include <tensorops/rewrite/open_resize.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

/// Two axes, or none for the default.
class resize_axes {
 public:
  resize_axes() = default;
  template <std::integral... Rest>
    requires(!std::same_as<Rest, bool> && ...)
  resize_axes(std::integral auto first, Rest... rest) : axes_{first, rest...}, is_default_(false) {}
  template <integer_range Range>
  resize_axes(const Range& axes) : axes_(axes), is_default_(false) {}

  /// Validates the axes and `size` against `shape`, and returns non-negative axes.
  [[nodiscard]] dims resolve(const char* op, const dims& shape, const dims& size) const {
    if (shape.size() < 2) fail(op, ": shape ", shape, " has fewer than two axes");
    const dims default_axes = shape.size() == 2 ? dims{0, 1} : dims{-3, -2};
    const dims& axes = is_default_ ? default_axes : axes_;
    if (size.size() != 2 || axes.size() != 2) {
      fail(op, ": size ", size, " and axes ", axes, " need two entries each");
    }
    if (size[0] < 0 || size[1] < 0) fail(op, ": size ", size, " has a negative extent");
    if (is_default_ && is_channel_first_image(shape)) {
      fail(op, ": shape ", shape, " looks channel-first, but the default axes are channel-last; ",
           "pass axes {-2, -1} for CHW or NCHW, or axes {-3, -2} for HWC or NHWC");
    }
    return detail::checked_axes(op, axes, shape.size());
  }

 private:
  static bool is_channel_first_image(const dims& shape) {
    constexpr index_t min_image_extent = 16;
    const std::size_t rank = shape.size();
    return rank >= 3 && (shape[rank - 3] == 1 || shape[rank - 3] == 3) &&
           shape[rank - 2] >= min_image_extent && shape[rank - 1] >= min_image_extent;
  }

  dims axes_;
  bool is_default_ = true;
};

template <class Kernel>
struct resize_op {
  static constexpr bool is_reusable = true;
  resize_geometry geometry;

  cursor& open(workspace& w, const dims& shape, cursor& input) const {
    if (shape == input.shape()) return input;
    return open_resize<Kernel>(w, shape, input, geometry);
  }
};

inline dims get_resized_shape(const char* op, const dims& from, const dims& size, const dims& axes,
                              coords mode) {
  if (mode > coords::half_pixel_symmetric) {
    fail(op, ": ", static_cast<int>(mode), " is not a coordinate mode");
  }
  dims shape = from;
  for (std::size_t i = 0; i < 2; ++i) {
    const index_t extent = from[axes[i]];
    if (extent == 0 && size[i] > 0) {
      fail(op, ": axis ", axes[i], " of shape ", from, " is empty, so it cannot become ", size[i]);
    }
    if (detail::product_overflows(extent, size[i]) || extent * size[i] > detail::max_index / 2) {
      fail(op, ": positions overflow from ", extent, " to ", size[i], " on axis ", axes[i]);
    }
    shape[axes[i]] = size[i];
  }
  return shape;
}

/// `axes` come from `resize_axes::resolve`.
inline resize_geometry get_resize_geometry(const dims& from, const dims& shape, const dims& axes,
                                           coords mode) {
  const auto y = detail::to_size(std::min(axes[0], axes[1]));
  const auto x = detail::to_size(std::max(axes[0], axes[1]));
  const auto rule = mode == coords::asymmetric ? kernels::index_rule::floor
                                               : kernels::index_rule::round_prefer_ceil;
  return {y, x, {from[y], shape[y], mode, rule}, {from[x], shape[x], mode, rule}};
}

/// `Op` is an aggregate of one `resize_geometry`.
template <class Op, class X>
auto make_resize(const char* name, X&& x, const dims& size, coords mode,
                 const resize_axes& requested_axes) {
  auto&& input = hold(std::forward<X>(x));
  const dims axes = requested_axes.resolve(name, input.shape(), size);
  const dims shape = get_resized_shape(name, input.shape(), size, axes, mode);
  const Op op{get_resize_geometry(input.shape(), shape, axes, mode)};
  return make_like(name, shape, op, TENSOROPS_PASS(input));
}

template <class T>
concept interpolated_element =
    std::same_as<T, float> || std::same_as<T, std::uint8_t> || std::same_as<T, std::int8_t> ||
    std::same_as<T, std::uint16_t> || std::same_as<T, std::int16_t>;

/// The element type for which kernels are instantiated. It is valid even if T is not, so that the
/// assertion is the only compile error.
template <class T>
struct resize_element {
  static_assert(interpolated_element<T>,
                "tensorops: this resize needs float, uint8, int8, uint16 or int16 elements; "
                "convert with cast<T>, or use resize_nearest");
  using type = std::conditional_t<interpolated_element<T>, T, float>;
};

template <class T>
using bilinear_kernel =
    kernels::two_tap_resize<kernels::bilinear_filter<typename resize_element<T>::type>>;

template <operand X>
auto resize_bilinear(X&& x, const dims& size, coords mode, const resize_axes& axes = {}) {
  using kernel = bilinear_kernel<element_of<X>>;
  return make_resize<resize_op<kernel>>("resize_bilinear", std::forward<X>(x), size, mode, axes);
}

template <operand X>
auto resize_nearest(X&& x, const dims& size, coords mode, const resize_axes& axes = {}) {
  using kernel = kernels::two_tap_resize<kernels::nearest_filter>;
  return make_resize<resize_op<kernel>>("resize_nearest", std::forward<X>(x), size, mode, axes);
}

}  // namespace tensorops::inline TENSOROPS_ISA
