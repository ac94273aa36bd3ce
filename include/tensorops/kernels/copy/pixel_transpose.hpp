// Transposes elements that are not the size of a lane. Those of 3 and 6 bytes are widened to lanes,
// and others are moved singly.
#pragma once

#include <tensorops/kernels/copy/tile_transpose.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// For elements of more than `MoveBytes / 2` bytes. A full move overruns into the next element in
/// both layouts, so the last row, and the last column of a tile, are moved exactly.
template <index_t MoveBytes>
void transpose_by_moves(index_t size, std::span<const std::byte* const> columns, index_t first_row,
                        index_t rows, std::byte* out, index_t out_stride) {
  constexpr index_t tile_columns = get_min_tile_side(MoveBytes - 1);
  constexpr index_t band = 16;
  const auto move_exactly = [tail_offset = size - MoveBytes / 2](const std::byte* from,
                                                                 std::byte* to) {
    move_bytes<MoveBytes / 2>(from, to);
    move_bytes<MoveBytes / 2>(from + tail_offset, to + tail_offset);
  };
  const index_t last = rows - 1;
  for (index_t first = first_row; first < last; first += band) {
    for (index_t next = 0; next < std::ssize(columns); next += tile_columns) {
      const index_t column = std::min(next, std::ssize(columns) - tile_columns);
      std::array<const std::byte*, tile_columns> from;
      simd::unrolled<tile_columns>([&](std::size_t k) TENSOROPS_INLINE {
        from[k] = columns[detail::to_size(column) + k];
        simd::prefetch(from[k] + first * size + 192);
      });
      for (index_t row = first; row < std::min(first + band, last); ++row) {
        std::byte* to = out + row * out_stride + column * size;
        simd::prefetch(to + band * out_stride);
        simd::unrolled<tile_columns - 1>([&](std::size_t k) TENSOROPS_INLINE {
          move_bytes<MoveBytes>(from[k] + row * size, std::exchange(to, to + size));
        });
        move_exactly(from.back() + row * size, to);
      }
    }
  }
  std::byte* to = out + last * out_stride;
  for (const std::byte* const column : columns) {
    move_exactly(column + last * size, std::exchange(to, to + size));
  }
}

/// Transposes a tile of elements of 3 or 6 bytes. Each block of a vector holds a square. It reads
/// `overrun` further rows, and unless `is_last` it writes 4 bytes after each row.
template <index_t Size>
struct triple_transposer {
  static constexpr int rows = 12 / Size;
  static constexpr index_t columns = rows * index_t{simd::blocks_per_vector};
  static constexpr index_t overrun = detail::ceil_div(tile_width - 12, Size);

  TENSOROPS_INLINE static void run(auto column, auto row, bool is_last) {
    std::array<simd::floats, rows> v;
    simd::unrolled<rows>([&](std::size_t i) TENSOROPS_INLINE {
      v[i] = simd::as<float>(simd::shuffle_blocks<get_widening_index>(
          simd::load_blocks<tile_width>([&](std::size_t k) { return column(k * rows + i); })));
    });
    simd::unrolled<rows / 2>([&](std::size_t /*round*/) TENSOROPS_INLINE {
      const auto previous = v;
      simd::unrolled<rows / 2>([&](std::size_t i) TENSOROPS_INLINE {
        const auto [even, odd] = simd::unzip_blocks(previous[2 * i], previous[2 * i + 1]);
        v[i] = even;
        v[i + rows / 2] = odd;
      });
    });
    simd::unrolled<rows>([&](std::size_t i) TENSOROPS_INLINE {
      std::byte* const line = row(static_cast<index_t>(i));
      const auto store = [&](std::size_t k, simd::block part) TENSOROPS_INLINE {
        if (!is_last || k + 1 < simd::blocks_per_vector) return simd::store(line + 12 * k, part);
        std::array<std::byte, tile_width> staged;
        simd::store(staged.data(), part);
        std::memcpy(line + 12 * k, staged.data(), 12);
      };
      simd::for_each_block(simd::shuffle_blocks<get_narrowing_index>(simd::as<std::uint8_t>(v[i])),
                           store);
    });
  }

 private:
  // A 4-byte lane holds 3 bytes. Lane k belongs to element k % rows.
  static constexpr int get_widening_index(int i) {
    return i / 4 % rows * int{Size} + i / 4 / rows * 3 + i % 4;
  }
  static constexpr int get_narrowing_index(int i) { return i < 12 ? i / 3 * 4 + i % 3 : 0; }
};

/// Writes as many of the first rows as tiles can, and returns their number.
template <index_t Size>
TENSOROPS_FLATTEN index_t transpose_triples(std::span<const std::byte* const> columns, index_t rows,
                                            std::byte* out, index_t out_stride) {
  using tile = triple_transposer<Size>;
  constexpr index_t band = 128;
  const index_t last_column = std::ssize(columns) - tile::columns;
  const index_t tiled_rows = (rows - tile::overrun) / tile::rows * tile::rows;
  if (last_column < 0) return 0;
  for (index_t first = 0; first < tiled_rows; first += band) {
    const index_t end = std::min(first + band, tiled_rows);
    for (index_t next = 0; next < std::ssize(columns); next += tile::columns) {
      const index_t column = std::min(next, last_column);
      const bool is_last = column + tile::overrun > last_column;
      std::array<const std::byte*, tile::columns> from;
      simd::unrolled<tile::columns>([&](std::size_t k) TENSOROPS_INLINE {
        from[k] = columns[detail::to_size(column) + k];
        detail::prevent_vectorization();
      });
      for (index_t row = first; row < end; row += tile::rows) {
        tile::run([&](std::size_t k) { return from[k] + row * Size; },
                  [&](index_t i) { return out + (row + i) * out_stride + column * Size; }, is_last);
      }
    }
  }
  return tiled_rows;
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
