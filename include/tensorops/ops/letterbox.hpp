// letterbox(x, size, value, options, axes) is a half-pixel bilinear resize to the largest size that
// keeps the aspect ratio, centered in `value`: a scalar, or a per-channel operand as for `pad`. An
// odd row or column of padding goes last.
#pragma once

#include <tensorops/base/resize_options.hpp>
#include <tensorops/ops/pad.hpp>
#include <tensorops/ops/resize_bilinear.hpp>

#include <algorithm>
#include <array>
#include <initializer_list>

namespace tensorops::inline TENSOROPS_ISA {

/// The placement of the image in a letterbox. Each member has two entries, in the order of the
/// axes.
struct letterbox_geometry {
  dims from;
  dims size;  // of the resized image, without the padding
  dims before;
  dims after;

  letterbox_geometry(const dims& image_size, const dims& frame_size,
                     const letterbox_options& options = {})
      : from(image_size), size(frame_size) {
    if (options.stride < 0) fail("letterbox: stride ", options.stride, " is negative");
    if (from.size() != 2 || frame_size.size() != 2 ||
        std::min({from[0], from[1], frame_size[0], frame_size[1]}) < 1) {
      fail("letterbox: sizes ", from, " and ", frame_size, " need two extents of at least 1 each");
    }
    if (detail::product_overflows(frame_size[0], from[1]) ||
        detail::product_overflows(frame_size[1], from[0])) {
      fail("letterbox: positions overflow from ", from, " to ", frame_size);
    }
    const std::size_t limiting_axis = frame_size[0] * from[1] <= frame_size[1] * from[0] ? 0 : 1;
    size[1 - limiting_axis] =
        std::max<index_t>(divide_nearest_even(from[1 - limiting_axis] * frame_size[limiting_axis],
                                              from[limiting_axis]),
                          1);
    if (!options.upscale && frame_size[limiting_axis] > from[limiting_axis]) size = from;
    for (std::size_t i = 0; i < 2; ++i) {
      index_t padding = frame_size[i] - size[i];
      if (options.stride > 0) padding %= options.stride;
      before.push_back(options.center ? padding / 2 : 0);
      after.push_back(padding - before[i]);
    }
  }

  /// Maps a point of the result to the source image. Pixel i covers [i, i + 1).
  [[nodiscard]] std::array<double, 2> to_source(std::array<double, 2> point) const {
    for (std::size_t i = 0; i < 2; ++i) {
      point[i] = (point[i] - static_cast<double>(before[i])) * static_cast<double>(from[i]) /
                 static_cast<double>(size[i]);
    }
    return point;
  }

 private:
  static index_t divide_nearest_even(index_t dividend, index_t divisor) {
    const index_t quotient = dividend / divisor;
    const index_t below = dividend % divisor;
    const index_t above = divisor - below;
    return below > above || (below == above && quotient % 2 == 1) ? quotient + 1 : quotient;
  }
};

template <operand X, class Value>
auto letterbox(X&& x, const dims& size, Value&& value, const letterbox_options& options,
               const resize_axes& requested_axes = {}) {
  using T = element_of<X>;
  auto&& input = hold(std::forward<X>(x));
  auto&& fill = hold_fill_value("letterbox", input, std::forward<Value>(value));
  const dims from = input.shape();
  const dims axes = requested_axes.resolve("letterbox", from, size);
  dims resized_size = size;
  dims before = dims::filled(from.size(), 0);
  dims after = before;
  if (size[0] > 0 && size[1] > 0) {
    const letterbox_geometry geometry({from[axes[0]], from[axes[1]]}, size, options);
    resized_size = geometry.size;
    for (std::size_t i = 0; i < 2; ++i) {
      before[axes[i]] = geometry.before[i];
      after[axes[i]] = geometry.after[i];
    }
  }
  dims shape = from;
  for (std::size_t i = 0; i < 2; ++i) {
    shape[axes[i]] = before[axes[i]] + resized_size[i] + after[axes[i]];
  }
  if (!detail::broadcasts_to(fill.shape(), shape)) {
    fail("letterbox: the value has shape ", fill.shape(),
         ", which does not broadcast to the result's, ", shape);
  }
  auto resized = make_resize<resize_op<bilinear_kernel<T>>>("letterbox", TENSOROPS_PASS(input),
                                                            resized_size, coords::half_pixel, axes);
  return pad(std::move(resized), before, after, TENSOROPS_PASS(fill));
}

template <operand X, class Value>
auto letterbox(X&& x, const dims& size, Value&& value, const resize_axes& axes = {}) {
  return letterbox(std::forward<X>(x), size, std::forward<Value>(value), letterbox_options{}, axes);
}

/// Braced axes would also convert to `letterbox_options`; this overload is the better match.
template <operand X, class Value, std::integral Axis = index_t>
auto letterbox(X&& x, const dims& size, Value&& value, std::initializer_list<Axis> axes) {
  return letterbox(std::forward<X>(x), size, std::forward<Value>(value), letterbox_options{},
                   axes.size() == 0 ? resize_axes() : resize_axes(axes));
}

}  // namespace tensorops::inline TENSOROPS_ISA
