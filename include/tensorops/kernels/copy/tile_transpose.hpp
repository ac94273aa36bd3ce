// Transposes elements of 1, 2, 4 or 8 bytes in square tiles, by rounds of zips.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/simd/blocks.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

inline constexpr index_t tile_width = 16;

/// Bytes also have 8x8 tiles, for matrices with a side below 16.
constexpr index_t get_min_tile_side(index_t element_size) {
  return is_lane_size(element_size) && element_size > 1 ? tile_width / element_size : 8;
}

/// Interleaves the lanes of all vectors. With `Half`, each holds data in its low half only.
template <bool Half = false, class T, class Arch, std::size_t Count>
void interleave(std::array<xsimd::batch<T, Arch>, Count>& v) {
  constexpr std::size_t rounds = std::countr_zero(Count);
  TENSOROPS_UNROLL
  for (std::size_t round = 0; round < rounds; ++round) {
    const auto previous = v;
    TENSOROPS_UNROLL
    for (std::size_t i = 0; i < Count / 2; ++i) {
      const auto zipped = simd::zip(previous[i], previous[i + Count / 2]);
      v[2 * i] = zipped[0];
      v[2 * i + 1] = zipped[1];
      if constexpr (Half) {
        const auto both = simd::as<std::uint64_t>(zipped[0]);
        v[2 * i + 1] = simd::as<T>(xsimd::zip_hi(both, both));
      }
    }
  }
}

/// Transposes one tile, from the addresses `column(i)` to the addresses `row(i)`. Each block of a
/// vector, as `simd::zip` divides it, holds a square from further columns.
template <class T, class Arch = simd::bytes::arch_type, bool Half = false>
struct tile_transposer {
  using vector = xsimd::batch<T, Arch>;
  static constexpr index_t block_bytes = std::min(simd::zip_width<T>, size_of<vector>);
  static constexpr index_t rows = block_bytes / size_of<T> / (Half ? 2 : 1);
  static constexpr index_t columns = rows * size_of<vector> / block_bytes;

  TENSOROPS_INLINE static void run(auto column, auto row) {
    std::array<vector, rows> v;
    simd::unrolled<rows>([&](std::size_t i) TENSOROPS_INLINE {
      v[i] = load([&](std::size_t k) { return column(static_cast<index_t>(k * v.size() + i)); });
    });
    interleave<Half>(v);
    simd::unrolled<rows>([&](std::size_t i) TENSOROPS_INLINE {
      std::byte* const line = row(static_cast<index_t>(i));
      if constexpr (Half) {
        const std::uint64_t bits = simd::as<std::uint64_t>(v[i]).get(0);
        std::memcpy(line, &bits, sizeof(bits));
      } else {
        simd::store(line, v[i]);
      }
    });
  }

 private:
  static vector load(auto from) {
    if constexpr (Half) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, from(0), sizeof(bits));
      return simd::as<T>(xsimd::batch<std::uint64_t, simd::arch_128>(bits));
    } else if constexpr (columns == rows) {
      return simd::opaque(simd::load<T, Arch>(from(0)));
    } else {
      return simd::as<T>(simd::load_blocks<block_bytes>(from));
    }
  }
};

/// Element c at `out(r)` is element r at `in(c)`. Both counts are rounded up to whole tiles, which
/// are at most a vector of T each way.
template <class T>
void transpose_padded(auto in, auto out, index_t rows, index_t columns) {
  using tile = tile_transposer<T>;
  for (index_t column = 0; column < columns; column += tile::columns) {
    for (index_t row = 0; row < rows; row += tile::rows) {
      tile::run(
          [&](index_t i) {
            return reinterpret_cast<const std::byte*>(in(column + i)) + row * size_of<T>;
          },
          [&](index_t i) {
            return reinterpret_cast<std::byte*>(out(row + i)) + column * size_of<T>;
          });
    }
  }
}

template <class T, class Arch = simd::arch_128, bool Half = false>
TENSOROPS_FLATTEN void transpose_tiles(std::span<const std::byte* const> columns, index_t rows,
                                       std::byte* out, index_t out_stride) {
  using tile = tile_transposer<T, Arch, Half>;
  constexpr std::size_t tile_columns = tile::columns;
  // A band of output rows stays in L1 until it is complete. The last tile on each axis overlaps.
  const index_t band = std::clamp<index_t>(4096 / detail::magnitude(out_stride) / tile::rows,
                                           64 / tile::block_bytes, 64) *
                       tile::rows;
  for (index_t first = 0; first < rows; first += band) {
    const index_t end = std::min(first + band, rows);
    for (std::size_t next = 0; next < columns.size(); next += tile_columns) {
      const std::size_t column = std::min(next, columns.size() - tile_columns);
      std::array<const std::byte*, tile_columns> from;
      TENSOROPS_UNROLL
      for (std::size_t i = 0; i < tile_columns; ++i) {
        from[i] = columns[column + i];
        detail::prevent_vectorization();
      }
      for (index_t row = first; row < end; row += tile::rows) {
        const index_t top = std::min(row, rows - tile::rows);
        tile::run([&](index_t i) { return from[detail::to_size(i)] + top * size_of<T>; },
                  [&](index_t i) { return out + column * sizeof(T) + (top + i) * out_stride; });
      }
    }
  }
}

template <class T>
void transpose_as(std::span<const std::byte* const> columns, index_t rows, std::byte* out,
                  index_t out_stride) {
  if (std::ssize(columns) >= simd::lanes<T> && rows * size_of<T> >= simd::zip_width<T>) {
    return transpose_tiles<T, simd::bytes::arch_type>(columns, rows, out, out_stride);
  }
  if constexpr (simd::width > tile_width) {
    // One padded tile takes fewer stores than several narrow ones. Each row overruns into the next.
    const index_t row_bytes = std::ssize(columns) * size_of<T>;
    if (out_stride == row_bytes && 2 * row_bytes > simd::width &&
        rows * size_of<T> > simd::zip_width<T>) {
      std::array<const std::byte*, simd::lanes<T>> padded;
      for (std::size_t i = 0; i < padded.size(); ++i) {
        padded[i] = columns[i < columns.size() ? i : 0];
        detail::prevent_vectorization();
      }
      const index_t last = rows - 1;
      transpose_tiles<T, simd::bytes::arch_type>(padded, last, out, out_stride);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        move_bytes<size_of<T>>(columns[i] + last * size_of<T>,
                               out + last * out_stride + i * sizeof(T));
      }
      return;
    }
  }
  transpose_tiles<T>(columns, rows, out, out_stride);
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
