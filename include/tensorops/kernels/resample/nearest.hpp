// The filter of nearest resizing, for elements of any size.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/kernels/resample/column_gather.hpp>

#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct nearest_filter {
  static constexpr tap_layout layout = tap_layout::single;
  static constexpr std::size_t max_windows = max_gather_windows;
  static constexpr index_t widening = 1;
  static constexpr bool interpolates = false;
  static constexpr bool has_row_sweep = false;
  static constexpr bool blends_from_upper = false;

  struct weight {};

  static void with_blend(auto visit) { visit(nullptr); }

  static void build_row_weights(const tap_table& /*taps*/, weight* /*weights*/) {}
  static index_t get_scratch_bytes(index_t /*output_count*/, index_t /*pixel_size*/) { return 0; }
  static void reserve(index_t /*output_count*/) {}
  static void build(const tap_table& /*taps*/, pixel_format /*pixel*/,
                    const column_gather<layout>* /*gather*/) {}

  static void resize_row(const tap_table& taps, interval columns, index_t pixel_size,
                         std::span<const std::byte> row, std::byte* /*scratch*/, std::byte* out) {
    dispatch_row_copier(pixel_size, [&, first = taps.first](auto copy) {
      for (index_t x = columns.begin; x < columns.end; ++x) {
        copy(row.data() + first[x] * pixel_size, out + x * pixel_size);
      }
    });
  }

  static simd::bytes subtract(simd::bytes lower, simd::bytes /*upper*/) { return lower; }

  static auto get_row_blend(weight /*unused*/) {
    return [](auto get_taps) { return get_taps(0).lower; };
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
