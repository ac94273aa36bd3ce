// Copies elements of any size between two strided layouts.
#pragma once

#include <tensorops/kernels/copy/fill_kernel.hpp>
#include <tensorops/kernels/copy/line_staging.hpp>
#include <tensorops/kernels/copy/matrix_copy.hpp>
#include <tensorops/kernels/copy/row_interleaver.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Add the axes in any order, and then run it once. The two sides must not overlap.
class strided_copy {
 public:
  /// Along an axis that spans fewer than `gap_free_bytes` bytes, those between elements may be read
  /// too.
  strided_copy(const std::byte* in, std::byte* out, index_t element_size,
               index_t gap_free_bytes = 0)
      : in_(in), out_(out), run_bytes_(element_size), gap_free_bytes_(gap_free_bytes) {}

  /// `axis.count` is at least 1.
  void add(copy_axis axis) {
    if (axis.count == 1) return;
    if (axis.out_stride < 0) axis = reverse_axis(axis);
    std::size_t i = rank_++;
    TENSOROPS_UNROLL_BY(1)
    for (; i > 0 && axes_[i - 1].out_stride > axis.out_stride; --i) axes_[i] = axes_[i - 1];
    axes_[i] = axis;
  }

  TENSOROPS_NOINLINE void run(interleaver_cache& interleavers, bool exceeds_cache = false) {
    coalesce_axes();
    if (exceeds_cache && run_bytes_ >= min_streamed_bytes) {
      for_each_offset({axes_.data(), rank_},
                      [&](index_t i, index_t o) { stream_bytes(in_ + i, out_ + o, run_bytes_); });
    } else if (rank_ < 2 || !(try_transpose() || try_stage_lines(interleavers))) {
      run_directly(interleavers);
    }
  }

 private:
  // Longer than any tile, which is read again at once and so must stay in the cache.
  static constexpr index_t min_streamed_bytes = 400 * index_t{1024};
  static constexpr index_t max_short_rows = 16;
  static constexpr index_t max_short_extent = 4;
  static constexpr index_t max_short_row_bytes = 64;

  // Negates the strides of `axis`, and moves both addresses to its last element.
  copy_axis reverse_axis(copy_axis axis) {
    in_ += (axis.count - 1) * axis.in_stride;
    out_ += (axis.count - 1) * axis.out_stride;
    return {axis.count, -axis.in_stride, -axis.out_stride};
  }

  // Afterwards `run_bytes_` is the longest range that is contiguous in both layouts.
  TENSOROPS_NOINLINE void coalesce_axes() {
    copy_axis bytes{run_bytes_, 1, 1};
    std::size_t i = 0;
    TENSOROPS_UNROLL_BY(1)
    while (i < rank_ && try_coalesce(bytes, axes_[i], 2)) ++i;
    std::size_t rank = 0;
    TENSOROPS_UNROLL_BY(1)
    for (; i < rank_; ++i) {
      if (rank == 0 || !try_coalesce(axes_[rank - 1], axes_[i], 2)) axes_[rank++] = axes_[i];
    }
    run_bytes_ = bytes.count;
    rank_ = rank;
  }

  // Uses no block on the stack.
  TENSOROPS_NOINLINE void run_directly(interleaver_cache& interleavers) {
    if (rank_ == 0) {
      copy_bytes(in_, out_, run_bytes_);
    } else if (rank_ == 1 && axes_[0].count <= max_short_rows) {
      copy_rows(in_, out_, run_bytes_, axes_[0]);
    } else if (is_fill()) {
      fill_lines();
    } else {
      interleave_rows(interleavers);
    }
  }

  bool try_stage_lines(interleaver_cache& interleavers) const {
    line_staging staging;
    constexpr index_t min_unstaged_run_bytes = 16;  // one copy then moves whole blocks
    if (run_bytes_ >= min_unstaged_run_bytes ||
        !staging.plan({axes_.data(), rank_}, run_bytes_, max_short_row_bytes)) {
      return false;
    }
    stage_lines(staging, interleavers);
    return true;
  }

