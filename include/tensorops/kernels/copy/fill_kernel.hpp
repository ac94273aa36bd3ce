// Fills lines with copies of a run of any size, such as an element or a pixel.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/simd/shuffle.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::kernels {

class fill_kernel {
 public:
  /// Whether a vector can be filled with copies of a run of `size` bytes.
  static constexpr bool has_pattern(index_t size) {
    return is_lane_size(size) || (simd::has_shuffle && size <= 16);
  }

  /// A line is `count` runs of `size` bytes, and at least a vector.
  fill_kernel(index_t size, index_t count)
      : size_(size), line_bytes_(size * count), prefix_bytes_(line_bytes_) {
    // The stores of other sizes overlap, so a long line is faster as copies of its first runs.
    const index_t min_prefix_bytes = has_pattern(size) || size > 2 * simd::width ? 768 : 192;
    if (line_bytes_ > 2 * min_prefix_bytes && simd::width % size != 0) {
      prefix_bytes_ = detail::round_up(min_prefix_bytes, size);
    }
    if (!has_pattern(size) || is_lane_size(size)) return;
    const index_t half = get_half_size();
    for (index_t phase = 0; std::uint8_t& index : indices_) {
      index = static_cast<std::uint8_t>(phase < half ? phase : 8 + phase - (size - half));
      if (++phase == size) phase = 0;
    }
  }

  /// Fills one line from one run at each position on `lines`.
  TENSOROPS_NOINLINE void run(const std::byte* in, std::byte* out, copy_axis lines) const {
    if (prefix_bytes_ == line_bytes_) return write_prefixes(in, out, lines);
    constexpr index_t cached_bytes = 4096;
    for (index_t i = 0; i < lines.count; ++i) {
      std::byte* const line = out + i * lines.out_stride;
      write_prefixes(in + i * lines.in_stride, line, {1, 0, 0});
      for (index_t filled = prefix_bytes_, period = filled; filled < line_bytes_;) {
        copy_bytes(line, line + filled, std::min(period, line_bytes_ - filled));
        filled += period;
        if (period < cached_bytes) period = filled;
      }
    }
  }

 private:
  // Two loads of this size cover a run.
  [[nodiscard]] index_t get_half_size() const { return size_ > 8 ? 8 : size_ > 4 ? 4 : 2; }

  // The first and the last `half` bytes of a run, in alternate 8-byte lanes.
  static simd::bytes load_halves(const std::byte* in, index_t size, index_t half) {
    const auto load = [&](auto first) {
      auto last = first;
      std::memcpy(&first, in, sizeof(first));
      std::memcpy(&last, in + size - half, sizeof(last));
      using words = simd::vec<std::uint64_t>;
      return simd::as<std::uint8_t>(simd::zip(words(first), words(last))[0]);
    };
    if (half == 2) return load(std::uint16_t{});
    return half == 4 ? load(std::uint32_t{}) : load(std::uint64_t{});
  }

  TENSOROPS_NOINLINE void write_prefixes(const std::byte* in, std::byte* out,
                                         copy_axis lines) const {
    const index_t size = size_;
    const index_t bytes = prefix_bytes_;
    const auto for_each_line = [&](auto write) TENSOROPS_INLINE {
      for (index_t i = 0; i < lines.count; ++i) {
        write(in + i * lines.in_stride, out + i * lines.out_stride);
      }
    };
    if (is_lane_size(size)) {
      for_each_line([&](const std::byte* run, std::byte* line) {
        fill_bytes(broadcast_element(run, size), line, bytes);
      });
    } else if (has_pattern(size)) {
      const index_t half = get_half_size();
      const index_t step = simd::width - simd::width % size;
      const index_t last = bytes - simd::width;
      const simd::bytes indices = simd::load<std::uint8_t>(indices_.data());
      const simd::bytes last_indices = simd::load<std::uint8_t>(indices_.data() + last % size);
      for_each_line([&](const std::byte* run, std::byte* line) {
        const simd::bytes halves = load_halves(run, size, half);
        const simd::bytes pattern = simd::shuffle(halves, indices);
        for (index_t i = 0; i < last; i += step) simd::store(line + i, pattern);
        simd::store(line + last, simd::shuffle(halves, last_indices));
      });
    } else if (size > 2 * simd::width) {
      for_each_line([&](const std::byte* run, std::byte* line) {
        for (index_t i = 0; i < bytes; i += size) copy_long_row(run, line + i, size);
      });
    } else {
      for_each_line([&, count = bytes / size](const std::byte* run, std::byte* line) {
        copy_rows(run, line, size, {count, 0, size});
      });
    }
  }

  index_t size_;
  index_t line_bytes_;
  index_t prefix_bytes_;  // the part of a line that is written from the run itself
  std::array<std::uint8_t, simd::width + 16> indices_;  // into `load_halves`, for each line byte
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
