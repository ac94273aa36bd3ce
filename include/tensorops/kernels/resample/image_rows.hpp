// The interface between tensors and resize kernels: one plane of rows of contiguous pixels.
#pragma once

#include <tensorops/simd/isa.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct interval {
  index_t begin;
  index_t end;

  [[nodiscard]] index_t size() const { return end - begin; }
  [[nodiscard]] bool contains(interval other) const {
    return begin <= other.begin && other.end <= end;
  }
  /// The same interval, relative to `origin`.
  [[nodiscard]] interval relative_to(index_t origin) const {
    return {begin - origin, end - origin};
  }
  friend bool operator==(const interval&, const interval&) = default;
};

struct pixel_format {
  index_t channels;
  index_t element_size;
  bool reversed;  // the source has each pixel's channels in reverse

  [[nodiscard]] index_t size() const { return channels * element_size; }
  friend bool operator==(const pixel_format&, const pixel_format&) = default;
};

/// The source rows of one plane.
class image_rows {
 public:
  image_rows(const image_rows&) = delete;
  image_rows& operator=(const image_rows&) = delete;

  /// Column 0 of the first `required` row. Whole rows are readable, but only `columns` are valid,
  /// until the next call. `end` is a hint: the caller will continue up to that row.
  const std::byte* rows(interval required, interval columns, index_t end) {
    if (!available_rows_.contains(required) || !available_columns_.contains(columns)) {
      fetch(required, columns, end);
    }
    return first_ + (required.begin - available_rows_.begin) * stride_;
  }

  /// The number of rows from `y` on that the last call made available.
  [[nodiscard]] index_t get_available_rows(index_t y) const { return available_rows_.end - y; }
  [[nodiscard]] index_t stride() const { return stride_; }

 protected:
  image_rows() = default;
  ~image_rows() = default;

  virtual void fetch(interval required, interval columns, index_t end) = 0;

  const std::byte* first_ = nullptr;
  index_t stride_ = 0;
  interval available_rows_{};
  interval available_columns_{};
};

/// A region of one output plane. `data` is its first pixel.
struct output_region {
  interval rows;
  interval columns;
  std::byte* data;
  index_t stride;
};

/// What a kernel, once planned, needs from the source.
struct source_requirements {
  bool reversed;          // the kernel restores the order of reversed channels
  index_t min_row_bytes;  // a shorter row must be padded to this
  index_t band_rows;      // the maximum rows per request
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
