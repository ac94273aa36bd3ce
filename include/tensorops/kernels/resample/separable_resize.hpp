// The separable resampler: any filter, as a horizontal and a vertical pass over coefficient
// tables. This file schedules the passes, and is independent of the element type.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/kernels/resample/row_cache.hpp>
#include <tensorops/kernels/resample/separable_passes.hpp>
#include <tensorops/kernels/resample/table_cache.hpp>

#include <algorithm>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The band caches the results of the horizontal pass. If that pass is first, the vertical pass
/// reads the band through the `image_rows` interface.
///
/// A template only so that it is not compiled unless it is used.
template <class = void>
class separable_resize final : private image_rows {
 public:
  using tables = shared_tables<coefficient_table, coefficient_table>;

  separable_resize(tables& shared, const resized_axis& vertical, const resized_axis& horizontal,
                   const filter_kernel& kernel, const separable_passes& passes)
      : vertical_(vertical),
        horizontal_(horizontal),
        vertical_filter_(vertical, kernel),
        horizontal_filter_(horizontal, kernel),
        passes_(passes),
        rows_(shared.rows, vertical.to, max_table_rows + max_block_rows),
        columns_(shared.columns, horizontal.to, horizontal.max_table_columns) {}

  /// The cost of one output element, relative to a copy.
  [[nodiscard]] double get_cost() const {
    const auto vertical_taps = static_cast<double>(vertical_filter_.get_max_taps());
    const auto horizontal_taps = static_cast<double>(horizontal_filter_.get_max_taps());
    return 4 + (passes_.order == pass_order::horizontal_first
                    ? horizontal_taps * vertical_.get_ratio() + vertical_taps
                    : vertical_taps * horizontal_.get_ratio() + horizontal_taps);
  }

  [[nodiscard]] index_t get_max_row_taps() const { return vertical_filter_.get_max_taps(); }

  /// Reserves all memory for pixels up to `max_pixel`. Returns the largest requirements.
  source_requirements preallocate(pixel_format max_pixel) {
    rows_.preallocate(
        [&](coefficient_table& table, index_t count) { table.reserve(vertical_filter_, count); });
    columns_.preallocate(
        [&](coefficient_table& table, index_t count) { table.reserve(horizontal_filter_, count); });
    pixel_ = max_pixel;
    allocate_buffers(columns_.get_max_outputs(), max_block_rows);
    return get_requirements();
  }

  /// Prepares for the outputs in `rows` and `columns`.
  source_requirements plan(interval rows, interval columns, pixel_format pixel) {
    // A block that starts in `rows` may end after them.
    const bool has_output_blocks = passes_.order == pass_order::vertical_first;
    if (has_output_blocks) rows.end = std::min(rows.end + max_block_rows - 1, vertical_.to);
    const auto build_rows = [&](coefficient_table& table, interval range) {
      table.build(vertical_filter_, passes_.vertical_format, vertical_.to, range);
    };
    const auto build_columns = [&](coefficient_table& table, interval range) {
      if (passes_.order == pass_order::vertical_only) return;
      table.build(horizontal_filter_, passes_.horizontal_format, horizontal_.to, range);
    };
    if (rows_.update(rows, {}, build_rows) && has_output_blocks) invalidate_row_cache();
    const bool changes_pixel = std::exchange(pixel_, pixel) != pixel;
    if (columns_.update(columns, {}, build_columns) || changes_pixel) {
      allocate_buffers(columns_.range().size(), horizontal_block::get_row_count(pixel.channels));
    }
    return get_requirements();
  }

  void invalidate_row_cache() {
    band_.invalidate();
    available_rows_ = {};
  }

  void run(image_rows& source, const output_region& region) {
    source_ = &source;
    output_region relative{region.rows.relative_to(rows_.range().begin),
                           region.columns.relative_to(columns_.range().begin), region.data,
                           region.stride};
    if (passes_.order == pass_order::vertical_first) return run_vertical_first(relative);
    if (passes_.order == pass_order::horizontal_first) {
      return filter_to_output(*this, band_stride_ / passes_.intermediate_size, relative);
    }
    relative.columns = region.columns;
    filter_to_output(source, get_source_elements(), relative);
  }

 private:
  static constexpr index_t max_block_rows = 2 * unit_rows;
  static constexpr index_t staged_rows = 8;
  static constexpr index_t group = vertical_group_elements;

