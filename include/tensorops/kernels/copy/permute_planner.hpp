// Chooses the rows per step, the window offsets and the shuffle indices of a `permute_kernel`.
#pragma once

#include <tensorops/kernels/copy/permute_kernel.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

class permute_planner : public permute_kernel {
 public:
  /// Plans steps of at most `rows` rows. False unless a row then takes fewer cycles than
  /// `baseline_cycles`.
  TENSOROPS_NOINLINE bool plan(const row_layout& layout, index_t rows, double baseline_cycles) {
    index_t row_size = 0;
    index_t max_stride = 1;
    for (const row_segment& segment : layout.segments) {
      row_size += segment.size;
      max_stride = std::max(max_stride, detail::magnitude(segment.stride));
    }
    const bool whole_windows_are_safe = layout.gaps_readable && row_size == layout.out_stride;
    // A step then has one row, which only pays if it replaces many moves.
    const bool is_sparse = max_stride > 2 * simd::width && layout.segments.size() < 16;
    if (!simd::has_shuffle || is_sparse || layout.out_stride > width * max_outputs ||
        !(simd::has_window_masks || whole_windows_are_safe)) {
      return false;
    }
    out_stride_ = layout.out_stride;
    // Candidates: rows that end on a window's or a vector's boundary, that fill a window, and that
    // fill a vector.
    const auto get_aligned_rows = [this](index_t boundary) {
      return boundary >> std::countr_zero(detail::to_size(out_stride_ | boundary));
    };
    const index_t window_rows = get_aligned_rows(width);
    const index_t vector_rows = get_aligned_rows(simd::width);
    // Plain copies write the rows that steps cannot, at a start-up cost of about 6 rows.
    const auto get_copy_cycles = [baseline_cycles](index_t row_count) {
      return row_count > 0 ? baseline_cycles * static_cast<double>(row_count + 6) : 0;
    };
    double min_cycles = get_copy_cycles(rows);
    index_t best_step_rows = 0;
    for (const index_t candidate :
         {window_rows, vector_rows == window_rows ? 0 : vector_rows,
          std::max<index_t>(width / max_stride, 1), simd::width / out_stride_}) {
      if (candidate < 1 || !try_layout(layout, row_size, std::min(candidate, rows))) continue;
      const double cycles =
          estimate_step_cycles() * static_cast<double>(detail::ceil_div(rows, step_rows_)) +
          get_copy_cycles(margin_.before + margin_.after + 1 - step_rows_);
      if (cycles < min_cycles) {
        min_cycles = cycles;
        best_step_rows = step_rows_;
      }
    }
    if (best_step_rows == 0) return false;
    try_layout(layout, row_size, best_step_rows);
    fill_indices(layout);
    return true;
  }

 private:
  // Measured on Zen 5: a load that crosses a cache line takes a cycle, a permutation a half, and a
  // store about three if it is non-sequential, or its tables are in memory.
  [[nodiscard]] double estimate_step_cycles() const {
    const auto permutes = static_cast<double>(
        output_count_ * (simd::has_window_masks ? count_permutes(window_count_) : window_count_));
    const double loads = static_cast<double>(window_count_) * (width > 16 ? 1 : 0.5);
    constexpr double overlap = simd::width == 64 ? 2.5 : 0.5;
    const double overlap_cycles =
        simd::width > 16 && step_rows_ * out_stride_ % simd::width != 0 ? overlap : 0;
    const auto outputs = static_cast<double>(output_count_);
    // On Zen 3, the stores of short steps are slow unless they are aligned to 4 bytes.
    const index_t step_bytes = step_rows_ * out_stride_;
    const double per_store = simd::width == 32 && step_bytes < 8 && step_bytes % 4 != 0 ? 2 : 1.25;
    const auto max_of = [](double a, double b) { return a > b ? a : b; };
    if (window_count_ > max_register_count || output_count_ > max_register_count) {
      const double per_permute = window_count_ < simd::registers ? 0.75 : 1.25;
      return loads + max_of(per_permute * permutes, 3 * outputs) + 2 * overlap_cycles +
             (simd::has_window_masks ? 0 : 2);
    }
    return max_of(loads + permutes / 2, per_store * outputs) + overlap_cycles + 0.5;
  }

