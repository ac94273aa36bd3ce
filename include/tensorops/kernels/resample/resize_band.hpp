// A band of output rows, and the loop over one vertical strip of it. The tables of the strip and
// its horizontally resized source rows stay in registers.
#pragma once

#include <tensorops/simd/isa.hpp>

#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

inline constexpr index_t max_band_rows = 64;

/// The same lanes of two horizontally resized rows. A filter that `blends_from_upper` computes
/// upper + difference * weight. The others use `lower` and `difference`, which saves registers, and
/// their weight for an output row with one tap is 0.
struct vertical_taps {
  simd::bytes upper;
  simd::bytes lower;
  simd::bytes difference;
};

/// Output rows, grouped by the pair of source rows that they blend. Without interpolation each is a
/// group of its own, because rows then have no work to share.
template <class Filter>
struct resize_band {
  using weight = typename Filter::weight;

  static constexpr bool may_repeat_row = Filter::blends_from_upper || !Filter::interpolates;

  struct row_pair {
    const std::byte* upper;  // null if it is the previous lower row, or is not used
    const std::byte* lower;  // null if it is the row before it, which needs `may_repeat_row`
    const weight* weights_end;
  };

  std::span<const row_pair> pairs;
  std::span<const weight> weights;  // of the output rows
  index_t source_bytes_per_vector;  // approximate source bytes per output vector
  index_t spare_bytes;  // that follow the last row and are written later; 0 if rows have gaps

  /// `read(source_row, lanes)` resizes the strip's columns of a row horizontally, and
  /// `write(taps, weight)` computes the next output row.
  template <std::size_t Count>
  TENSOROPS_INLINE void for_each_row(auto read, auto write) const {
    std::array<simd::bytes, Count> lanes;
    simd::unrolled<Count>([&](std::size_t i) TENSOROPS_INLINE { lanes[i] = simd::bytes(0); });
    const weight* next_weight = weights.data();
    for (const row_pair& pair : pairs) {
      if (Filter::interpolates && pair.upper != nullptr) read(pair.upper, lanes);
      std::array<vertical_taps, Count> taps;
      simd::unrolled<Count>([&](std::size_t i) TENSOROPS_INLINE { taps[i].upper = lanes[i]; });
      if (!may_repeat_row || pair.lower != nullptr) read(pair.lower, lanes);
      simd::unrolled<Count>([&](std::size_t i) TENSOROPS_INLINE {
        taps[i].lower = lanes[i];
        taps[i].difference = Filter::subtract(lanes[i], taps[i].upper);
      });
      const weight* const end = pair.weights_end;
      do {
        write(taps, *next_weight);
      } while (++next_weight != end && Filter::interpolates);
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