  // Output rows and columns below are relative to the ranges of the tables.

  [[nodiscard]] index_t get_source_elements() const { return horizontal_.from * pixel_.channels; }

  // The horizontal pass loads 16 bytes from a pixel's successor.
  [[nodiscard]] index_t get_min_row_elements() const {
    return passes_.order == pass_order::horizontal_first ? pixel_.channels + 16 : group;
  }

  [[nodiscard]] index_t get_band_element_size() const {
    return passes_.order == pass_order::horizontal_first ? passes_.intermediate_size
                                                         : pixel_.element_size;
  }

  // Padding a short row copies it, which restores the order of its channels.
  [[nodiscard]] bool reverses_channels() const {
    return pixel_.reversed && passes_.order != pass_order::vertical_only &&
           get_source_elements() >= get_min_row_elements();
  }

  [[nodiscard]] source_requirements get_requirements() const {
    return {reverses_channels(), get_min_row_elements() * pixel_.element_size,
            passes_.order == pass_order::horizontal_first ? max_block_rows
                                                          : 2 * vertical_filter_.get_max_taps()};
  }

  // One allocation: glibc would return separate ones to the system after each call.
  void allocate_buffers(index_t output_columns, index_t block_rows) {
    invalidate_row_cache();
    block_rows_ = block_rows;
    const index_t channels = pixel_.channels;
    index_t band_rows = 0;
    index_t intermediate_rows = 0;
    if (passes_.order == pass_order::horizontal_first) {
      band_rows = vertical_filter_.get_max_taps() + 2 * block_rows;
    } else if (passes_.order == pass_order::vertical_first) {
      band_rows = block_rows;
      intermediate_rows = std::min(block_rows, vertical_.to);
    }
    band_stride_ =
        get_padded_stride(std::max(output_columns * channels, group) * get_band_element_size());
    intermediate_stride_ = get_padded_stride(std::max(get_source_elements() + channels, group) *
                                             passes_.intermediate_size);
    const index_t scratch_bytes =
        horizontal_scratch::get_bytes(channels, horizontal_filter_.get_max_taps());
    const index_t staging_bytes = staged_rows * group * pixel_.element_size;
    staging_ = storage_.reserve(staging_bytes + scratch_bytes + band_rows * band_stride_ +
                                intermediate_rows * intermediate_stride_);
    scratch_ = staging_ + staging_bytes;
    band_data_ = scratch_ + scratch_bytes;
    intermediate_ = band_data_ + band_rows * band_stride_;
  }

  // At least one group of the `row_elements`, which includes `columns`.
  [[nodiscard]] interval get_group_span(interval columns, index_t row_elements) const {
    const index_t begin =
        std::min(columns.begin * pixel_.channels, std::max<index_t>(row_elements - group, 0));
    return {begin, std::max(columns.end * pixel_.channels, begin + group)};
  }

  // Filters `span` of the rows of `input`, of which `region.columns` must be valid.
  void filter_vertically(image_rows& input, index_t element_size, interval span,
                         const output_region& region) {
    const index_t source_end = rows_->get_source_range(region.rows).end;
    // Rows between the windows of consecutive outputs are not requested.
    const bool skips_rows = vertical_.from / vertical_.to >= vertical_filter_.get_max_taps();
    for (index_t y = region.rows.begin; y < region.rows.end;) {
      const interval window = rows_->get_source_range({y, y + 1});
      const std::byte* const in =
          input.rows(window, region.columns, skips_rows ? window.end : source_end);
      const index_t end = rows_->get_output_end(
          {y, region.rows.end}, window.begin + input.get_available_rows(window.begin));
      passes_.vertical(*rows_, {{y, end},
                                in + span.begin * element_size,
                                input.stride(),
                                region.data + (y - region.rows.begin) * region.stride,
                                region.stride,
                                span.size(),
                                scratch_});
      y = end;
    }
  }

