// The image operators on checked expressions, as in harness/ops.hpp.
#pragma once

#include <variant>

#include "harness/ops.hpp"
#include "image/reference.hpp"

namespace harness {

using reference::color_space;
using reference::depth_order;
using reference::matrix;
using reference::pad_mode;

// ops.cpp
expression pad(const expression& x, const extents& before, const extents& after, pad_mode mode);
expression pad(const expression& x, const extents& before, const extents& after,
               const expression& value);
expression yuv_to_rgb(const expression& y, const expression& uv, color_space space);
// `type` is uint8, int16, int32 or int64.
expression argmax(element type, const expression& x, std::int64_t axis);
expression lookup(const expression& x, const expression& table);
expression depth_to_space(const expression& x, std::int64_t block_size, depth_order order,
                          std::int64_t channel_axis);
expression space_to_depth(const expression& x, std::int64_t block_size, depth_order order,
                          std::int64_t channel_axis);

// ops_warp.cpp
using warp_border = std::variant<double, expression, pad_mode>;
// It uses the first two rows of `forward`.
expression warp_affine(const expression& x, const matrix& forward, const extents& size,
                       const warp_border& border);
expression warp_perspective(const expression& x, const matrix& forward, const extents& size,
                            const warp_border& border);
expression crop_and_resize(const expression& x, const expression& boxes, const extents& size,
                           const warp_border& border);

// generate.cpp

// A rotation, scale and shear, for which the two images usually overlap in part.
matrix draw_warp_matrix(random_generator& random, const extents& from, const extents& to,
                        bool is_perspective);
// Some boxes are reversed, empty, outside the image, huge or not finite.
expression draw_boxes(random_generator& random, std::int64_t count, const extents& image);

}  // namespace harness
