// center_crop(x, size, crop_offset, axes) is the central `size` of two axes, which default as for
// resize_bilinear. An axis that is too short is padded with 0, or with the zero point of a
// quantized operand; an odd element of padding goes last.
#pragma once

#include <tensorops/base/resize_options.hpp>
#include <tensorops/ops/pad.hpp>
#include <tensorops/ops/resize_bilinear.hpp>
#include <tensorops/ops/slice.hpp>

namespace tensorops::inline TENSOROPS_ISA {

struct center_crop_geometry {
  dims start{0, 0};  // for each of the two axes
  dims before;       // for each axis of the shape
  dims after;

  center_crop_geometry(const dims& shape, const dims& size, const dims& axes, crop_offset offset)
      : before(dims::filled(shape.size(), 0)), after(before) {
    if (offset > crop_offset::nearest_even) {
      fail("center_crop: ", static_cast<int>(offset), " is not a crop_offset");
    }
    for (std::size_t i = 0; i < 2; ++i) {
      const index_t margin = shape[axes[i]] - size[i];
      if (margin >= 0) {
        start[i] = margin / 2 + (offset == crop_offset::nearest_even && margin % 4 == 3 ? 1 : 0);
      } else {
        before[axes[i]] = -margin / 2;
        after[axes[i]] = -margin - before[axes[i]];
      }
    }
  }
};

template <operand X>
auto center_crop(X&& x, const dims& size, crop_offset offset,
                 const resize_axes& requested_axes = {}) {
  using T = element_of<X>;
  auto&& input = hold(std::forward<X>(x));
  const dims axes = requested_axes.resolve("center_crop", input.shape(), size);
  const center_crop_geometry geometry(input.shape(), size, axes, offset);
  T zero{};
  if constexpr (quantized_operand<X>) zero = static_cast<T>(input.quant().zero_point);
  const dims& start = geometry.start;
  return pad(slice(slice(TENSOROPS_PASS(input), axes[0], start[0], start[0] + size[0]), axes[1],
                   start[1], start[1] + size[1]),
             geometry.before, geometry.after, zero);
}

}  // namespace tensorops::inline TENSOROPS_ISA