  void filter_to_output(image_rows& input, index_t row_elements, const output_region& region) {
    const index_t element_size = passes_.intermediate_size;
    const interval span = get_group_span(region.columns, row_elements);
    const index_t length = region.columns.size() * pixel_.channels;
    if (length >= group) return filter_vertically(input, element_size, span, region);
    // Short rows are staged, because the pass writes whole groups.
    const index_t size = pixel_.element_size;
    const index_t skipped = region.columns.begin * pixel_.channels - span.begin;
    for (index_t y = region.rows.begin; y < region.rows.end; y += staged_rows) {
      const interval rows{y, std::min(y + staged_rows, region.rows.end)};
      filter_vertically(input, element_size, span, {rows, region.columns, staging_, group * size});
      copy_rows(staging_ + skipped * size, region.data + (y - region.rows.begin) * region.stride,
                length * size, {rows.size(), group * size, region.stride});
    }
  }

  // Filters one block of rows into the band.
  void filter_horizontally(const std::byte* in, index_t in_stride, index_t row_elements,
                           index_t row_count, index_t band_row, interval columns) const {
    std::byte* const out = band_data_ + band_row * band_stride_ +
                           columns.begin * pixel_.channels * get_band_element_size();
    passes_.horizontal(*columns_, {columns, in, in_stride, row_count, row_elements, pixel_.channels,
                                   reverses_channels(), out, band_stride_, scratch_});
  }

  // The horizontal pass is first: fills the band from the source.
  void fetch(interval required, interval columns, index_t end) override {
    index_t first_row = band_.rows().begin;
    const auto compute = [&](interval rows, interval new_columns) {
      for (index_t y = rows.begin; y < rows.end; y += block_rows_) {
        const interval block{y, std::min(y + block_rows_, rows.end)};
        const std::byte* const in =
            source_->rows(block, columns_->get_source_range(new_columns), end);
        filter_horizontally(in, source_->stride(),
                            std::max(get_source_elements(), get_min_row_elements()), block.size(),
                            y - first_row, new_columns);
      }
    };
    if (!band_.can_extend(required, columns)) {
      first_row = required.begin;
      const index_t cached_end = band_.get_reusable_end(first_row, columns);
      const index_t band_end =
          cached_end + detail::round_up(required.end - cached_end, block_rows_);
      band_.slide({first_row, std::min(band_end, vertical_.from)}, columns, band_data_,
                  band_stride_, pixel_.channels * passes_.intermediate_size, compute);
    }
    band_.extend(columns.end, compute);
    first_ = band_data_;
    stride_ = band_stride_;
    available_rows_ = band_.rows();
    available_columns_ = band_.columns();
  }

  void run_vertical_first(const output_region& region) {
    const auto compute = [&](interval rows, interval columns) {
      const interval source_columns = columns_->get_source_range(columns);
      const interval span = get_group_span(source_columns, get_source_elements());
      const index_t size = passes_.intermediate_size;
      filter_vertically(
          *source_, pixel_.element_size, span,
          {rows, source_columns, intermediate_ + span.begin * size, intermediate_stride_});
      filter_horizontally(intermediate_, intermediate_stride_, intermediate_stride_ / size,
                          rows.size(), 0, columns);
    };
    for (index_t y = region.rows.begin; y < region.rows.end; y = band_.rows().end) {
      if (!band_.can_extend({y, y + 1}, region.columns)) {
        band_.reset({y, std::min(y + block_rows_, rows_.range().size())}, region.columns.begin);
      }
      band_.extend(region.columns.end, compute);
      copy_rows(band_data_ + (y - band_.rows().begin) * band_stride_ +
                    region.columns.begin * pixel_.size(),
                region.data + (y - region.rows.begin) * region.stride,
                region.columns.size() * pixel_.size(),
                {std::min(band_.rows().end, region.rows.end) - y, band_stride_, region.stride});
    }
  }

  resized_axis vertical_;
  resized_axis horizontal_;
  filter_weights vertical_filter_;
  filter_weights horizontal_filter_;
  separable_passes passes_;
  table_cache<coefficient_table> rows_;
  table_cache<coefficient_table> columns_;
  pixel_format pixel_{};
  image_rows* source_ = nullptr;
  row_cache band_;
  index_t block_rows_ = 0;
  buffer<std::byte> storage_;
  std::byte* scratch_ = nullptr;
  std::byte* staging_ = nullptr;
  std::byte* band_data_ = nullptr;
  std::byte* intermediate_ = nullptr;  // one block from the vertical pass, if that is first
  index_t band_stride_ = 0;
  index_t intermediate_stride_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
