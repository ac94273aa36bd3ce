// Two-tap resizing: source rows are resized horizontally, and each output row blends two of them.
// Narrow pixels are processed in vertical strips. Wide pixels go row by row, in one pass or two.
//
// A Filter does the arithmetic: see bilinear.hpp, exact_bilinear.hpp and nearest.hpp.
#pragma once

#include <tensorops/kernels/resample/resize_strips.hpp>
#include <tensorops/kernels/resample/row_blender.hpp>
#include <tensorops/kernels/resample/row_cache.hpp>
#include <tensorops/kernels/resample/row_sweep.hpp>
#include <tensorops/kernels/resample/table_cache.hpp>
#include <tensorops/kernels/resample/two_tap_tables.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class Filter>
class two_tap_resize {
  using row_table = two_tap_row_table<Filter>;
  using column_table = two_tap_column_table<Filter>;
  using method = two_tap_method;

 public:
  using tables = shared_tables<row_table, column_table>;

  two_tap_resize(tables& shared, const resized_axis& vertical, const resized_axis& horizontal)
      : vertical_(vertical),
        horizontal_(horizontal),
        rows_(shared.rows, vertical.to, max_table_rows),
        columns_(shared.columns, horizontal.to, horizontal.max_table_columns) {}

  /// The cost of one output element, relative to a copy.
  [[nodiscard]] static double get_cost() { return 4; }

  [[nodiscard]] static index_t get_max_row_taps() { return interpolates ? 2 : 1; }

  /// Reserves all memory for pixels up to `max_pixel`. Returns the largest requirements.
  source_requirements preallocate(pixel_format max_pixel) {
    rows_.preallocate([](row_table& table, index_t count) { table.reserve(count); });
    columns_.preallocate(
        [&](column_table& table, index_t count) { table.reserve(count, max_pixel); });
    reserve_cached_rows(columns_.get_max_outputs(), max_pixel.size());
    return {false, simd::window_width, max_request_rows};
  }

  /// Prepares for the outputs in `rows` and `columns`.
  source_requirements plan(interval rows, interval columns, pixel_format pixel) {
    rows_.update(rows, {},
                 [&](row_table& table, interval range) { table.build(vertical_, range); });
    const auto build_columns = [&](column_table& table, interval range) {
      table.build(vertical_, horizontal_, range, pixel);
    };
    if (columns_.update(columns, pixel, build_columns) && columns_->method != method::strips) {
      reserve_cached_rows(columns_.range().size(), pixel.size());
      invalidate_row_cache();
    }
    pixel_ = pixel;
    const bool gathers = columns_->method == method::strips;
    // Strips cache no rows between bands.
    return {gathers && columns_->gather.reverses_channels(), gathers ? simd::window_width : 0,
            gathers ? max_request_rows : 2};
  }

  /// Call it when the source plane or its values change.
  void invalidate_row_cache() {
    for (cached_row& row : cached_rows_) row.region.invalidate();
  }

  void run(image_rows& source, const output_region& region) {
    const output_region relative{region.rows.relative_to(rows_.range().begin),
                                 region.columns.relative_to(columns_.range().begin), region.data,
                                 region.stride};
    columns_->method == method::strips ? run_bands(source, relative) : run_rows(source, relative);
  }

 private:
  static constexpr bool interpolates = Filter::interpolates;
  static constexpr index_t max_rows_per_pass = 8;  // an L1 set has that many lines
  static constexpr index_t max_request_rows = 16;

  struct cached_row {
    buffer<std::byte> values;
    row_cache region;
  };

  void reserve_cached_rows(index_t output_count, index_t pixel_size) {
    for (cached_row& row : cached_rows_) {
      row.values.reserve(chunk_table::get_max_row_bytes(output_count, pixel_size) *
                         Filter::widening);
    }
    scratch_.reserve(Filter::get_scratch_bytes(output_count, pixel_size));
  }

  // Below, output rows and columns are relative to the ranges of the tables.

  // The end of the source rows to request. Rows that no output reads are included only if they
  // cost less than another request.
  [[nodiscard]] index_t get_prefetch_end(interval outputs) const {
    const bool skips_rows = vertical_.from / (interpolates ? 2 : 1) > vertical_.to &&
                            horizontal_.from >= 1024 / pixel_.size();
    return rows_->taps.second[skips_rows ? outputs.begin : outputs.end - 1] + 1;
  }

