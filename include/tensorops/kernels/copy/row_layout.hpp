// Describes output rows as segments of source rows. Concat, stack, upsampling, channel flips and
// transposes of a short axis all reduce to this form.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// `size` bytes of each row of one source.
struct row_segment {
  std::size_t source;  // index into the list of addresses passed to `run`
  index_t offset;      // from that address
  index_t stride;      // between the source's rows
  index_t size;

  friend bool operator==(const row_segment&, const row_segment&) = default;
};

inline constexpr std::size_t max_row_segments = 64;

struct row_layout {
  std::span<const row_segment> segments;  // contiguous, in output order
  index_t out_stride;
  bool gaps_readable;  // all bytes between the first and the last row of each segment may be read
  copy_axis planes{1, 0, 0};  // further outputs, whose segments are in the same source rows

  friend bool operator==(const row_layout& a, const row_layout& b) {
    return a.out_stride == b.out_stride && a.gaps_readable == b.gaps_readable &&
           a.planes == b.planes && std::ranges::equal(a.segments, b.segments);
  }
};

/// Rows [begin, end).
struct row_range {
  index_t begin;
  index_t end;
};

/// The rows that must exist around a row, so that accesses which overrun it stay in bounds.
struct row_margin {
  index_t before = 0;
  index_t after = 0;

  /// For an access that ends `excess` bytes past a row's segment. False if no row covers it.
  bool try_reserve(index_t excess, index_t stride) {
    if (stride == 0) return false;
    index_t& rows = stride > 0 ? after : before;
    rows = std::max(rows, detail::ceil_div(excess, detail::magnitude(stride)));
    return true;
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
