// warp_affine(x, matrix, size, border) and warp_perspective(...) sample an HW or HWC image
// bilinearly, at the inverse image of each output pixel. `matrix` maps source (x, y) to
// destination, and pixel centres are at integers, as in OpenCV.
//
// crop_and_resize(x, boxes, size, border) samples an HWC image in each of N boxes (left, top,
// right, bottom), and gives [N, h, w, C]. There, pixel i covers [i, i + 1).
//
// `border` is a scalar, an operand of shape [C], or pad_mode::edge. A position that is not finite
// gives the border value, or with pad_mode::edge the first pixel.
#pragma once

#include <tensorops/base/image_modes.hpp>
#include <tensorops/expression/fill_value.hpp>
#include <tensorops/kernels/warp/inverse.hpp>
#include <tensorops/rewrite/open_warp.hpp>

#include <array>

namespace tensorops::inline TENSOROPS_ISA {

template <class Element>
struct warp_op {
  static constexpr bool is_supported =
      is_any_of<Element, float, std::uint8_t, std::int8_t, std::int16_t, std::uint16_t>;
  using T = std::conditional_t<is_supported, Element, float>;
  static_assert(is_supported,
                "tensorops: warping needs float, uint8, int8, int16 or uint16 elements");
  static constexpr bool is_reusable = true;

  warp_parameters parameters;

  cursor& open(workspace& w, const dims& shape, cursor& image, cursor& border) const {
    return open_warp<T>(w, shape, image, border, nullptr, parameters);
  }

  cursor& open(workspace& w, const dims& shape, cursor& image, cursor& border,
               cursor& boxes) const {
    return open_warp<T>(w, shape, image, border, &boxes, parameters);
  }
};

/// The shape of one output image.
inline dims get_warped_shape(const warp_parameters& parameters, const dims& image, const dims& size,
                             const dims& border) {
  const char* const op = parameters.name;
  constexpr index_t max_extent = index_t{1} << 31;
  if (image.size() != 2 && image.size() != 3) {
    fail(op, ": x has shape ", image, ", but must be [height, width] or [height, width, channels]");
  }
  if (size.size() != 2 || size[0] < 0 || size[1] < 0) {
    fail(op, ": size ", size, " must be two extents of at least 0");
  }
  if (image[0] > max_extent || image[1] > max_extent) {
    fail(op, ": x has shape ", image, ", but its height and width must not exceed ", max_extent);
  }
  if (parameters.repeats_edge && (image[0] == 0 || image[1] == 0) && size[0] > 0 && size[1] > 0) {
    fail(op, ": pad_mode::edge requires a pixel, but x has shape ", image);
  }
  const dims pixel{image.size() == 3 ? image[2] : 1};
  if (!detail::broadcasts_to(border, pixel)) {
    fail(op, ": border has shape ", border, ", which does not broadcast to the channels, ", pixel);
  }
  dims shape = image;
  shape[0] = size[0];
  shape[1] = size[1];
  return shape;
}

template <class X, class Border, class... Boxes>
auto make_warp(warp_parameters parameters, X&& x, const dims& size, Border&& border,
               Boxes&&... boxes) {
  if constexpr (std::is_same_v<std::remove_cvref_t<Border>, pad_mode>) {
    if (border != pad_mode::edge) {
      fail(parameters.name, ": border must be a value or pad_mode::edge");
    }
    parameters.repeats_edge = true;
    return make_warp(parameters, std::forward<X>(x), size, element_of<X>{0},
                     std::forward<Boxes>(boxes)...);
  } else {
    using T = element_of<X>;
    auto&& image = hold(std::forward<X>(x));
    auto&& value = hold_fill_value(parameters.name, image, std::forward<Border>(border));
    dims shape = get_warped_shape(parameters, image.shape(), size, value.shape());
    ((shape = {boxes.shape()[0], shape[0], shape[1], shape[2]}), ...);
    return make_like(parameters.name, shape, warp_op<T>{parameters}, TENSOROPS_PASS(image),
                     TENSOROPS_PASS(value), std::forward<Boxes>(boxes)...);
  }
}

inline warp_parameters get_warp_parameters(const char* op, const std::array<double, 9>& matrix) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (!kernels::is_finite(matrix[i])) {
      fail(op, ": matrix[", i, "] is ", matrix[i], ", but must be finite");
    }
  }
  const auto inverse = kernels::invert_matrix(matrix);
  if (!inverse) fail(op, ": matrix is singular, or its inverse overflows");
  return {op, *inverse, false};
}

template <operand X, class Border>
auto warp_affine(X&& x, const std::array<double, 6>& matrix, const dims& size, Border&& border) {
  const auto& [a, b, c, d, e, f] = matrix;
  return make_warp(get_warp_parameters("warp_affine", {a, b, c, d, e, f, 0, 0, 1}),
                   std::forward<X>(x), size, std::forward<Border>(border));
}

template <operand X, class Border>
auto warp_perspective(X&& x, const std::array<double, 9>& matrix, const dims& size,
                      Border&& border) {
  return make_warp(get_warp_parameters("warp_perspective", matrix), std::forward<X>(x), size,
                   std::forward<Border>(border));
}

template <operand X, operand Boxes, class Border>
auto crop_and_resize(X&& x, Boxes&& boxes, const dims& size, Border&& border) {
  static_assert(std::is_same_v<element_of<Boxes>, float>,
                "tensorops: crop_and_resize needs float boxes; convert them with cast<float>");
  auto&& image = hold(std::forward<X>(x));
  auto&& corners = hold(std::forward<Boxes>(boxes));
  if (image.shape().size() != 3) {
    fail("crop_and_resize: x has shape ", image.shape(), ", but must be [height, width, channels]");
  }
  if (corners.shape().size() != 2 || corners.shape()[1] != 4) {
    fail("crop_and_resize: boxes has shape ", corners.shape(), ", but must be [N, 4]");
  }
  return make_warp({"crop_and_resize", {}, false}, TENSOROPS_PASS(image), size,
                   std::forward<Border>(border), TENSOROPS_PASS(corners));
}

}  // namespace tensorops::inline TENSOROPS_ISA
