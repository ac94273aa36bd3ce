// A copy that transposes a matrix, each side of which may be made of two axes.
#pragma once

#include <tensorops/kernels/copy/row_layout.hpp>
#include <tensorops/kernels/copy/transpose.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// A short axis, such as a pixel's channels, nested in a long axis.
struct nested_axes {
  copy_axis inner;
  copy_axis outer;
};

/// Which axes of a copy form a matrix.
struct matrix_axes {
  /// The maximum input stride of the outer row axis, in elements.
  static constexpr index_t max_row_step = 8;

  std::size_t column_axes;  // the first one or two
  std::size_t inner_rows;   // the same as `outer_rows` if there is only one
  std::size_t outer_rows;

  /// `axes` are in the output's order. There is a matrix if both sides are long and nearly dense,
  /// so that no permute kernel could be faster.
  static std::optional<matrix_axes> find(std::span<const copy_axis> axes, index_t size) {
    if (axes.size() < 2 || size > tile_width || axes[0].out_stride != size) return {};
    const auto is_long = [&](std::size_t i) {
      return axes[i].count >=
             std::max<index_t>(get_min_tile_side(size), simd::has_window_masks ? 9 : 4);
    };
    const auto get_stride = [&](std::size_t i) { return detail::magnitude(axes[i].in_stride); };
    const std::size_t columns = is_long(0) ? 1 : 2;
    if (columns == 1 && get_stride(0) == 0) return {};
    if (columns == 2 && !(is_long(1) && axes[1].out_stride == axes[0].count * size)) return {};

    // The non-column axis with the smallest input stride of at least `min_stride`, or 0.
    const auto find_densest_axis = [&](index_t min_stride) {
      std::size_t best = 0;
      for (std::size_t i = columns; i < axes.size(); ++i) {
        const bool is_candidate = get_stride(i) >= min_stride &&
                                  get_stride(i) <= max_row_step * size && get_stride(i) % size == 0;
        if (is_candidate && (best == 0 || get_stride(i) < get_stride(best))) best = i;
      }
      return best;
    };
    const std::size_t inner = find_densest_axis(size);
    if (inner == 0) return {};
    const std::size_t outer = is_long(inner) || get_stride(inner) > size
                                  ? inner
                                  : find_densest_axis(axes[inner].count * size);
    if (outer == 0 || !is_long(outer)) return {};
    // Non-dense rows take two passes. That pays only for lane-sized elements and large column
    // strides.
    if (get_stride(outer) > size &&
        !(is_lane_size(size) && get_stride(columns - 1) >= get_stride(outer))) {
      return {};
    }
    return matrix_axes{columns, inner, outer};
  }
};

class matrix_copy {
 public:
  /// For the axes that `matrix_axes` has found. The input strides of `rows` must be positive, and
  /// all elements between them must be readable.
  matrix_copy(index_t element_size, const nested_axes& columns, const nested_axes& rows)
      : size_(element_size),
        columns_(columns),
        rows_(rows),
        batch_(std::min(index_t{max_row_segments} / columns.inner.count, columns.outer.count)) {
    index_t* offset = offsets_.data();
    for_each_offset(std::array{columns.inner, copy_axis{batch_, columns.outer.in_stride, 0}},
                    [&](index_t in, index_t /*out*/) { *offset++ = in; });
  }

  TENSOROPS_NOINLINE void run(const std::byte* in, std::byte* out) const {
    for_each_block(columns_.outer.count, batch_, [&](index_t first, index_t count) {
      const std::byte* const from = in + first * columns_.outer.in_stride;
      std::byte* const to = out + first * columns_.outer.out_stride;
      count *= columns_.inner.count;
      if (rows_.outer.in_stride != size_) return transpose_and_scatter(from, count, to);
      transpose_columns(from, count, rows_.outer.count, to, rows_.outer.out_stride);
    });
  }

 private:
  // The last block starts early enough to fill a tile, and a whole vector if it can.
  void for_each_block(index_t total, index_t block_size, auto visit) const {
    const index_t last = total - std::max(get_min_tile_side(size_),
                                          std::min({simd::width / size_, total, block_size}));
    for (index_t next = 0; next < total; next += block_size) {
      const index_t first = std::min(next, last);
      visit(first, std::min(block_size, total - first));
    }
  }

  void transpose_columns(const std::byte* in, index_t columns, index_t rows, std::byte* out,
                         index_t out_stride) const {
    std::array<const std::byte*, max_row_segments> from;
    std::transform(offsets_.begin(), offsets_.begin() + columns, from.begin(),
                   [in](index_t offset) { return in + offset; });
    transpose(size_, {from.data(), detail::to_size(columns)}, rows, out, out_stride);
  }

  // Transposes the contiguous input range block by block, and copies the selected rows to `out`.
  void transpose_and_scatter(const std::byte* in, index_t columns, std::byte* out) const {
    constexpr index_t block_bytes =
        matrix_axes::max_row_step * index_t{max_row_segments} * tile_width;
    alignas(simd::width) std::array<std::byte, block_bytes> block;
    const copy_axis inner = rows_.inner;
    const copy_axis outer = rows_.outer;
    const index_t step = outer.in_stride / size_;
    const index_t row_bytes = columns * size_;
    const index_t steps = block_bytes / (step * row_bytes);
    for_each_block(outer.count, steps, [&](index_t first, index_t count) {
      transpose_columns(in + first * outer.in_stride, columns, (count - 1) * step + inner.count,
                        block.data(), row_bytes);
      for (index_t i = 0; i < inner.count; ++i) {
        copy_rows(block.data() + i * row_bytes,
                  out + (first * outer.out_stride + i * inner.out_stride), row_bytes,
                  {count, step * row_bytes, outer.out_stride});
      }
    });
  }

  index_t size_;
  nested_axes columns_;
  nested_axes rows_;
  index_t batch_;                                  // iterations of the outer column axis per block
  std::array<index_t, max_row_segments> offsets_;  // of a batch's columns
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
