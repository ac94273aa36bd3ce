// The expected results of the image operators, in scalar code that includes no library header.
#pragma once

#include <array>

#include "reference/reference.hpp"

namespace reference {

// In the order of the library's enumerators.
enum class pad_mode : std::uint8_t { edge, reflect, wrap };
enum class color_space : std::uint8_t { bt601_limited, bt601_full, bt709_limited, bt709_full };
enum class depth_order : std::uint8_t { dcr, crd };

// reference.cpp
tensor pad(tensor x, const extents& before, const extents& after, pad_mode mode);
tensor pad(const tensor& x, const extents& before, const extents& after, const tensor& value);
approximation yuv_to_rgb(const tensor& y, const tensor& uv, color_space space);
tensor argmax(element type, const tensor& x, std::int64_t axis);
tensor lookup(const tensor& x, const tensor& table);
tensor depth_to_space(const tensor& x, std::int64_t block_size, depth_order order,
                      std::int64_t channel_axis);
tensor space_to_depth(const tensor& x, std::int64_t block_size, depth_order order,
                      std::int64_t channel_axis);

// reference_warp.cpp. A null `border` repeats the edge.
using matrix = std::array<double, 9>;
approximation warp(const tensor& x, const matrix& forward, const extents& size,
                   const tensor* border);
approximation crop_and_resize(const tensor& x, const tensor& boxes, const extents& size,
                              const tensor* border);

}  // namespace reference
