// Antialiased resizing, in blocks of output rows. A block is filtered vertically, transposed so
// that each row is one lane, and filtered horizontally by the same loop for any channel count.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/kernels/copy/tile_transpose.hpp>
#include <tensorops/kernels/resample/prefix_sum_filter.hpp>
#include <tensorops/kernels/resample/row_cache.hpp>
#include <tensorops/kernels/resample/table_cache.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T, class Math>
class antialiased_resize {
  using lane = typename Math::lane;
  using total = typename Math::total;
  using word = typename Math::template word<T>;

  using table = triangle_filter<Math>;

 public:
  using tables = shared_tables<table, table>;

  antialiased_resize(tables& shared, const resized_axis& vertical, const resized_axis& horizontal)
      : vertical_axis_(vertical),
        horizontal_axis_(horizontal),
        vertical_filter_(shared.rows, vertical.to, max_table_rows + block_rows),
        horizontal_filter_(shared.columns, horizontal.to, horizontal.max_table_columns) {}

  /// The cost of one output element, relative to a copy.
  [[nodiscard]] double get_cost() const {
    return 4 + vertical_axis_.get_ratio() * horizontal_axis_.get_ratio();
  }

  [[nodiscard]] index_t get_max_row_taps() const { return get_max_triangle_taps(vertical_axis_); }

  /// Reserves all memory for pixels up to `max_pixel`. Returns the largest requirements.
  source_requirements preallocate(pixel_format max_pixel) {
    vertical_filter_.preallocate(
        [&](table& filter, index_t count) { filter.reserve(vertical_axis_, count); });
    horizontal_filter_.preallocate(
        [&](table& filter, index_t count) { filter.reserve(horizontal_axis_, count); });
    allocate_buffers(horizontal_filter_.get_max_outputs(), max_pixel.channels);
    return get_requirements();
  }

  /// Prepares for the outputs in `rows` and `columns`.
  source_requirements plan(interval rows, interval columns, pixel_format pixel) {
    // A block that starts in `rows` may end after them.
    const interval block_range{rows.begin, std::min(rows.end + block_rows - 1, vertical_axis_.to)};
    const auto build_rows = [&](table& filter, interval range) {
      filter.template build<T>(vertical_axis_, range);
    };
    const auto build_columns = [&](table& filter, interval range) {
      filter.template build<lane>(horizontal_axis_, range);
    };
    if (!uses_prefix_sums() && vertical_filter_.update(block_range, {}, build_rows) &&
        !vertical_filter_.range().contains(block_.rows())) {
      invalidate_row_cache();
    }
    if (horizontal_filter_.update(columns, {}, build_columns) || pixel.channels != channels_) {
      allocate_buffers(horizontal_filter_.range().size(), pixel.channels);
    }
    const bool reversed = pixel.reversed && horizontal_axis_.from * pixel.channels >= block_rows;
    if (std::exchange(reversed_, reversed) != reversed) invalidate_row_cache();
    return get_requirements();
  }

  void invalidate_row_cache() { block_.invalidate(); }

  void run(image_rows& source, const output_region& region) {
    for (index_t y = region.rows.begin; y < region.rows.end; y = block_.rows().end) {
      if (!block_.can_extend({y, y + 1}, region.columns)) {
        block_.reset({y, std::min(y + block_rows, vertical_axis_.to)}, region.columns.begin);
      }
      block_.extend(region.columns.end,
                    [&](interval /*rows*/, interval columns) { compute_columns(source, columns); });
      copy_rows(get_results(region.columns.begin) + (y - block_.rows().begin) * results_stride_,
                region.data + (y - region.rows.begin) * region.stride,
                region.columns.size() * channels_ * size_of<T>,
                {std::min(block_.rows().end, region.rows.end) - y, results_stride_, region.stride});
    }
  }