  // Cache lines that adjacent strips share must stay in L1, which allows 20 or 30 source rows. A
  // stride that is a multiple of a large power of two maps rows to few sets, and allows fewer.
  [[nodiscard]] index_t get_band_rows(index_t source_stride, index_t out_stride) const {
    const auto get_max_rows = [](index_t stride) {
      return 8 * index_t{4096} >> std::countr_zero(detail::to_size(stride | 4096));
    };
    const index_t sources =
        std::min<index_t>(get_max_rows(source_stride), simd::width == 64 ? 20 : 30);
    const double outputs = static_cast<double>(sources) * static_cast<double>(vertical_.to) /
                           static_cast<double>(vertical_.from);
    const index_t rows = outputs < max_band_rows ? static_cast<index_t>(outputs) : max_band_rows;
    return std::min(std::max<index_t>(rows, 4), get_max_rows(out_stride));
  }

  void run_bands(image_rows& source, const output_region& region) {
    const interval columns = columns_->taps.get_source_range(region.columns);
    const index_t source_bytes_per_vector = columns.size() * simd::width / region.columns.size();
    for (index_t y = region.rows.begin; y < region.rows.end;) {
      const interval required = rows_->taps.get_source_range({y, y + 1});
      const std::byte* const in =
          source.rows(required, columns, get_prefetch_end({y, region.rows.end}));
      const index_t available = required.begin + source.get_available_rows(required.begin);
      index_t rows = std::min(get_band_rows(source.stride(), region.stride), region.rows.end - y);
      while (rows_->taps.second[y + rows - 1] >= available) --rows;
      const bool is_dense = region.stride == region.columns.size() * pixel_.size();
      write_band(in, source.stride(),
                 {{y, y + rows},
                  region.columns,
                  region.data + (y - region.rows.begin) * region.stride,
                  region.stride},
                 source_bytes_per_vector,
                 is_dense ? (region.rows.end - y - rows) * region.stride : 0);
      y += rows;
    }
  }

  // `in` is the first source row of `region`. A leaf function, because its frame is large.
  TENSOROPS_NOINLINE void write_band(const std::byte* in, index_t in_stride,
                                     const output_region& region, index_t source_bytes_per_vector,
                                     index_t spare_bytes) const {
    using band_type = resize_band<Filter>;
    const index_t* const first = rows_->taps.first + region.rows.begin;
    const index_t* const second = rows_->taps.second + region.rows.begin;
    const auto* const weights = rows_->weights.data() + region.rows.begin;
    std::array<typename band_type::row_pair, max_band_rows> pairs;
    std::size_t count = 0;
    const index_t row_count = region.rows.size();
    for (index_t i = 0, origin = first[0], upper = -1, lower = -1; i < row_count; ++i) {
      const auto locate = [&](index_t y, bool is_new) {
        return is_new ? in + (y - origin) * in_stride : nullptr;
      };
      if constexpr (!interpolates) {
        pairs[count++] = {nullptr, locate(second[i], second[i] != lower), nullptr};
      } else if (second[i] != lower || (Filter::blends_from_upper && first[i] != upper)) {
        const bool has_two_rows = first[i] != second[i];
        pairs[count++] = {
            locate(first[i], first[i] != lower && (has_two_rows || Filter::blends_from_upper)),
            locate(second[i], has_two_rows || !Filter::blends_from_upper), nullptr};
      }
      pairs[count - 1].weights_end = weights + i + 1;
      upper = first[i];
      lower = second[i];
    }
    const band_type band{{pairs.data(), count},
                         {weights, detail::to_size(row_count)},
                         source_bytes_per_vector,
                         spare_bytes};
    const interval columns = region.columns;
    std::byte* const out = region.data;
    const index_t stride = region.stride;
    const index_t size = pixel_.size();
    columns_->filter.with_blend([&]<class Blend>(Blend /*taps*/) {
      strip_writer<Filter, Blend>::write(columns_->gather, band,
                                         {columns.begin * size, columns.end * size}, out, stride);
    });
  }

