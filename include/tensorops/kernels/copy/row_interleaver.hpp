// Assembles rows from segments, with a permute kernel, overlapping moves, a transpose or plain
// copies.
#pragma once

#include <tensorops/kernels/copy/move_kernel.hpp>
#include <tensorops/kernels/copy/permute_planner.hpp>
#include <tensorops/kernels/copy/transpose.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

class row_interleaver {
 public:
  /// Runs will have up to `rows` rows each. With 0 it only uses plain copies.
  TENSOROPS_NOINLINE void plan(const row_layout& layout, index_t rows) {
    planned_rows_ = rows;
    layout_ = layout;
    layout_.segments = {segments_.data(), layout.segments.size()};
    std::ranges::copy(layout.segments, segments_.begin());
    moves_ = {};
    uses_permute_ =
        rows > 0 && permute_.plan(layout_, rows, moves_.plan(layout_, estimate_baseline_cycles()));
  }

  [[nodiscard]] bool has_plan(const row_layout& layout, index_t rows) const {
    return rows == planned_rows_ && layout == layout_;
  }

  [[nodiscard]] bool uses_permute() const { return uses_permute_; }

  /// Writes `rows` rows at each position on `outer`. It may also read `spare_rows` further rows,
  /// and write any values to them.
  TENSOROPS_NOINLINE void run(const std::byte* const* sources, std::byte* out, index_t rows,
                              std::span<const copy_axis> outer = {}, index_t spare_rows = 0) const {
    const row_range interior = uses_permute_ ? permute_.get_writable_rows(rows, spare_rows)
                                             : moves_.get_writable_rows(rows, spare_rows);
    if (interior.end > 0) {
      uses_permute_ ? permute_.run(sources, out, interior, outer)
                    : moves_.run(layout_, sources, out, interior, outer);
    }
    for (const row_range remainder : {row_range{0, interior.begin}, {interior.end, rows}}) {
      const index_t row_count = remainder.end - remainder.begin;
      if (row_count <= 0) continue;
      !outer.empty() && 4 * row_count <= std::min(outer[0].count, block_positions)
          ? copy_across_positions(sources, out, remainder, outer)
          : copy_segments(sources, out, remainder, outer);
    }
  }

 private:
  // Segments write the same output cache lines. Blocks of this size keep those lines in L1.
  static constexpr index_t block_bytes = 4096;
  static constexpr index_t block_positions = 16;

  // Whether each segment is one element of a dense column.
  [[nodiscard]] bool uses_transpose(index_t rows) const {
    const index_t size = segments_[0].size;
    const index_t columns = std::ssize(layout_.segments);
    return (can_transpose(size, columns, rows) ||
            can_zip(size, columns, rows, layout_.out_stride)) &&
           std::ranges::all_of(layout_.segments, [size](const row_segment& segment) {
             return segment.size == size && segment.stride == size;
           });
  }

  // For one row of `copy_rows`, measured on Zen 3. Only the two ends of a long row are unaligned.
  static double estimate_copy_cycles(index_t size) {
    const bool is_one_move = size <= simd::width && std::has_single_bit(detail::to_size(size));
    const double per_move = size < 8 ? 1.25 : size % 4 == 0 ? 1.75 : 2.5;
    const index_t aligned_moves = size > 2 * simd::width ? (size - 1) / simd::width : 0;
    return (is_one_move ? 1 : 2) * per_move + static_cast<double>(aligned_moves) + 0.3;
  }

  [[nodiscard]] double estimate_baseline_cycles() const {
    const auto planes = static_cast<double>(layout_.planes.count);
    if (uses_transpose(simd::width)) {
      const index_t size = segments_[0].size;
      const index_t columns = std::ssize(layout_.segments);
      if (!is_lane_size(size)) return planes * static_cast<double>(columns);
      if (can_zip(size, columns, simd::width, layout_.out_stride)) {
        return planes * estimate_zip_cycles(size, columns);
      }
      constexpr double cycles_per_tile_row = simd::has_window_masks ? 2.5 : 1.5;
      return cycles_per_tile_row * planes *
             static_cast<double>(detail::ceil_div(columns * size, tile_width));
    }
    double cycles = 0;
    for (const row_segment& segment : layout_.segments) {
      cycles += estimate_copy_cycles(segment.size);
    }
    return planes * cycles;
  }

