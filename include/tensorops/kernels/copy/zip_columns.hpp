// Interleaves a few columns into dense rows of at most 16 bytes, by rounds of zips.
#pragma once

#include <tensorops/kernels/copy/tile_transpose.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Whether `zip_columns` fills these rows. For up to 4 columns a permute kernel is faster, if there
/// are run-time shuffles.
inline bool can_zip(index_t element_size, index_t columns, index_t rows, index_t out_stride) {
  const bool has_loop = simd::has_shuffle ? element_size <= 2 && columns > 4
                                          : (element_size == 1 || element_size == 4) &&
                                                (columns == 2 || columns == 4);
  return has_loop && out_stride == columns * element_size && out_stride <= tile_width &&
         rows * element_size >= simd::width;
}

/// Per row: two zips in a cycle, and a cycle for each block that is stored.
inline double estimate_zip_cycles(index_t element_size, index_t columns) {
  const std::size_t count = std::bit_ceil(detail::to_size(columns));
  const double per_vector = 0.5 * std::countr_zero(count) + double{simd::blocks_per_vector};
  return per_vector * static_cast<double>(count * detail::to_size(element_size)) / simd::width;
}

/// For dense output rows of at most a block, from more than `Count / 2` columns. Each block of a
/// vector holds further rows. Missing columns are padded, and the stores overlap to drop them.
template <class T, std::size_t Count>
TENSOROPS_FLATTEN void zip_columns(std::span<const std::byte* const> columns, index_t rows,
                                   std::byte* out) {
  constexpr index_t padded_bytes = index_t{Count} * size_of<T>;
  constexpr bool compacts = simd::has_shuffle && padded_bytes < tile_width;
  const index_t row_bytes = std::ssize(columns) * size_of<T>;
  const index_t block_bytes = tile_width / padded_bytes * row_bytes;
  simd::bytes indices = simd::load<std::uint8_t>(simd::identity_table.data());
  if constexpr (compacts) {
    static_assert(2 * padded_bytes == tile_width);
    const simd::bytes padding(static_cast<std::uint8_t>(padded_bytes - row_bytes));
    const auto is_first_row = (indices & 15) < simd::bytes(static_cast<std::uint8_t>(row_bytes));
    indices = xsimd::select(is_first_row, indices, indices + padding) &
              static_cast<std::uint8_t>(simd::window_width - 1);
  }
  std::array<const std::byte*, Count> from;
  for (std::size_t i = 0; i < Count; ++i) from[i] = columns[i < columns.size() ? i : 0];
  const std::byte* const end = out + rows * row_bytes;
  for (index_t next = 0; next < rows; next += simd::lanes<T>) {
    const index_t row = std::min(next, rows - simd::lanes<T>);
    std::array<simd::vec<T>, Count> v;
    simd::unrolled<Count>(
        [&](std::size_t i) TENSOROPS_INLINE { v[i] = simd::load<T>(from[i] + row * size_of<T>); });
    interleave(v);
    if constexpr (compacts) {
      simd::unrolled<Count>([&](std::size_t i) TENSOROPS_INLINE {
        v[i] = simd::as<T>(simd::shuffle(simd::as<std::uint8_t>(v[i]), indices));
      });
    }
    std::array<simd::block, Count * simd::blocks_per_vector> blocks;
    simd::unrolled<Count>([&](std::size_t i) TENSOROPS_INLINE {
      simd::for_each_block(simd::as<std::uint8_t>(v[i]),
                           [&](std::size_t k, simd::block part) { blocks[k * Count + i] = part; });
    });
    std::byte* to = out + row * row_bytes;
    TENSOROPS_UNROLL_BY(64)
    for (std::size_t i = 0; i + 1 < blocks.size(); ++i) {
      simd::store(std::exchange(to, to + block_bytes), blocks[i]);
    }
    if (end - to >= tile_width) {
      simd::store(to, blocks.back());
    } else {
      std::array<std::byte, tile_width> staged;
      simd::store(staged.data(), blocks.back());
      move_bytes<8>(staged.data(), to);
      move_bytes<8>(staged.data() + block_bytes - 8, to + block_bytes - 8);
    }
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