 private:
  static constexpr bool is_fixed_point = std::is_same_v<Math, fixed_filter_lanes>;
  static constexpr index_t block_rows = std::max<index_t>(simd::lanes<lane>, 16);
  // In source elements. A transposed panel fits in L1.
  static constexpr index_t panel_length = 16384 / block_rows / size_of<lane>;

  [[nodiscard]] bool uses_prefix_sums() const {
    return is_fixed_point && prefix_sum_filter<T>::is_applicable(vertical_axis_);
  }

  [[nodiscard]] source_requirements get_requirements() const {
    return {reversed_, block_rows * size_of<T>,
            uses_prefix_sums() ? prefix_sum_filter<T>::max_rows : 2};
  }

  [[nodiscard]] std::byte* get_results(index_t column) const {
    return results_ + (column - horizontal_filter_.range().begin) * channels_ * size_of<T>;
  }

  // One allocation: glibc would return separate ones to the system after each call.
  void allocate_buffers(index_t output_count, index_t channels) {
    invalidate_row_cache();
    channels_ = channels;
    const index_t taps = get_max_triangle_taps(horizontal_axis_);
    const index_t panel =
        std::max(panel_length, channels * std::min(4 * taps, horizontal_axis_.from));
    sums_stride_ =
        get_padded_stride(horizontal_axis_.from * channels * size_of<lane>) / size_of<lane>;
    results_stride_ = get_padded_stride(output_count * channels * size_of<T>);
    const index_t rows = std::min(block_rows, vertical_axis_.to);
    const index_t sums_size = (rows + 2) * sums_stride_;
    const index_t transposed_size = (panel + 2 * block_rows) * block_rows;
    const index_t filtered_size = (panel_length + channels + simd::width) * block_rows;
    lane* const storage = storage_.reserve(sums_size + transposed_size + filtered_size +
                                           rows * results_stride_ / size_of<lane>);
    totals_stride_ = get_max_triangle_taps(vertical_axis_) > Math::chunk ? sums_stride_ : 0;
    totals_.reserve(std::max(2 * totals_stride_, channels * block_rows));
    sums_ = storage + sums_stride_;
    transposed_ = storage + sums_size;
    filtered_ = transposed_ + transposed_size;
    results_ = reinterpret_cast<std::byte*>(filtered_ + filtered_size);
  }

  TENSOROPS_NOINLINE void compute_columns(image_rows& source, interval columns) {
    const interval taps = horizontal_filter_->get_taps(columns);
    // The span must be at least one vector long. Its extra elements do not affect the results.
    const index_t first =
        std::min(taps.begin * channels_,
                 std::max<index_t>(horizontal_axis_.from * channels_ - block_rows, 0));
    const row_span span{first, std::max(taps.end * channels_ - first, block_rows), taps};
    if constexpr (is_fixed_point) {
      if (uses_prefix_sums()) {
        prefix_sum_filter<T>::run(source, span, vertical_axis_, block_.rows(), sums_, sums_stride_);
      }
    }
    if (!uses_prefix_sums()) filter_vertically(source, span);

    const index_t max_panel_columns = detail::ceil_div(panel_length, channels_);
    for (index_t x = columns.begin; x < columns.end;) {
      const index_t limit =
          (*horizontal_filter_)[x].taps.begin +
          std::max(panel_length / channels_, 4 * (*horizontal_filter_)[x].taps.size());
      const auto candidates =
          horizontal_filter_->outputs({x, std::min(x + max_panel_columns, columns.end)});
      const auto fits = [limit](const auto& output) { return output.taps.end <= limit; };
      const interval panel{
          x, x + (std::ranges::partition_point(candidates, fits) - candidates.begin())};
      filter_horizontally(first, panel);
      x = panel.end;
    }
  }

