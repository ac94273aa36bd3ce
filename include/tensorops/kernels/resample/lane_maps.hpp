// The source column, byte offset and tap of each byte of consecutive gathered pixels.
#pragma once

#include <tensorops/kernels/resample/image_rows.hpp>
#include <tensorops/simd/window.hpp>

#include <array>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct lane_maps {
  /// Long enough for a window from any byte of the first pixel on, and the byte after it.
  using map = std::array<std::uint8_t, 3 * simd::window_width>;

  map column;       // relative to the first pixel
  map byte_offset;  // within the source pixel
  map tap;          // 1 for a second tap

  /// Each element comes `copies` times, once for each tap.
  void build(pixel_format pixel, index_t copies) {
    column = byte_offset = tap = {};
    std::size_t size = 0;
    for (index_t c = 0; c < pixel.channels; ++c) {
      const index_t element = (pixel.reversed ? pixel.channels - 1 - c : c) * pixel.element_size;
      for (index_t copy = 0; copy < copies; ++copy) {
        for (index_t byte = 0; byte < pixel.element_size; ++byte, ++size) {
          byte_offset[size] = static_cast<std::uint8_t>(element + byte);
          tap[size] = static_cast<std::uint8_t>(copy);
        }
      }
    }
    for (std::size_t pixels = 1; pixels * size < simd::window_width + size; pixels *= 2) {
      const auto repeat = [&](map& values, std::size_t added) {
        simd::store(&values[pixels * size],
                    simd::load_window(values.data()) + static_cast<std::uint8_t>(added));
      };
      repeat(column, pixels);
      repeat(byte_offset, 0);
      repeat(tap, 0);
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
