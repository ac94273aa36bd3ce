// Source positions of a warp, in double. Every operation is rounded on its own, so a position
// depends neither on the compiler nor on the tile, and is monotonic in each term.
#pragma once

#include <tensorops/kernels/resample/image_rows.hpp>
#include <tensorops/kernels/round_to_type.hpp>
#include <tensorops/simd/blocks.hpp>

#include <array>
#include <bit>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Unlike `std::isfinite`, it also works under -ffast-math.
inline bool is_finite(double value) {
  return (std::bit_cast<std::uint64_t>(round_to_type(value)) >> 52 & 0x7ff) != 0x7ff;
}

/// A closed range of source positions.
struct position_range {
  double min;
  double max;
};

/// Maps a destination (x, y) to the source: the rows of a 3x3 matrix.
struct projection {
  struct row {
    double per_column;
    double per_row;
    double offset;

    [[nodiscard]] simd::doubles get_column_term(simd::doubles x) const {
      return simd::opaque(x * per_column);
    }
    [[nodiscard]] simd::doubles get_row_term(index_t y) const {
      return simd::opaque(simd::opaque(simd::doubles(static_cast<double>(y)) * per_row) + offset);
    }

    /// The least and the greatest value in a tile.
    [[nodiscard]] position_range get_range(interval rows, interval columns) const {
      const auto evaluate = [&](bool is_max) {
        const index_t x = (per_column >= 0) == is_max ? columns.end - 1 : columns.begin;
        const index_t y = (per_row >= 0) == is_max ? rows.end - 1 : rows.begin;
        return simd::opaque(get_column_term(static_cast<double>(x)) + get_row_term(y)).get(0);
      };
      return {evaluate(false), evaluate(true)};
    }
  };

  std::array<row, 2> axes;  // y, then x
  row denominator{0, 0, 1};

  /// `corners` are left, top, right and bottom, where pixel i covers [i, i + 1).
  static projection from_box(const std::array<float, 4>& corners, index_t height, index_t width) {
    const auto get_step = [](double first, double last, index_t count) {
      return round_to_type(round_to_type(last - first) / round_to_type(static_cast<double>(count)));
    };
    const auto get_offset = [](double first, double step) {
      return first + round_to_type(0.5 * round_to_type(step - 1));
    };
    const double y_step = get_step(corners[1], corners[3], height);
    const double x_step = get_step(corners[0], corners[2], width);
    return {{row{0, y_step, get_offset(corners[1], y_step)},
             row{x_step, 0, get_offset(corners[0], x_step)}}};
  }

  [[nodiscard]] bool is_affine() const {
    return denominator.per_column == 0 && denominator.per_row == 0 && denominator.offset == 1;
  }

  /// Whether y depends only on the row, and x only on the column, by at most `max_step` for each.
  [[nodiscard]] bool is_separable(double max_step) const {
    const double step = axes[1].per_column;
    return is_affine() && axes[0].per_column == 0 && axes[1].per_row == 0 && step <= max_step &&
           step >= -max_step;
  }

  static simd::doubles get_reciprocal(simd::doubles v) {
    return simd::opaque(simd::opaque(simd::doubles(1.0)) / v);
  }

  /// Bounds the positions of a tile by interval arithmetic. False if one may not be finite; for a
  /// single pixel, false if it is not.
  bool try_get_bounds(interval rows, interval columns,
                      std::array<position_range, 2>& bounds) const {
    bounds = {axes[0].get_range(rows, columns), axes[1].get_range(rows, columns)};
    if (!is_affine()) {
      const auto [low, high] = denominator.get_range(rows, columns);
      if (!is_finite(low) || !is_finite(high) || (low <= 0 && high >= 0)) return false;
      const double a = get_reciprocal(low).get(0);
      const double b = get_reciprocal(high).get(0);
      for (position_range& range : bounds) {
        const position_range factors = range;
        range.min = range.max = round_to_type(factors.min * a);
        for (const double product :
             {factors.min * a, factors.min * b, factors.max * a, factors.max * b}) {
          if (!is_finite(product)) return false;
          range.min = product < range.min ? product : range.min;
          range.max = product > range.max ? product : range.max;
        }
      }
    }
    return is_finite(bounds[0].min) && is_finite(bounds[0].max) && is_finite(bounds[1].min) &&
           is_finite(bounds[1].max);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