  bool try_layout(const row_layout& layout, index_t row_size, index_t step_rows) {
    step_rows_ = step_rows;
    const index_t bytes = (step_rows - 1) * out_stride_ + row_size;
    const index_t vectors = detail::ceil_div(bytes, simd::width);
    if (vectors * layout.planes.count > max_outputs) return false;
    output_count_ = detail::to_size(vectors * layout.planes.count);
    const index_t stored_rows = simd::has_window_masks
                                    ? step_rows
                                    : detail::ceil_div(detail::round_up(bytes, width), out_stride_);
    margin_ = {0, stored_rows - 1};
    rows_overwritten_ = row_size == out_stride_
                            ? detail::ceil_div(vectors * simd::width, out_stride_)
                            : std::numeric_limits<index_t>::max();
    if (!assign_windows(layout)) return false;
    // Only some window counts have an instantiation. Padding windows repeat the first and are
    // unused.
    while (!has_loop(window_count_, output_count_)) {
      windows_[window_count_++] = windows_[0];
    }
    return output_count_ * count_permutes(window_count_) <= max_permutes;
  }

  // Segments of the same source row share windows, which are contiguous from their lowest byte.
  bool assign_windows(const row_layout& layout) {
    const std::span<const row_segment> segments = layout.segments;
    const index_t plane_span = (layout.planes.count - 1) * layout.planes.in_stride;
    std::uint64_t assigned = 0;
    window_count_ = 0;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      if ((assigned >> i & 1) != 0) continue;
      const row_segment& first = segments[i];
      index_t low = first.offset;
      index_t high = first.offset + first.size;
      for (std::size_t k = i; k < segments.size() && segments[k].source == first.source; ++k) {
        const index_t distance = detail::magnitude(segments[k].offset - first.offset);
        if ((assigned >> k & 1) != 0 ||
            (distance != 0 && distance >= detail::magnitude(first.stride))) {
          continue;
        }
        assigned |= std::uint64_t{1} << k;
        first_window_[k] = static_cast<std::uint8_t>(window_count_);
        low = std::min(low, segments[k].offset);
        high = std::max(high, segments[k].offset + segments[k].size);
      }
      low += std::min<index_t>(plane_span, 0);
      high += std::max<index_t>(plane_span, 0);
      const index_t row_span = (step_rows_ - 1) * first.stride;
      index_t offset = low + std::min<index_t>(row_span, 0);
      for (; offset < high + std::max<index_t>(row_span, 0); offset += width) {
        if (window_count_ == max_windows) return false;
        windows_[window_count_++] = {first.source, offset, first.stride, 0};
      }
      if (!simd::has_window_masks && !margin_.try_reserve(offset - high, first.stride)) {
        return false;
      }
    }
    return true;
  }

  void fill_indices(const row_layout& layout) {
    const std::size_t permutes = count_permutes(window_count_);
    for (std::size_t i = 0; i < output_count_ * permutes; ++i) {
      simd::store(&indices_[i], simd::get_passthrough_indices());
    }
    const std::size_t vectors = output_count_ / detail::to_size(layout.planes.count);
    for (index_t plane = 0; plane < layout.planes.count; ++plane) {
      const std::size_t first_output = detail::to_size(plane) * vectors;
      for (std::size_t j = 0; j < vectors; ++j) {
        outputs_[first_output + j] = {
            plane * layout.planes.out_stride + static_cast<index_t>(j) * simd::width, 0};
      }
      index_t column = static_cast<index_t>(first_output) * simd::width;
      for (std::size_t i = 0; i < layout.segments.size(); column += layout.segments[i++].size) {
        const row_segment segment = layout.segments[i];
        const index_t start = first_window_[i] * width + segment.offset +
                              plane * layout.planes.in_stride - windows_[first_window_[i]].offset;
        for (index_t row = 0; row < step_rows_; ++row) {
          map_bytes(detail::to_size(start + row * segment.stride),
                    detail::to_size(column + row * out_stride_), detail::to_size(segment.size),
                    permutes);
        }
      }
    }
  }

  // `from` and `to` are byte offsets into the concatenated windows and outputs of a step.
  void map_bytes(std::size_t from, std::size_t to, std::size_t size, std::size_t permutes) {
    constexpr std::size_t w = width;
    constexpr std::size_t v = simd::width;
    while (size > 0) {
      const std::size_t count = std::min({size, w - from % w, v - to % v});
      const std::uint64_t bits = ~std::uint64_t{0} >> (64 - count);
      const std::size_t window = from / w;
      windows_[window].mask |= bits << from % w;
      outputs_[to / v].mask |= bits << to % v;
      std::uint8_t* const indices =
          &indices_[to / v * permutes + (window < 2 ? 0 : window - 1)][to % v];
      const std::size_t first_index = window < 2 ? from : from % w;
      for (std::size_t i = 0; i < count; ++i) {
        indices[i] = static_cast<std::uint8_t>(first_index + i);
      }
      from += count;
      to += count;
      size -= count;
    }
  }

  std::array<std::uint8_t, max_row_segments> first_window_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
