// Divides a row of wide pixels into chunks of 16 bytes or a whole vector. A chunk belongs to one
// pixel, so its taps need no gather.
#pragma once

#include <tensorops/kernels/resample/taps.hpp>
#include <tensorops/simd/blocks.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The taps and the weight of each chunk of an output row.
class chunk_table {
 public:
  struct tap_offsets {
    std::uint32_t first;
    std::uint32_t second;
  };

  /// A chunk may exceed a pixel of two or three floats.
  static bool is_applicable(index_t source_columns, pixel_format pixel) {
    const index_t pixel_size = pixel.size();
    return (pixel_size % 16 == 0 ||
            (pixel.element_size == 4 && pixel_size >= 8 && pixel_size < 16)) &&
           source_columns < (index_t{1} << 32) / pixel_size;
  }

  /// An upper bound on the bytes that the chunks of a row cover, for any pixel up to `pixel_size`.
  static index_t get_max_row_bytes(index_t output_count, index_t pixel_size) {
    return output_count * std::max<index_t>(pixel_size, 16) + 2 * simd::width;
  }

  void reserve(index_t output_count, index_t pixel_size) {
    if (pixel_size < 8) return;
    offsets_.reserve(get_max_row_bytes(output_count, pixel_size) / 16);
    weights_.reserve(get_max_row_bytes(output_count, pixel_size) / 16);
  }

  template <class Lane>
  void build(const tap_table& taps, const Lane* weights, index_t source_columns,
             index_t pixel_size) {
    reserve(taps.size, pixel_size);
    chunk_bytes = pixel_size % simd::width == 0 ? simd::width : 16;
    pitch = std::min(chunk_bytes, pixel_size);
    chunks_per_pixel = pixel_size / pitch;
    index_t i = 0;
    const auto append = [&](index_t x, index_t offset) {
      offsets_[i] = {static_cast<std::uint32_t>(taps.first[x] * pixel_size + offset),
                     static_cast<std::uint32_t>(taps.second[x] * pixel_size + offset)};
      simd::store(&weights_[i++], xsimd::batch<Lane, simd::arch_128>(weights[x]));
    };
    for (index_t x = 0; x < taps.size; ++x) {
      for (index_t offset = 0; offset < pixel_size; offset += pitch) append(x, offset);
    }
    for (std::size_t k = 1; k < simd::blocks_per_vector; ++k) append(taps.size - 1, 0);
    readable_end = taps.size;
    while (pitch < 16 && readable_end > 0 && taps.second[readable_end - 1] + 1 == source_columns) {
      --readable_end;
    }
  }

  [[nodiscard]] const tap_offsets* get_offsets() const { return offsets_.data(); }
  [[nodiscard]] const simd::block_indices* get_weights() const { return weights_.data(); }

  index_t chunk_bytes = 0;
  index_t pitch = 0;  // the bytes of a chunk that belong to its pixel
  index_t chunks_per_pixel = 0;
  index_t readable_end = 0;  // of the columns whose chunks end within the source row

 private:
  buffer<tap_offsets> offsets_;
  buffer<simd::block_indices> weights_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
