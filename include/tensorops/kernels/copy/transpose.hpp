// Selects the transpose kernel for an element size and a shape.
#pragma once

#include <tensorops/kernels/copy/pixel_transpose.hpp>
#include <tensorops/kernels/copy/tile_transpose.hpp>
#include <tensorops/kernels/copy/zip_columns.hpp>

#include <algorithm>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Whether there is a whole tile of elements of this size.
inline bool can_transpose(index_t element_size, index_t columns, index_t rows) {
  return element_size <= tile_width && std::min(columns, rows) >= get_min_tile_side(element_size);
}

/// Element k of output row r is element r of `columns[k]`. Needs `can_transpose` or `can_zip`.
TENSOROPS_NOINLINE inline void transpose(index_t element_size,
                                         std::span<const std::byte* const> columns, index_t rows,
                                         std::byte* out, index_t out_stride) {
  if (can_zip(element_size, std::ssize(columns), rows, out_stride)) {
    if constexpr (simd::has_shuffle) {
      if (element_size == 2) return zip_columns<std::uint16_t, 8>(columns, rows, out);
      if (columns.size() <= 8) return zip_columns<std::uint8_t, 8>(columns, rows, out);
      return zip_columns<std::uint8_t, 16>(columns, rows, out);
    } else if (element_size == 1) {
      if (columns.size() == 2) return zip_columns<std::uint8_t, 2>(columns, rows, out);
      return zip_columns<std::uint8_t, 4>(columns, rows, out);
    } else if (columns.size() == 2) {
      return zip_columns<std::uint32_t, 2>(columns, rows, out);
    }
  }
  if (element_size == 1 && std::min<index_t>(std::ssize(columns), rows) < tile_width) {
    return transpose_tiles<std::uint8_t, simd::arch_128, true>(columns, rows, out, out_stride);
  }
  switch (element_size) {
    case 1: return transpose_as<std::uint8_t>(columns, rows, out, out_stride);
    case 2: return transpose_as<std::uint16_t>(columns, rows, out, out_stride);
    case 4: return transpose_as<std::uint32_t>(columns, rows, out, out_stride);
    case 8: return transpose_as<std::uint64_t>(columns, rows, out, out_stride);
    default: break;
  }
  index_t first = 0;
  if constexpr (simd::has_shuffle) {
    if (element_size == 3) first = transpose_triples<3>(columns, rows, out, out_stride);
    if (element_size == 6) first = transpose_triples<6>(columns, rows, out, out_stride);
  }
  if (element_size < 4) {
    transpose_by_moves<4>(element_size, columns, first, rows, out, out_stride);
  } else if (element_size < 8) {
    transpose_by_moves<8>(element_size, columns, first, rows, out, out_stride);
  } else {
    transpose_by_moves<16>(element_size, columns, first, rows, out, out_stride);
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
