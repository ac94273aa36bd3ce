// The parameters of resize, center_crop and letterbox.
#pragma once

#include <tensorops/base/abi.hpp>
#include <tensorops/base/coords.hpp>
#include <tensorops/base/index.hpp>

#include <cstdint>

namespace tensorops {

/// The resize of a framework.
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

enum class filter : std::uint8_t { nearest, linear, cubic, lanczos3, area };

/// How `filter::nearest` rounds a source position.
enum class nearest_mode : std::uint8_t { round_prefer_floor, round_prefer_ceil, floor, ceil };

/// A member of an aggregate that has no default: omitting it is a compile error.
template <class T>
class required_option {
 public:
  required_option() = delete;
  TENSOROPS_PER_ISA constexpr required_option(T value) : value_(value) {}
  TENSOROPS_PER_ISA constexpr operator T() const { return value_; }

 private:
  T value_;
};

/// The attributes of ONNX's Resize.
struct resize_options {
  required_option<tensorops::filter> filter;
  required_option<tensorops::coords> coords;
  bool antialias = false;
  double cubic_coefficient = -0.75;
  bool exclude_outside = false;
  tensorops::nearest_mode nearest_mode = tensorops::nearest_mode::round_prefer_floor;
};

/// The factors for the first and the second of a resize's `axes`.
struct scale_factors {
  double y;
  double x;
};

/// How `center_crop` rounds half of an odd margin.
enum class crop_offset : std::uint8_t { floor, nearest_even };

struct letterbox_options {
  index_t stride = 0;   // if positive, the padding of each axis is reduced modulo `stride`
  bool center = true;   // if false, all padding follows the image
  bool upscale = true;  // if false, the image is never enlarged
};

}  // namespace tensorops
