// Blends two horizontally resized rows into all the output rows between them, in one pass.
#pragma once

#include <tensorops/kernels/resample/resize_band.hpp>
#include <tensorops/simd/window.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Output rows that have the same lower source row.
template <class Filter>
struct output_rows {
  std::span<const typename Filter::weight> weights;
  std::size_t blended_count;  // the later rows have only the lower tap; the upper one may be NaN
  std::byte* data;
  index_t stride;

  /// Calls `store(row, v, result)` for each row and each of the `Count / Filter::widening` vectors.
  /// Results are narrowed per window.
  template <std::size_t Count>
  TENSOROPS_INLINE void blend(const std::array<simd::bytes, Count>& upper,
                              const std::array<simd::bytes, Count>& lower, auto store) const {
    std::array<vertical_taps, Count> taps;
    const auto set_taps = [&](const std::array<simd::bytes, Count>& from) TENSOROPS_INLINE {
      simd::unrolled<Count>([&](std::size_t i) TENSOROPS_INLINE {
        taps[i] = {from[i], lower[i], Filter::subtract(lower[i], from[i])};
      });
    };
    std::byte* row = data;
    const auto write_row = [&](std::size_t y) TENSOROPS_INLINE {
      const auto blend_rows = Filter::get_row_blend(weights[y]);
      simd::unrolled<Count / Filter::widening>([&](std::size_t v) TENSOROPS_INLINE {
        store(row, static_cast<index_t>(v),
              blend_rows([&](std::size_t half) { return taps[v * Filter::widening + half]; }));
      });
      row += stride;
    };
    set_taps(upper);
    std::size_t y = 0;
    do {
      write_row(y);
    } while (++y < blended_count);
    if (!Filter::blends_from_upper || y == weights.size()) return;
    set_taps(lower);
    do {
      write_row(y);
    } while (++y < weights.size());
  }
};

template <std::size_t Count>
TENSOROPS_INLINE inline std::array<simd::bytes, Count> load_vectors(const std::byte* from) {
  std::array<simd::bytes, Count> loaded;
  simd::unrolled<Count>([&](std::size_t i) TENSOROPS_INLINE {
    loaded[i] = simd::load<std::uint8_t>(from + i * simd::bytes::size);
  });
  return loaded;
}

/// Writes `size` bytes of each row. The inputs must be padded by a vector.
template <class Filter>
TENSOROPS_FLATTEN void blend_cached_rows(const std::byte* upper, const std::byte* lower,
                                         index_t size, const output_rows<Filter> rows) {
  constexpr index_t widening = Filter::widening;
  const auto write_at = [&]<index_t Vectors>(index_t offset, auto store) TENSOROPS_INLINE {
    rows.blend(load_vectors<Vectors * widening>(upper + offset * widening),
               load_vectors<Vectors * widening>(lower + offset * widening),
               [&](std::byte* row, index_t v, simd::bytes values) TENSOROPS_INLINE {
                 store(row + offset + v * simd::width,
                       widening > 1 ? simd::merge_windows(values) : values);
               });
  };
  if (size < simd::width) {
    return write_at.template operator()<1>(
        0, [size](std::byte* to, simd::bytes v) { simd::store_partial(to, v, size); });
  }
  constexpr index_t group = 4 / widening;
  index_t offset = 0;
  for (; offset + group * simd::width <= size; offset += group * simd::width) {
    write_at.template operator()<group>(offset, simd::store);
  }
  for (; offset < size; offset += simd::width) {
    write_at.template operator()<1>(std::min(offset, size - simd::width), simd::store);
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
