// The loops and loads that the samplers share. One channel has a pixel in each lane, and more have
// a pixel in each block. Both use the same arithmetic, so a result does not depend on which
// channels are requested.
#pragma once

#include <tensorops/kernels/warp/warp_tile.hpp>

#include <array>
#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Calls `sample(taps, upper_row, lower_row, out)` for each vector of pixels.
TENSOROPS_INLINE inline void for_each_sample(const warp_window& window, const warp_batch& given,
                                             index_t pixel_size, const auto& sample) {
  const warp_batch batch = given;
  const std::byte* const upper = window.data;
  const std::byte* const lower = window.data + window.row_stride;
  const warp_taps* taps = batch.taps;
  // Processors do not predict this traversal, so each vector prefetches for the next tile.
  const std::byte* const next_tile =
      lower + (taps[batch.vectors_per_row - 1].offsets.back() - taps->offsets[0]);
  for (index_t row = 0; row < batch.row_count; ++row) {
    std::byte* out = batch.out + row * batch.out_stride;
    for (const warp_taps* const end = taps + batch.vectors_per_row; taps != end; ++taps) {
      simd::prefetch(next_tile + taps->offsets[0]);
      if (pixel_size > 1) simd::prefetch(next_tile + taps->offsets[warp_taps::size / 2]);
      simd::prefetch(out + max_warp_columns * pixel_size);
      if (pixel_size * warp_taps::size > 64) {
        simd::prefetch(out + max_warp_columns * pixel_size + 64);
      }
      sample(*taps, upper, lower, out);
      out += warp_taps::size * pixel_size;
    }
  }
}

/// For each output row, `make_blender(y_fraction)(upper, lower)` turns `Step` bytes of two source
/// rows into a vector of a blended row, and `sample(taps, blended_row, out)` makes a vector of
/// pixels.
template <index_t Step>
TENSOROPS_INLINE inline void for_each_separable_sample(const warp_window& given_window,
                                                       const separable_batch& given,
                                                       const auto& make_blender,
                                                       const auto& sample) {
  const warp_window window = given_window;
  const separable_batch batch = given;
  const index_t row_bytes = window.column_count * window.pixel_size;
  constexpr std::size_t capacity = max_blended_row_bytes / simd::width + 2;
  std::array<std::array<simd::bytes, capacity>, 2> blended;
  const auto locate_row = [&](index_t row) {
    const auto i = detail::to_size(row);
    return window.data + batch.rows[i / warp_taps::size].offsets[i % warp_taps::size];
  };
  constexpr index_t lookahead = 4;
  // Rows are blended one ahead, because a load that spans two recent stores would stall.
  for (index_t row = 0; row <= batch.row_count; ++row) {
    if (row < batch.row_count) {
      const warp_taps& taps = batch.rows[row / warp_taps::size];
      const std::size_t lane = detail::to_size(row % warp_taps::size);
      const auto blend = make_blender(taps.y_fractions.get(lane));
      const std::byte* const upper = locate_row(row);
      const std::byte* const lower = upper + window.row_stride;
      // The last rows prefetch the first ones of the next tile.
      const bool wraps = row + lookahead >= batch.row_count;
      const index_t later = row + lookahead - (wraps ? batch.row_count : 0);
      const std::byte* const upcoming =
          locate_row(std::min(later, batch.row_count - 1)) + (wraps ? row_bytes : 0);
      for (index_t i = 0; i < row_bytes + 63; i += 64) {
        simd::prefetch(upcoming + i);
        simd::prefetch(upcoming + window.row_stride + i);
      }
      simd::bytes* values = blended[detail::to_size(row & 1)].data();
      TENSOROPS_UNROLL_BY(2)
      for (index_t i = 0; i < row_bytes; i += Step) {
        *values++ = simd::as<std::uint8_t>(blend(upper + i, lower + i));
      }
      *values = simd::bytes(std::uint8_t{0});
    }
    if (row == 0) continue;
    const auto* const values =
        reinterpret_cast<const std::byte*>(blended[detail::to_size(~row & 1)].data());
    std::byte* out = batch.out + (row - 1) * batch.out_stride;
    for (index_t i = 0; i < batch.vectors_per_row;
         ++i, out += warp_taps::size * window.pixel_size) {
      simd::prefetch(out + lookahead * batch.out_stride);
      sample(batch.columns[i], values, out);
    }
  }
}

/// 4 bytes for each pixel.
TENSOROPS_INLINE inline simd::ints gather_dwords(const std::byte* row, const warp_taps& taps) {
  return simd::gather<std::int32_t>([&](std::size_t k)
                                        TENSOROPS_INLINE { return row + taps.offsets[k]; });
}

/// 8 bytes for pixels `2 * half` and `2 * half + 1` of the four of each block.
TENSOROPS_INLINE inline simd::bytes gather_half(const std::byte* row, const warp_taps& taps,
                                                std::size_t half) {
  return simd::as<std::uint8_t>(simd::gather<std::uint64_t>([&](std::size_t k) TENSOROPS_INLINE {
    return row + taps.offsets[k / 2 * 4 + 2 * half + k % 2];
  }));
}

/// 16 bytes for pixel `lane` of the four of each block.
TENSOROPS_INLINE inline simd::bytes gather_blocks(const std::byte* row, const warp_taps& taps,
                                                  std::size_t lane) {
  return simd::load_blocks<16>([&](std::size_t k)
                                   TENSOROPS_INLINE { return row + taps.offsets[4 * k + lane]; });
}

template <int Lane>
using block_lane = std::integral_constant<int, Lane>;

/// The results of `compute(block_lane<k>)` for the four lanes of a block.
TENSOROPS_INLINE inline auto map_block_lanes(const auto& compute) {
  return std::array{compute(block_lane<0>{}), compute(block_lane<1>{}), compute(block_lane<2>{}),
                    compute(block_lane<3>{})};
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
