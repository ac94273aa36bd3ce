// Warps one tile in two passes: positions become offsets and fractions, and a sampler blends the
// taps. All taps must lie in memory, so neither pass knows about borders.
#pragma once

#include <tensorops/kernels/warp/projection.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

inline constexpr index_t max_warp_columns = 64;

/// Beyond this many source columns for each output column, blending whole rows does not pay.
inline constexpr index_t max_separable_step = 4;
inline constexpr index_t max_blended_row_bytes = 16 * max_separable_step * max_warp_columns;

/// A window's extents must be below this, which leaves a position 32 fraction bits in a double.
inline constexpr index_t max_window_extent = index_t{1} << 19;

/// A vector of output pixels.
struct warp_taps {
  static constexpr index_t size = simd::lanes<std::int32_t>;

  alignas(simd::width) std::array<std::int32_t, size> offsets;  // of the upper left taps
  simd::vec<std::uint32_t> x_fractions;                         // 32 fraction bits
  simd::vec<std::uint32_t> y_fractions;
};

/// The part of the source that a tile reads, with packed pixels. It spans less than 2^31 bytes.
struct warp_window {
  const std::byte* data;
  std::array<index_t, 2> origin;  // the source index of `data`: y, then x
  index_t row_stride;
  index_t pixel_size;
  index_t column_count;
};

/// Rows of whole vectors of pixels.
struct warp_batch {
  const warp_taps* taps;
  index_t vectors_per_row;
  index_t row_count;
  std::byte* out;
  index_t out_stride;
};

/// The rows and the columns of a tile, each as the taps of a single row.
struct separable_batch {
  const warp_taps* rows;
  const warp_taps* columns;  // offsets are in a blended row
  index_t row_count;
  index_t vectors_per_row;
  std::byte* out;
  index_t out_stride;
};

struct warp_sampler {
  void (*sample)(const warp_window&, const warp_batch&);
  /// Blends two source rows first, and then samples that row. One of the two functions is null.
  void (*sample_separable)(const warp_window&, const separable_batch&);
  index_t blended_pixel_size;
  index_t overread;  // bytes that they may read after the right tap
  index_t overrun;   // bytes that they may write after the last vector of each row
};

using position_limits = std::array<position_range, 2>;  // y, then x

/// Computes the taps of up to `max_warp_columns` columns, one row at a time.
template <bool Perspective, bool Clamps>
class tap_generator {
  using doubles = simd::doubles;
  using dwords = simd::vec<std::uint32_t>;

 public:
  static constexpr std::size_t max_vectors = max_warp_columns / warp_taps::size;

  /// An offset is the sum of the indices, less `origin`, times `strides`.
  tap_generator(const projection& map, const position_limits& limits, std::array<index_t, 2> origin,
                std::array<index_t, 2> strides, interval columns)
      : map_(map), vector_count_(detail::ceil_div(columns.size(), warp_taps::size)) {
    simd::unrolled<2>([&](std::size_t axis) {
      low_[axis] = limits[axis].min;
      high_[axis] = limits[axis].max;
      shifts_[axis] = simd::opaque(doubles(shift - static_cast<double>(origin[axis])));
      strides_[axis] = simd::opaque(dwords(static_cast<std::uint32_t>(strides[axis])));
    });
    excess_ = (strides_[0] + strides_[1]) * high_half_of_shift;

    // Of the four pixels of each block, one vector of doubles has the first two and the next the
    // others. Spare lanes repeat the last column.
    static constexpr std::array<double, 8> lane_columns{0, 1, 4, 5, 8, 9, 12, 13};
    for (index_t i = 0; i < 2 * vector_count_; ++i) {
      const index_t first = columns.begin + i / 2 * warp_taps::size + i % 2 * 2;
      const doubles x =
          xsimd::min(simd::load<double>(lane_columns.data()) + static_cast<double>(first),
                     doubles(static_cast<double>(columns.end - 1)));
      auto& terms = column_terms_[detail::to_size(i)];
      terms[0] = map.axes[0].get_column_term(x);
      terms[1] = map.axes[1].get_column_term(x);
      if constexpr (Perspective) terms[2] = map.denominator.get_column_term(x);
    }
  }

  [[nodiscard]] index_t get_vector_count() const { return vector_count_; }