  TENSOROPS_NOINLINE void stage_lines(const line_staging& staging,
                                      interleaver_cache& interleavers) const {
    using enum line_staging::role;
    alignas(simd::width) std::array<std::byte, line_staging::block_bytes> block;
    std::array<copy_axis, max_loop_depth> outer_axes;
    std::size_t outer_rank = 0;
    TENSOROPS_UNROLL_BY(1)
    for (std::size_t k = 0; k < rank_; ++k) {
      if (staging.get_role(k) == outer) outer_axes[outer_rank++] = axes_[k];
    }
    const copy_axis line_axis = axes_[staging.get_line_axis()];
    for_each_offset({outer_axes.data(), outer_rank}, [&](index_t i, index_t o) {
      for (index_t line = 0; line < line_axis.count; line += staging.get_block_lines()) {
        const index_t line_count = std::min(staging.get_block_lines(), line_axis.count - line);
        strided_copy load(in_ + (i + line * line_axis.in_stride), block.data(), run_bytes_,
                          gap_free_bytes_);
        strided_copy store(block.data(), out_ + (o + line * line_axis.out_stride), run_bytes_);
        TENSOROPS_UNROLL_BY(1)
        for (std::size_t k = 0; k < rank_; ++k) {
          if (staging.get_role(k) == outer) continue;
          const index_t count = staging.get_role(k) == lines ? line_count : axes_[k].count;
          const index_t stride = staging.get_stride(k, line_count);
          if (stride != 0) load.add({count, axes_[k].in_stride, stride});
          store.add({count, stride, axes_[k].out_stride});
        }
        for (strided_copy* const pass : {&load, &store}) {
          pass->coalesce_axes();
          pass->run_directly(interleavers);
        }
      }
    });
  }

  // The size of the line that the first two axes write, if the third repeats it, and otherwise 0.
  [[nodiscard]] index_t get_repeated_line_bytes() const {
    const bool is_repeated =
        rank_ > 2 && axes_[2].in_stride == 0 && axes_[1].out_stride == axes_[0].count * run_bytes_;
    return is_repeated ? axes_[1].count * axes_[1].out_stride : 0;
  }

  // A few copies of a run that has no pattern are faster as the segments of a row.
  [[nodiscard]] bool is_fill() const {
    return axes_[0].in_stride == 0 && axes_[0].out_stride == run_bytes_ &&
           axes_[0].count * run_bytes_ > simd::width &&
           (fill_kernel::has_pattern(run_bytes_) || run_bytes_ > 2 * simd::width ||
            std::cmp_greater(axes_[0].count, move_kernel::max_unrolled_moves));
  }

  TENSOROPS_NOINLINE void fill_lines() const {
    const fill_kernel fill(run_bytes_, axes_[0].count);
    const copy_axis runs = rank_ > 1 ? axes_[1] : copy_axis{1, 0, 0};
    const std::size_t first_outer = std::min<std::size_t>(rank_, 2);
    const std::span outer(axes_.data() + first_outer, rank_ - first_outer);
    const index_t line_bytes = get_repeated_line_bytes();
    if (line_bytes == 0) {
      for_each_offset(outer, [&](index_t i, index_t o) { fill.run(in_ + i, out_ + o, runs); });
      return;
    }
    write_and_repeat(line_bytes, outer,
                     [&](const std::byte* in, std::byte* out, copy_axis lines, bool /*is_last*/) {
                       for (index_t i = 0; i < lines.count; ++i) {
                         fill.run(in + i * lines.in_stride, out + i * lines.out_stride, runs);
                       }
                     });
  }

  // Whether every byte between the source's rows may be read.
  [[nodiscard]] bool is_gap_free(copy_axis rows) const {
    const index_t stride = detail::magnitude(rows.in_stride);
    if ((rows.count - 1) * stride < gap_free_bytes_) return true;
    const auto get_axis = [this](std::size_t i) {
      return strided_axis{axes_[i].count, axes_[i].in_stride};
    };
    return get_gap_free_bytes(rank_, get_axis, run_bytes_, stride) >= stride;
  }