  TENSOROPS_NOINLINE void copy_segments(const std::byte* const* sources, std::byte* out,
                                        row_range rows, std::span<const copy_axis> outer) const {
    const index_t out_stride = layout_.out_stride;
    const copy_axis planes = layout_.planes;
    const bool as_tiles = uses_transpose(rows.end - rows.begin);
    const index_t max_stride =
        std::max(out_stride, planes.count > 1 ? detail::magnitude(segments_[0].stride) : 0);
    const bool one_block = as_tiles || std::ssize(layout_.segments) * planes.count == 1 ||
                           rows.end * max_stride <= block_bytes;
    const index_t block = one_block ? rows.end : std::max<index_t>(block_bytes / max_stride, 8);
    const auto copy_block = [&](index_t in_offset, std::byte* to, index_t row, index_t count) {
      std::array<const std::byte*, max_row_segments> columns;
      for (std::size_t i = 0; const row_segment& segment : layout_.segments) {
        const std::byte* const from =
            sources[segment.source] + (in_offset + segment.offset + row * segment.stride);
        columns[i++] = from;
        if (!as_tiles) {
          copy_rows(from, std::exchange(to, to + segment.size), segment.size,
                    {count, segment.stride, out_stride});
        }
      }
      if (as_tiles) {
        transpose(segments_[0].size, {columns.data(), layout_.segments.size()}, count, to,
                  out_stride);
      }
    };
    for_each_offset(outer, [&](index_t in_offset, index_t out_offset) {
      for (index_t row = rows.begin; row < rows.end; row += block) {
        for (index_t plane = 0; plane < planes.count; ++plane) {
          copy_block(in_offset + plane * planes.in_stride,
                     out + (out_offset + plane * planes.out_stride + row * out_stride), row,
                     std::min(block, rows.end - row));
        }
      }
    });
  }

  // For a few rows at each of many positions: the inner loop is over `outer[0]`.
  TENSOROPS_NOINLINE void copy_across_positions(const std::byte* const* sources, std::byte* out,
                                                row_range rows,
                                                std::span<const copy_axis> outer) const {
    const copy_axis positions = outer[0];
    const auto copy_row = [&](index_t in_offset, std::byte* to, index_t row, index_t count) {
      for (const row_segment& segment : layout_.segments) {
        copy_rows(sources[segment.source] + (in_offset + segment.offset + row * segment.stride),
                  std::exchange(to, to + segment.size), segment.size,
                  {count, positions.in_stride, positions.out_stride});
      }
    };
    for_each_offset(outer.subspan(1), [&](index_t in_offset, index_t out_offset) {
      for (index_t first = 0; first < positions.count; first += block_positions) {
        for (index_t plane = 0; plane < layout_.planes.count; ++plane) {
          std::byte* const to =
              out + (out_offset + first * positions.out_stride + plane * layout_.planes.out_stride);
          for (index_t row = rows.begin; row < rows.end; ++row) {
            copy_row(in_offset + first * positions.in_stride + plane * layout_.planes.in_stride,
                     to + row * layout_.out_stride, row,
                     std::min(block_positions, positions.count - first));
          }
        }
      }
    });
  }

  permute_planner permute_;
  move_kernel moves_;
  std::array<row_segment, max_row_segments> segments_;
  row_layout layout_;
  index_t planned_rows_ = -1;
  bool uses_permute_ = false;
};

/// Caches recent plans, so that the operators of an expression reuse theirs on each tile.
class interleaver_cache {
 public:
  /// For runs of up to `rows` rows each, and `total_rows` together. Valid until the next call.
  TENSOROPS_NOINLINE const row_interleaver& get_interleaver(const row_layout& layout, index_t rows,
                                                            index_t total_rows) {
    constexpr index_t min_moves_to_plan = 128;
    constexpr index_t max_planned_rows = 512;  // larger counts give the same plan
    const auto moves = std::ssize(layout.segments) * layout.planes.count;
    rows = total_rows * moves < min_moves_to_plan ? 0 : std::min(rows, max_planned_rows);
    for (const row_interleaver& interleaver : interleavers_) {
      if (interleaver.has_plan(layout, rows)) return interleaver;
    }
    // Only a permute kernel is expensive to plan, so evict other entries first.
    const auto cheap_entry =
        std::ranges::find(interleavers_, false, &row_interleaver::uses_permute);
    row_interleaver& replaced =
        cheap_entry != interleavers_.end() && plan_count_ >= interleavers_.size()
            ? *cheap_entry
            : interleavers_[plan_count_++ % interleavers_.size()];
    replaced.plan(layout, rows);
    return replaced;
  }

 private:
  std::array<row_interleaver, 3> interleavers_;
  std::size_t plan_count_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