  void generate(index_t row, warp_taps* __restrict taps) const {
    const std::array row_terms{map_.axes[0].get_row_term(row), map_.axes[1].get_row_term(row),
                               Perspective ? map_.denominator.get_row_term(row) : doubles(1.0)};
    for (std::size_t i = 0; i < 2 * detail::to_size(vector_count_); i += 2, ++taps) {
      const std::array first = get_shifted_positions(column_terms_[i], row_terms);
      const std::array second = get_shifted_positions(column_terms_[i + 1], row_terms);
      const auto [y_fractions, rows] = simd::unzip_blocks(first[0], second[0]);
      const auto [x_fractions, columns] = simd::unzip_blocks(first[1], second[1]);
      simd::store(taps->offsets.data(), simd::as<std::uint32_t>(rows) * strides_[0] +
                                            simd::as<std::uint32_t>(columns) * strides_[1] -
                                            excess_);
      taps->x_fractions = simd::as<std::uint32_t>(x_fractions);
      taps->y_fractions = simd::as<std::uint32_t>(y_fractions);
    }
  }

 private:
  // Adding 2^20 leaves the fraction in the low half of a double, and the index in the high half.
  static constexpr double shift = 0x1p20;
  static constexpr std::uint32_t high_half_of_shift = 0x41300000;

  using terms_type = std::array<doubles, Perspective ? 3 : 2>;

  [[nodiscard]] std::array<simd::floats, 2> get_shifted_positions(
      const terms_type& column_terms, const std::array<doubles, 3>& row_terms) const {
    const auto get_sum = [&](std::size_t k) {
      return simd::opaque(column_terms[k] + row_terms[k]);
    };
    std::array positions{get_sum(0), get_sum(1)};
    if constexpr (Perspective) {
      const doubles factor = projection::get_reciprocal(get_sum(2));
      positions = {simd::opaque(positions[0] * factor), simd::opaque(positions[1] * factor)};
    }
    const auto finish = [&](std::size_t axis) {
      const doubles position =
          Clamps ? xsimd::min(xsimd::max(positions[axis], low_[axis]), high_[axis])
                 : positions[axis];
      return simd::as<float>(position + shifts_[axis]);
    };
    return {finish(0), finish(1)};
  }

  projection map_;
  index_t vector_count_;
  std::array<doubles, 2> low_;
  std::array<doubles, 2> high_;
  std::array<doubles, 2> shifts_;
  std::array<dwords, 2> strides_;
  dwords excess_;
  std::array<terms_type, 2 * max_vectors> column_terms_;
};

template <bool Perspective, bool Clamps>
TENSOROPS_FLATTEN TENSOROPS_NOINLINE void warp_tile(const projection& map,
                                                    const position_limits& limits,
                                                    const warp_window& window,
                                                    const warp_sampler& sampler,
                                                    const output_region& tile) {
  using generator = tap_generator<Perspective, Clamps>;
  const generator positions(map, limits, window.origin, {window.row_stride, window.pixel_size},
                            tile.columns);
  const index_t vector_count = positions.get_vector_count();
  std::array<warp_taps, 4 * generator::max_vectors> batch;
  const index_t batch_rows = std::ssize(batch) / vector_count;
  for (index_t y = tile.rows.begin; y < tile.rows.end; y += batch_rows) {
    const index_t row_count = std::min(batch_rows, tile.rows.end - y);
    for (index_t i = 0; i < row_count; ++i) {
      positions.generate(y + i, batch.data() + i * vector_count);
    }
    sampler.sample(window, {batch.data(), vector_count, row_count,
                            tile.data + (y - tile.rows.begin) * tile.stride, tile.stride});
  }
}

/// For a separable projection, and at most `max_warp_columns` rows.
template <class = void>
TENSOROPS_FLATTEN TENSOROPS_NOINLINE void warp_separable_tile(const projection& map,
                                                              const position_limits& limits,
                                                              const warp_window& window,
                                                              const warp_sampler& sampler,
                                                              const output_region& tile) {
  using generator = tap_generator<false, true>;
  std::array<std::array<warp_taps, generator::max_vectors>, 2> taps;
  projection transposed = map;
  for (projection::row& row : transposed.axes) std::swap(row.per_column, row.per_row);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const bool is_x = axis == 1;
    generator(is_x ? map : transposed, limits, window.origin,
              {is_x ? 0 : window.row_stride, is_x ? sampler.blended_pixel_size : 0},
              is_x ? tile.columns : tile.rows)
        .generate(0, taps[axis].data());
  }
  sampler.sample_separable(
      window, {taps[0].data(), taps[1].data(), tile.rows.size(),
               detail::ceil_div(tile.columns.size(), warp_taps::size), tile.data, tile.stride});
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