  copy_axis remove_axis(std::size_t i) {
    const copy_axis axis = axes_[i];
    for (--rank_; i < rank_; ++i) axes_[i] = axes_[i + 1];
    return axis;
  }

  // Removes an outer axis that reads between the rows, as the channels do in HWC to CHW.
  copy_axis remove_plane_axis(std::size_t first_outer, copy_axis rows) {
    TENSOROPS_UNROLL_BY(1)
    for (std::size_t i = first_outer; i < rank_; ++i) {
      const copy_axis axis = axes_[i];
      if (axis.in_stride == 0 ||
          detail::magnitude(axis.in_stride) * axis.count > detail::magnitude(rows.in_stride)) {
        continue;
      }
      return remove_axis(i);
    }
    return {1, 0, 0};
  }

  // With 16-byte windows, a line of doubled words is faster stored twice than copied.
  [[nodiscard]] bool permutes_repeats(copy_axis rows, index_t repeats) const {
    return simd::has_shuffle && simd::window_width == 16 && (run_bytes_ == 4 || run_bytes_ == 8) &&
           rows.in_stride == run_bytes_ && rows.out_stride == 2 * run_bytes_ && repeats == 2;
  }

  bool try_transpose() {
    const std::optional<matrix_axes> found = matrix_axes::find({axes_.data(), rank_}, run_bytes_);
    if (!found || !is_gap_free(axes_[found->outer_rows])) return false;
    const auto [column_axes, inner_rows, outer_rows] = *found;
    const auto make_ascending = [this](copy_axis axis) {
      return axis.in_stride < 0 ? reverse_axis(axis) : axis;
    };
    constexpr copy_axis unit_axis{1, 0, 0};
    const bool is_nested = inner_rows != outer_rows;
    const matrix_copy matrix(run_bytes_,
                             {column_axes == 2 ? axes_[0] : unit_axis, axes_[column_axes - 1]},
                             {is_nested ? make_ascending(axes_[inner_rows]) : unit_axis,
                              make_ascending(axes_[outer_rows])});
    remove_axis(std::max(inner_rows, outer_rows));
    if (is_nested) remove_axis(std::min(inner_rows, outer_rows));
    for_each_offset({axes_.data() + column_axes, rank_ - column_axes},
                    [&](index_t i, index_t o) { matrix.run(in_ + i, out_ + o); });
    return true;
  }

  // Whether `axes_[index]` should multiply the `segment_count` segments of a row.
  [[nodiscard]] bool joins_row(std::size_t index, std::size_t segment_count) const {
    const copy_axis axis = axes_[index];
    const index_t row_bytes = axis.count * axis.out_stride;
    if (row_bytes <= simd::window_width / 2 ||
        (axis.count <= max_short_extent && segment_count <= 8)) {
      return true;
    }
    bool has_longer_axis = axis.in_stride == 0;
    for (std::size_t i = index + 1; i < rank_; ++i) has_longer_axis |= axes_[i].count >= axis.count;
    if (!has_longer_axis) return false;
    // If a window covers several steps of the axis, it can count the rows instead.
    const index_t stride = detail::magnitude(axis.in_stride);
    const bool is_dense = stride <= std::max(run_bytes_, simd::window_width / 2);
    const index_t max_count = is_dense ? index_t{move_kernel::max_unrolled_moves} : 32;
    if (segment_count == 1 && axis.count <= max_count) return true;
    return row_bytes <= max_short_row_bytes &&
           (!is_dense || axis.count * stride <= max_short_row_bytes);
  }

