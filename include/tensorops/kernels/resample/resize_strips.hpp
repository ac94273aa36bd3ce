// Resizes a band of narrow pixels in vertical strips of a few vectors.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/kernels/resample/column_gather.hpp>
#include <tensorops/kernels/resample/resize_band.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// `Blend` turns gathered taps into a vector of lanes.
template <class Filter, class Blend>
class strip_writer {
  using gather = column_gather<Filter::layout>;
  using band = resize_band<Filter>;
  static constexpr std::size_t widening = Filter::widening;

 public:
  /// Writes `bytes` of each row to `out`. They are relative to the first planned column.
  template <std::size_t Windows = Filter::max_windows>
  static void write(const gather& plan, const band& rows, interval bytes, std::byte* out,
                    index_t stride) {
    if constexpr (Windows > 1) {
      if (plan.windows() < Windows) return write<Windows - 1>(plan, rows, bytes, out, stride);
    }
    if constexpr (gather::may_share(Windows)) {
      if (plan.shares_windows()) {
        return write_with(get_loops<Windows, true>(), plan, rows, bytes, out, stride);
      }
    }
    write_with(get_loops<Windows, false>(), plan, rows, bytes, out, stride);
  }

 private:
  struct sized_loop {
    void (*run)(const gather&, const band&, interval, std::byte*, index_t);
    index_t vectors;
  };

  struct loops {
    sized_loop wide;
    sized_loop narrow;
  };

  template <std::size_t Windows, bool Shares>
  static loops get_loops() {
    // Each window has a table, and each vector of lanes takes about three registers more.
    constexpr std::size_t max_lane_vectors = std::bit_floor(simd::registers / (Windows + 3));
    constexpr std::size_t vectors =
        std::min<std::size_t>(max_lane_vectors, gather::padding_vectors) / widening;
    return {{write_strips<Windows, vectors, Shares>, vectors},
            {write_strips<Windows, 1, Shares>, 1}};
  }

  static index_t get_output_bytes_per_vector(const gather& plan) {
    return plan.get_window_output_bytes() * index_t{simd::windows_per_vector};
  }

  static void write_with(const loops& kernels, const gather& plan, const band& rows, interval bytes,
                         std::byte* out, index_t stride) {
    constexpr index_t max_strip_bytes = gather::padding_vectors * simd::width;
    const index_t unit = get_output_bytes_per_vector(plan);
    // Trimmed windows are stored whole; the next strip overwrites the excess bytes.
    const index_t overrun = simd::window_width - plan.get_window_output_bytes();
    // The last strip may overrun into the next row, if all other strips are written after it.
    if (rows.spare_bytes >= max_strip_bytes && overrun == 0 && bytes.begin % unit == 0) {
      const index_t size = bytes.size() % (kernels.wide.vectors * unit);
      bytes.end -= size;
      const sized_loop one_strip = size > unit ? kernels.wide : kernels.narrow;
      one_strip.run(plan, rows, {bytes.end, bytes.end + size}, out + bytes.size(), stride);
    }
    for (index_t offset = bytes.begin - bytes.begin % unit; offset < bytes.end;) {
      const auto [run, vectors] =
          bytes.end - offset > kernels.wide.vectors * unit / 2 ? kernels.wide : kernels.narrow;
      const index_t width = vectors * unit;
      const index_t full_strips = offset < bytes.begin ? 0 : (bytes.end - overrun - offset) / width;
      const interval strips{offset, offset + std::max<index_t>(full_strips, 1) * width};
      if (full_strips > 0) {
        run(plan, rows, strips, out + (offset - bytes.begin), stride);
      } else {
        alignas(simd::width) std::array<std::byte, max_band_rows * max_strip_bytes> edge;
        run(plan, rows, strips, edge.data(), max_strip_bytes);
        const interval valid{std::max(offset, bytes.begin), std::min(strips.end, bytes.end)};
        copy_rows(edge.data() + (valid.begin - offset), out + (valid.begin - bytes.begin),
                  valid.size(), {std::ssize(rows.weights), max_strip_bytes, stride});
      }
      offset = strips.end;
    }
  }

  template <std::size_t Windows, std::size_t Vectors, bool Shares>
  TENSOROPS_FLATTEN static void write_strips(const gather& plan, const band& source_band,
                                             interval bytes, std::byte* out, index_t stride) {
    const band rows = source_band;
    const index_t unit = get_output_bytes_per_vector(plan);
    for (index_t vector = bytes.begin / unit; vector * unit < bytes.end;
         vector += index_t{Vectors}) {
      write_strip<Windows, Vectors, Shares>(plan, rows, vector, out + (vector * unit - bytes.begin),
                                            stride);
    }
  }

  template <std::size_t Windows, std::size_t Vectors, bool Shares>
  static void write_strip(const gather& plan, const band& source_band, index_t vector,
                          std::byte* out, index_t stride) {
    const typename gather::template reader<Windows, Vectors * widening, Shares> taps(
        plan, detail::to_size(vector) * widening);
    // Hardware prefetchers miss this access pattern. Two strips cover the latency of main memory.
    const index_t prefetch_distance = 2 * index_t{Vectors} * source_band.source_bytes_per_vector;
    const index_t pitch =
        gather::may_trim(Windows, Shares) ? plan.get_window_output_bytes() : simd::window_width;
    const auto read = [&](const std::byte* row, auto& lanes) TENSOROPS_INLINE {
      taps.read(row, row + prefetch_distance, Blend{}, lanes);
    };
    const auto write = [&](const auto& rows, auto weight) TENSOROPS_INLINE {
      const auto blend_rows = Filter::get_row_blend(weight);
      simd::unrolled<Vectors>([&](std::size_t v) TENSOROPS_INLINE {
        const std::size_t offset = v * simd::bytes::size;
        if (offset % 64 == 0) simd::prefetch(out + offset + Vectors * simd::bytes::size + 63);
        const simd::bytes blended =
            blend_rows([&](std::size_t half) { return rows[v * widening + half]; });
        if (pitch < simd::window_width) {
          simd::store_windows(out + static_cast<index_t>(v * simd::windows_per_vector) * pitch,
                              blended, pitch);
        } else {
          simd::store(out + offset, blended);
        }
      });
      out += stride;
    };
    source_band.template for_each_row<Vectors * widening>(read, write);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
