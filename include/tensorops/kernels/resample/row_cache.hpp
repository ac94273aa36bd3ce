// The bookkeeping of a cache of consecutive rows. Its owner holds the memory.
#pragma once

#include <tensorops/kernels/resample/image_rows.hpp>

#include <algorithm>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// A stride for rows of `bytes`. An odd number of cache lines maps rows to different cache sets,
/// and one extra line pads the last vector.
inline index_t get_padded_stride(index_t bytes) {
  return ((detail::ceil_div(bytes, 64) + 1) | 1) * 64;
}

/// The valid region of a row cache. It extends to the right, for consecutive tiles of long rows,
/// and slides down, for filters whose taps overlap.
class row_cache {
 public:
  [[nodiscard]] interval rows() const { return rows_; }
  [[nodiscard]] interval columns() const { return columns_; }

  void invalidate() { rows_ = {}; }

  /// Whether `extend` can complete the region.
  [[nodiscard]] bool can_extend(interval rows, interval columns) const {
    return rows_.contains(rows) && columns_.contains({columns.begin, columns.begin});
  }

  [[nodiscard]] bool holds_exactly(interval rows, interval columns) const {
    return rows_ == rows && columns_ == columns;
  }

  void set(interval rows, interval columns) {
    rows_ = rows;
    columns_ = columns;
  }

  /// Starts to cache `rows`, with no valid columns.
  void reset(interval rows, index_t first_column) { set(rows, {first_column, first_column}); }

  /// Calls `compute(rows, columns)` for the missing columns before `end`, if there are any.
  void extend(index_t end, auto compute) {
    if (end <= columns_.end) return;
    compute(rows_, interval{columns_.end, end});
    columns_.end = end;
  }

  /// The end of the rows from `first_row` on whose `columns` are valid.
  [[nodiscard]] index_t get_reusable_end(index_t first_row, interval columns) const {
    const bool is_cached = rows_.contains({first_row, first_row + 1}) && columns_.contains(columns);
    return is_cached ? rows_.end : first_row;
  }

  /// Caches `columns` of `rows`. Reusable rows move to the start of `data`, where column 0 of the
  /// first row is, and `compute(rows, columns)` fills the others.
  void slide(interval rows, interval columns, std::byte* data, index_t stride, index_t pixel_size,
             auto compute) {
    const index_t reusable_end = std::min(get_reusable_end(rows.begin, columns), rows.end);
    std::byte* const first = data + columns.begin * pixel_size;
    for (index_t y = rows.begin; y < reusable_end && rows.begin != rows_.begin; ++y) {
      std::memcpy(first + (y - rows.begin) * stride, first + (y - rows_.begin) * stride,
                  detail::to_size(columns.size() * pixel_size));
    }
    invalidate();  // in case `compute` throws
    if (reusable_end < rows.end) compute(interval{reusable_end, rows.end}, columns);
    set(rows, columns);
  }

 private:
  interval rows_{};
  interval columns_{};
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