  // Each source row is fetched once, and added to every output row that has it as a tap.
  TENSOROPS_FLATTEN void filter_vertically(image_rows& source, const row_span& span) {
    // A filter of several chunks downscales, so at most two outputs are incomplete at a time.
    total* const totals = totals_.data();
    const interval block = block_.rows();
    const interval rows = vertical_filter_->get_taps(block);
    for (index_t y = rows.begin; y < rows.end; y += source.get_available_rows(y)) {
      const std::byte* const in =
          source.rows({y, y + 1}, span.columns, rows.end) + span.first * size_of<T>;
      for (index_t i = 0; i < block.size(); ++i) {
        const auto& output = (*vertical_filter_)[block.begin + i];
        const interval taps{std::max(y, output.taps.begin),
                            std::min(y + source.get_available_rows(y), output.taps.end)};
        if (taps.size() <= 0) continue;
        const weighted_sum<Math, T> sum{sums_ + i * sums_stride_, totals + i % 2 * totals_stride_,
                                        span.length};
        sum.add(output, taps, in + (taps.begin - y) * source.stride(), source.stride());
      }
    }
  }

  // The row address of each lane. Lanes beyond a short block repeat its last row.
  template <class U>
  [[nodiscard]] auto get_row_addresses(U* first, index_t stride) const {
    std::array<U*, block_rows> rows;
    for (index_t i = 0; U*& row : rows) {
      row = first + std::min(i++, block_.rows().size() - 1) * stride;
    }
    return [rows](index_t i) { return rows[detail::to_size(i)]; };
  }

  // The address of each element's lanes.
  static auto get_lane_addresses(auto* first) {
    return [first](index_t i) { return first + i * block_rows; };
  }

  TENSOROPS_NOINLINE TENSOROPS_FLATTEN void filter_horizontally(index_t first_summed,
                                                                interval panel) {
    const interval taps = horizontal_filter_->get_taps(panel);
    const index_t pixel = channels_ * block_rows;
    // Aligned tiles transpose fastest.
    const index_t first_element = taps.begin * channels_ - first_summed;
    const index_t misalignment = first_element % block_rows;
    const auto sums = get_row_addresses(sums_ + (first_element - misalignment), sums_stride_);
    transpose_padded<typename Math::template word<lane>>(
        sums, get_lane_addresses(transposed_), misalignment + taps.size() * channels_, block_rows);
    const weighted_sum<Math, lane> horizontal{filtered_, totals_.data(), pixel};
    horizontal.set_all(horizontal_filter_->outputs(panel),
                       reinterpret_cast<const std::byte*>(transposed_ + misalignment * block_rows),
                       taps.begin);
    for (index_t x = 0; reversed_ && x < panel.size(); ++x) {
      lane* const first = filtered_ + x * pixel;
      for (index_t offset = 0; 2 * (offset + block_rows) <= pixel; offset += block_rows) {
        std::swap_ranges(first + offset, first + offset + block_rows,
                         first + pixel - offset - block_rows);
      }
    }
    const index_t elements = panel.size() * channels_;
    Math::template finish<T>(filtered_, elements, block_rows);
    // The next panel overwrites the bytes that this stores past the end of `panel`.
    const auto results = get_row_addresses(get_results(panel.begin), results_stride_);
    transpose_padded<word>(get_lane_addresses(reinterpret_cast<word*>(filtered_)), results,
                           block_rows, detail::ceil_div(elements * size_of<T>, size_of<word>));
  }

  resized_axis vertical_axis_;
  resized_axis horizontal_axis_;
  table_cache<table> vertical_filter_;  // unused if `uses_prefix_sums()`
  table_cache<table> horizontal_filter_;
  index_t channels_ = 0;
  bool reversed_ = false;
  row_cache block_;  // the outputs in `results_`
  buffer<total> totals_;
  buffer<lane> storage_;
  lane* sums_ = nullptr;
  lane* transposed_ = nullptr;
  lane* filtered_ = nullptr;
  std::byte* results_ = nullptr;
  index_t sums_stride_ = 0;  // in lanes
  index_t totals_stride_ = 0;
  index_t results_stride_ = 0;  // in bytes
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