  // Short inner axes become the segments of a row, and the axis after them counts the rows.
  TENSOROPS_NOINLINE void interleave_rows(interleaver_cache& interleavers) {
    std::array<row_segment, max_row_segments> segments;
    segments[0] = {0, 0, 0, run_bytes_};
    std::size_t count = 1;
    std::size_t next = 0;
    for (index_t row_size = run_bytes_; next + 1 < rank_; row_size *= axes_[next++].count) {
      const copy_axis axis = axes_[next];
      if (axis.out_stride != row_size || !joins_row(next, count)) break;
      const std::size_t inner = count;
      for (index_t step = 1; step < axis.count; ++step) {
        for (std::size_t i = 0; i < inner; ++i) {
          segments[count++] = {0, segments[i].offset + step * axis.in_stride, 0, run_bytes_};
        }
      }
    }
    // If the row axis is short and the next axis is long, interchange the two loops.
    const bool interchanges = next + 1 < rank_ && axes_[next].count <= max_short_extent &&
                              axes_[next + 1].count > max_short_rows;
    const copy_axis interchanged = interchanges ? axes_[next++] : copy_axis{};
    const copy_axis rows = axes_[next++];
    for (std::size_t i = 0; i < count; ++i) segments[i].stride = rows.in_stride;
    row_layout layout{{segments.data(), count}, rows.out_stride, is_gap_free(rows)};
    layout.planes = interchanges ? interchanged : remove_plane_axis(next, rows);
    const index_t row_bytes = rows.count * rows.out_stride;
    bool repeats_lines = rows.out_stride == static_cast<index_t>(count) * run_bytes_ &&
                         layout.planes.count == 1 && row_bytes >= 4 * simd::width && next < rank_ &&
                         axes_[next].in_stride == 0;
    if (repeats_lines && permutes_repeats(rows, axes_[next].count)) {
      layout.planes = axes_[next++];
      repeats_lines = false;
    }

    const std::span outer(axes_.data() + next, rank_ - next);
    index_t total_rows = rows.count;
    for (const copy_axis& axis : outer) total_rows *= axis.count;
    const row_interleaver& interleaver =
        interleavers.get_interleaver(layout, rows.count, total_rows);
    if (!repeats_lines) return interleaver.run(&in_, out_, rows.count, outer);
    // A line may overrun into its first copy, and read the start of the next source line.
    const bool is_continued = outer.size() > 1 && outer[0].out_stride == row_bytes &&
                              rows.in_stride == run_bytes_ &&
                              outer[1].in_stride == rows.count * run_bytes_;
    write_and_repeat(row_bytes, outer,
                     [&](const std::byte* in, std::byte* out, copy_axis lines, bool is_last) {
                       interleaver.run(&in, out, rows.count, {&lines, 1},
                                       is_continued && !is_last ? rows.count : 0);
                     });
  }

  // `outer[0]` repeats a line. `write_lines(in, out, lines, is_last)` builds a block of them once,
  // and they are copied while they are still in L1. The last line on `outer[1]` is its own block.
  void write_and_repeat(index_t line_bytes, std::span<const copy_axis> outer,
                        auto write_lines) const {
    const copy_axis repeats = outer[0];
    const copy_axis lines = outer.size() > 1 ? outer[1] : copy_axis{1, 0, 0};
    const index_t block_lines = detail::ceil_div(4096, line_bytes);
    const auto write_plane = [&](index_t i, index_t o) {
      for (index_t line = 0; line < lines.count;) {
        const index_t following = lines.count - 1 - line;
        const index_t count = std::max<index_t>(std::min(block_lines, following), 1);
        std::byte* const out = out_ + (o + line * lines.out_stride);
        write_lines(in_ + (i + line * lines.in_stride), out,
                    copy_axis{count, lines.in_stride, lines.out_stride}, following == 0);
        for (index_t k = 1; k < repeats.count; ++k) {
          copy_rows(out, out + k * repeats.out_stride, line_bytes,
                    {count, lines.out_stride, lines.out_stride});
        }
        line += count;
      }
    };
    for_each_offset(outer.subspan(std::min<std::size_t>(outer.size(), 2)), write_plane);
  }

  const std::byte* in_;
  std::byte* out_;
  index_t run_bytes_;
  index_t gap_free_bytes_;
  std::array<copy_axis, max_loop_depth> axes_;  // innermost first
  std::size_t rank_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
