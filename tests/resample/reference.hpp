// The expected results of resize and center_crop. Empty `axes` stand for the default ones.
#pragma once

#include <array>

#include "reference/reference.hpp"

namespace reference {

enum class preset : std::uint8_t {
  pillow_nearest,
  pillow_bilinear,
  pillow_bicubic,
  pillow_lanczos,
  torchvision_bilinear,
  torchvision_bicubic,
  pytorch_nearest,
  opencv_nearest,
  opencv_linear,
  opencv_cubic,
  opencv_area,
};
inline constexpr std::array preset_names{
    "pillow_nearest",       "pillow_bilinear",     "pillow_bicubic",  "pillow_lanczos",
    "torchvision_bilinear", "torchvision_bicubic", "pytorch_nearest", "opencv_nearest",
    "opencv_linear",        "opencv_cubic",        "opencv_area"};

enum class filter_type : std::uint8_t { nearest, linear, cubic, lanczos3, area };
enum class coordinate_transform : std::uint8_t {
  half_pixel,
  align_corners,
  asymmetric,
  pytorch_half_pixel,
  half_pixel_symmetric,
};
enum class nearest_mode : std::uint8_t { round_prefer_floor, round_prefer_ceil, floor, ceil };
enum class crop_offset : std::uint8_t { floor, nearest_even };

struct resize_options {
  filter_type filter = filter_type::nearest;
  coordinate_transform transform = coordinate_transform::half_pixel;
  bool antialias = false;
  double cubic_coefficient = -0.75;
  bool exclude_outside = false;
  nearest_mode nearest = nearest_mode::round_prefer_floor;
};

using scale_pair = std::array<double, 2>;

approximation resize(const tensor& x, const extents& size, preset name, const extents& axes);
approximation resize(const tensor& x, const extents& size, const resize_options& options,
                     const extents& axes);
approximation resize_by(const tensor& x, scale_pair scales, const resize_options& options,
                        const extents& axes);
tensor center_crop(tensor x, const extents& size, crop_offset offset, const extents& axes);

bool is_nearest(preset name);
std::string to_string(preset name);
std::string to_string(const resize_options& options);

}  // namespace reference
