// resize, center_crop and letterbox with options, on checked expressions. They are defined in
// harness/ops_resize.cpp, so that all resizes share one instantiation of the kernels.
#pragma once

#include "harness/ops.hpp"
#include "resample/reference.hpp"

namespace harness {

using reference::coordinate_transform;
using reference::crop_offset;
using reference::filter_type;
using reference::nearest_mode;
using reference::preset;
using reference::resize_options;
using reference::scale_pair;

expression resize(const expression& x, const extents& size, preset name, const extents& axes = {});
expression resize(const expression& x, const extents& size, const resize_options& options,
                  const extents& axes = {});
expression resize_by(const expression& x, scale_pair scales, const resize_options& options,
                     const extents& axes = {});
expression center_crop(const expression& x, const extents& size, crop_offset offset,
                       const extents& axes = {});
expression letterbox(const expression& x, const extents& size, const expression& value,
                     const reference::letterbox_options& options, const extents& axes);

// generate.cpp
preset draw_preset(random_generator& random);
resize_options draw_resize_options(random_generator& random);

}  // namespace harness