  // The rows of `region` from `y` on that have the same lower source row.
  [[nodiscard]] output_rows<Filter> get_output_rows(const output_region& region, index_t y) const {
    const index_t* const first = rows_->taps.first;
    const index_t* const second = rows_->taps.second;
    const index_t limit = std::min(region.rows.end, y + max_rows_per_pass);
    index_t end = y + 1;
    index_t blended_end = end;
    for (; end < limit && second[end] == second[y]; ++end) {
      if (!Filter::blends_from_upper || first[end] == first[y]) blended_end = end + 1;
    }
    return {{rows_->weights.data() + y, detail::to_size(end - y)},
            detail::to_size(blended_end - y),
            region.data + (y - region.rows.begin) * region.stride,
            region.stride};
  }

  void run_rows(image_rows& source, const output_region& region) {
    for (index_t y = region.rows.begin; y < region.rows.end;) {
      if constexpr (Filter::has_row_sweep) {
        if (columns_->method == method::sweeps) {
          y = sweep(source, region, y);
          continue;
        }
      }
      const auto get_row = [&](const index_t* taps) {
        return get_resized_row(source, taps[y], region.columns, {y, region.rows.end});
      };
      const output_rows<Filter> out = get_output_rows(region, y);
      const std::byte* const upper = get_row(rows_->taps.first);
      const std::byte* const lower = interpolates ? get_row(rows_->taps.second) : upper;
      blend_cached_rows(upper, lower, region.columns.size() * pixel_.size(), out);
      y += std::ssize(out.weights);
    }
  }

  // Writes a few rows of `region` from `y` on, and returns their end.
  index_t sweep(image_rows& source, const output_region& region, index_t y) {
    const index_t* const first = rows_->taps.first;
    const index_t* const second = rows_->taps.second;
    cached_row& cache = cached_rows_[0];
    const bool is_cached = cache.region.holds_exactly({first[y], first[y] + 1}, region.columns);
    const interval required{first[y] + (is_cached ? 1 : 0), second[y] + 1};
    const std::byte* const rows =
        required.size() == 0
            ? nullptr
            : source.rows(required, columns_->taps.get_source_range(region.columns),
                          get_prefetch_end({y, region.rows.end}));
    const auto make_step = [&](index_t output, bool reuses_upper) {
      const auto locate = [&](index_t row, bool is_new) {
        return is_new ? rows + (row - required.begin) * source.stride() : nullptr;
      };
      return sweep_step<Filter>{locate(first[output], !reuses_upper),
                                locate(second[output], second[output] != first[output]),
                                get_output_rows(region, output)};
    };
    const auto is_simple = [](const sweep_step<Filter>& step) {
      return step.lower != nullptr && step.out.weights.size() == 1;
    };
    std::array<sweep_step<Filter>, 2> steps;
    steps[0] = make_step(y, is_cached);
    index_t end = y + std::ssize(steps[0].out.weights);
    std::size_t step_count = 1;
    if (Filter::widening == 1 && is_simple(steps[0]) && end < region.rows.end &&
        second[end] - required.begin < source.get_available_rows(required.begin)) {
      steps[1] = make_step(end, first[end] == second[y]);
      if (is_simple(steps[1])) {
        ++step_count;
        ++end;
      }
    }
    columns_->filter.with_blend([&]<class Blend>(Blend /*taps*/) {
      row_sweep<Filter, Blend>::write(columns_->chunks, region.columns, {steps.data(), step_count},
                                      cache.values.data());
    });
    cache.region.set({second[end - 1], second[end - 1] + 1}, region.columns);
    return end;
  }

  const std::byte* get_resized_row(image_rows& source, index_t y, interval requested,
                                   interval outputs) {
    cached_row& row = cached_rows_[interpolates ? detail::to_size(y & 1) : 0];
    if (!row.region.can_extend({y, y + 1}, requested)) {
      row.region.reset({y, y + 1}, requested.begin);
    }
    row.region.extend(requested.end, [&](interval rows, interval missing) {
      const std::byte* const in =
          source.rows(rows, columns_->taps.get_source_range(missing), get_prefetch_end(outputs));
      columns_->filter.resize_row(columns_->taps, missing, pixel_.size(),
                                  {in, detail::to_size(horizontal_.from * pixel_.size())},
                                  scratch_.data(), row.values.data());
    });
    return row.values.data() + requested.begin * pixel_.size() * Filter::widening;
  }

  resized_axis vertical_;
  resized_axis horizontal_;
  pixel_format pixel_{};
  table_cache<row_table> rows_;
  table_cache<column_table> columns_;
  std::array<cached_row, interpolates ? 2 : 1> cached_rows_;
  buffer<std::byte> scratch_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
