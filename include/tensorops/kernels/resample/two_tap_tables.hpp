// The immutable tables of two-tap resizing.
#pragma once

#include <tensorops/kernels/resample/chunk_table.hpp>
#include <tensorops/kernels/resample/column_gather.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

enum class two_tap_method : std::uint8_t { strips, sweeps, two_passes };

template <class Filter>
struct two_tap_row_table {
  tap_table taps;
  buffer<typename Filter::weight> weights;

  void reserve(index_t output_count) {
    taps.reserve(output_count);
    weights.reserve(output_count);
  }

  TENSOROPS_NOINLINE void build(const resized_axis& axis, interval outputs) {
    taps.build(axis, Filter::interpolates, outputs);
    Filter::build_row_weights(taps, weights.reserve(taps.size));
  }
};

template <class Filter>
struct two_tap_column_table {
  tap_table taps;
  column_gather<Filter::layout> gather;
  chunk_table chunks;
  Filter filter;
  two_tap_method method = two_tap_method::two_passes;

  void reserve(index_t output_count, pixel_format max_pixel) {
    taps.reserve(output_count);
    gather.reserve(output_count, max_pixel);
    if (Filter::has_row_sweep) chunks.reserve(output_count, max_pixel.size());
    filter.reserve(output_count);
  }

  TENSOROPS_NOINLINE void build(const resized_axis& vertical, const resized_axis& horizontal,
                                interval outputs, pixel_format pixel) {
    taps.build(horizontal, Filter::interpolates, outputs);
    if (gather.plan(taps, horizontal.from, pixel, Filter::max_windows)) {
      method = two_tap_method::strips;
      filter.build(taps, pixel, &gather);
      return;
    }
    if constexpr (Filter::has_row_sweep) {
      // Two passes are faster for floats if each source row has many output rows.
      const index_t max_ratio = pixel.size() < 16 ? 1 : 2;
      if (chunk_table::is_applicable(horizontal.from, pixel) &&
          (Filter::widening > 1 || vertical.to / vertical.from <= max_ratio)) {
        method = two_tap_method::sweeps;
        chunks.build(taps, filter.build_column_weights(taps), horizontal.from, pixel.size());
        return;
      }
    }
    method = two_tap_method::two_passes;
    filter.build(taps, pixel, nullptr);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
