// The image shapes that the source files of the `cliffs` benchmark sweep.
#pragma once

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "../support/sweep.hpp"

namespace bench {

inline constexpr i64 output_bytes = 256'000;

inline std::vector<i64> make_range(i64 first, i64 last) {
  std::vector<i64> values(static_cast<std::size_t>(last - first + 1));
  std::iota(values.begin(), values.end(), first);
  return values;
}

// The swept parameters of an NHWC output. Its size in bytes stays approximately constant.
struct layout {
  i64 channels = 3;
  i64 batch = 1;
  i64 height = 0;  // 0 derives the extent from output_bytes
  i64 width = 0;

  // The input's shape, for an op whose output has `size_ratio` times as many bytes per input
  // element.
  [[nodiscard]] to::dims input(double size_ratio) const {
    const double pixels = output_bytes / size_ratio / static_cast<double>(channels * batch);
    const auto get_other_extent = [&](i64 extent) {
      return std::llround(pixels / static_cast<double>(extent));
    };
    const i64 free_height = width > 0 ? get_other_extent(width) : std::llround(std::sqrt(pixels));
    const i64 h = height > 0 ? height : free_height;
    return {batch, h, width > 0 ? width : get_other_extent(h), channels};
  }
};

inline to::dims scaled_size(const to::dims& shape, double factor) {
  const auto scale = [&](i64 extent) { return std::llround(static_cast<double>(extent) * factor); };
  return {scale(shape[1]), scale(shape[2])};
}

// Sweeps one member of the layout that `build(memory, layout)` receives.
inline void sweep_member(sweeper& sweep, const std::string& name, const std::vector<i64>& values,
                         i64 layout::* member, const case_factory<layout>& build) {
  sweep(name, values, [&](arena& memory, i64 value) {
    layout output_layout;
    output_layout.*member = value;
    return build(memory, output_layout);
  });
}

inline void sweep_extents(sweeper& sweep, const std::string& op,
                          const case_factory<layout>& build) {
  const std::vector<i64> extents{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128};
  sweep_member(sweep, op + ": width", extents, &layout::width, build);
  sweep_member(sweep, op + ": height", extents, &layout::height, build);
}

inline void sweep_shapes(sweeper& sweep, const std::string& op, const case_factory<layout>& build) {
  sweep_member(sweep, op + ": channels", make_range(1, 67), &layout::channels, build);
  sweep_extents(sweep, op, build);
}

// Defined in cliffs_extended.cpp.
void sweep_image_operators(sweeper& sweep);
void sweep_quantized_operators(sweeper& sweep);

}  // namespace bench
