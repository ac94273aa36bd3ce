// The coordinate transformations of the resizes.
#pragma once

#include <cstdint>

namespace tensorops {

/// Maps an output index to a source position. The names are those of ONNX's Resize.
enum class coords : std::uint8_t {
  half_pixel,
  align_corners,
  asymmetric,
  pytorch_half_pixel,
  half_pixel_symmetric,
};

}  // namespace tensorops
