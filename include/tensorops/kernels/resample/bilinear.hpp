// The filter of bilinear resizing: how taps are loaded into lanes, for each pixel size.
#pragma once

#include <tensorops/kernels/resample/bilinear_lanes.hpp>
#include <tensorops/kernels/resample/column_gather.hpp>

#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T>
class bilinear_filter {
  using math = bilinear_lanes<T>;
  using lanes = simd::vec<typename math::lane>;

 public:
  using lane = typename math::lane;
  using weight = typename math::row_weight;
  static constexpr index_t widening = size_of<lane> / size_of<T>;
  static constexpr bool interpolates = true;
  static constexpr bool has_row_sweep = true;
  static constexpr tap_layout layout = widening > 1 ? tap_layout::paired : tap_layout::separate;

  static constexpr std::size_t max_windows = max_gather_windows;

  static constexpr bool blends_from_upper = sizeof(T) > 1;

  static void build_row_weights(const tap_table& taps, weight* weights) {
    for (index_t y = 0, end = taps.size; y < end; ++y) {
      weights[y] = math::get_row_weight(taps.weight[y], taps.first[y] != taps.second[y]);
    }
  }

  /// The size of the per-thread `scratch` of `resize_row`, for any pixel up to `pixel_size`.
  static index_t get_scratch_bytes(index_t output_count, index_t pixel_size) {
    return 2 * get_packed_row_bytes(output_count, std::min(pixel_size, max_packed_pixel_bytes)) +
           2 * pixel_size + 2 * simd::width;
  }

  void reserve(index_t output_count) { weights_.reserve(output_count * max_packed_pixel_bytes); }

  /// Builds the horizontal weights. `gather` is null if they are for `resize_row`.
  void build(const tap_table& taps, pixel_format pixel, column_gather<layout>* gather) {
    if (gather != nullptr) return gather->set_weights(build_column_weights(taps));
    packs_pixels_ = pixel.size() <= max_packed_pixel_bytes;
    if (!packs_pixels_) {
      taps.convert_weights(weights_, math::weight);
      return;
    }
    lane* const flat = weights_.reserve(taps.size * pixel.channels);
    for (index_t x = 0; x < taps.size; ++x) {
      simd::store(flat + x * pixel.channels,
                  xsimd::batch<lane, simd::arch_128>(math::weight(taps.weight[x])));
    }
  }

  /// Builds a horizontal weight for each column, for the function that `with_blend` selects.
  const lane* build_column_weights(const tap_table& taps) {
    if constexpr (sizeof(T) == 1) {
      is_coarse_ = taps.has_weights_in_steps(math::coarse_steps);
      if (is_coarse_) return taps.convert_weights(weights_, math::coarse_weight);
    }
    return taps.convert_weights(weights_, math::gathered_weight);
  }

  /// Calls `visit(blend)`, where `blend(taps..., weights)` matches the gather's weight format.
  void with_blend(auto visit) const {
    if constexpr (sizeof(T) == 1) {
      if (is_coarse_) return visit(blend_coarse{});
    }
    visit(blend_taps{});
  }

  void resize_row(const tap_table& taps, interval columns, index_t pixel_size,
                  std::span<const std::byte> row, std::byte* scratch, std::byte* out) const {
    const index_t packed_bytes = packs_pixels_ ? get_packed_row_bytes(taps.size, pixel_size) : 0;
    const lane* const weights = weights_.data();
    const auto visit_pixels = [&](index_t read_bytes, auto visit) {
      for_each_pixel(taps, columns, pixel_size, row, read_bytes, scratch + 2 * packed_bytes, visit);
    };
    if (packs_pixels_) {
      // The taps of small pixels are packed into two contiguous rows, and blended as vectors.
      const std::array packed{scratch, scratch + packed_bytes};
      visit_pixels(max_packed_pixel_bytes, [=](index_t x, const std::byte* a, const std::byte* b) {
        move_bytes<max_packed_pixel_bytes>(a, packed[0] + x * pixel_size);
        move_bytes<max_packed_pixel_bytes>(b, packed[1] + x * pixel_size);
      });
      for (index_t offset = columns.begin * pixel_size; offset < columns.end * pixel_size;
           offset += chunk) {
        blend_into(out + offset * widening, packed[0] + offset, packed[1] + offset,
                   simd::load<lane>(weights + offset / size_of<T>));
      }
    } else if (widening == 1 && pixel_size <= 16) {
      // Wider accesses would mostly cross cache lines.
      visit_pixels(16, [=](index_t x, const std::byte* a, const std::byte* b) {
        const auto load = simd::load<lane, simd::arch_128>;
        simd::store(out + x * pixel_size,
                    math::blend(simd::opaque(load(a)), load(b),
                                xsimd::batch<lane, simd::arch_128>(weights[x])));
      });
    } else {
      visit_pixels(detail::round_up(pixel_size, chunk),
                   [=](index_t x, const std::byte* a, const std::byte* b) {
                     const lanes w(weights[x]);
                     std::byte* const to = out + x * pixel_size * widening;
                     blend_into(to, a, b, w);
                     for (index_t offset = chunk; offset < pixel_size; offset += chunk) {
                       blend_into(to + offset * widening, a + offset, b + offset, w);
                     }
                   });
    }
  }

  static simd::bytes subtract(simd::bytes lower, simd::bytes upper) {
    return simd::as<std::uint8_t>(simd::as<lane>(lower) - simd::as<lane>(upper));
  }

  /// Returns a function that computes one output vector from `get_taps(half)`. Two halves are
  /// narrowed per window.
  static auto get_row_blend(weight row_weight) {
    return [w = math::broadcast(row_weight)](auto get_taps) {
      return math::finish([&](std::size_t half) { return math::blend_rows(get_taps(half), w); });
    };
  }

 private:
  // Source bytes that fill a vector of lanes.
  static constexpr index_t chunk = simd::width / widening;
  static constexpr index_t max_packed_pixel_bytes = 4;

  struct blend_taps {
    simd::bytes operator()(simd::bytes pairs, simd::bytes weights) const {
      return simd::as<std::uint8_t>(math::blend_pairs(pairs, simd::as<lane>(weights)));
    }
    simd::bytes operator()(simd::bytes first, simd::bytes second, simd::bytes weights) const {
      return simd::as<std::uint8_t>(
          math::blend(simd::as<lane>(first), simd::as<lane>(second), simd::as<lane>(weights)));
    }
  };

  struct blend_coarse {
    simd::bytes operator()(simd::bytes pairs, simd::bytes weights) const {
      return simd::as<std::uint8_t>(math::blend_coarse(pairs, weights));
    }
  };

  static index_t get_packed_row_bytes(index_t output_count, index_t pixel_size) {
    return detail::round_up(output_count * pixel_size, 64) + 64;
  }

  static void blend_into(std::byte* out, const std::byte* a, const std::byte* b, lanes w) {
    simd::store(out, math::blend(simd::opaque(math::load(a)), math::load(b), w));
  }

  // Calls `visit(x, a, b)` with the addresses of each column's taps, from which it may read
  // `read_bytes`. That exceeds the pixel size, so the last pixels of a row come from a padded copy.
  static void for_each_pixel(const tap_table& taps, interval columns, index_t size,
                             std::span<const std::byte> row, index_t read_bytes, std::byte* tail,
                             auto visit) {
    const index_t* const first = taps.first;
    const index_t* const second = taps.second;
    index_t unpadded_end = columns.end;
    while (unpadded_end > columns.begin &&
           second[unpadded_end - 1] * size + read_bytes > std::ssize(row)) {
      --unpadded_end;
    }
    const auto loop = [&](interval range, const std::byte* data, index_t origin) {
      for (index_t x = range.begin; x < range.end; ++x) {
        visit(x, data + (first[x] * size - origin), data + (second[x] * size - origin));
      }
    };
    loop({columns.begin, unpadded_end}, row.data(), 0);
    if (unpadded_end == columns.end) return;
    const index_t origin = first[unpadded_end] * size;
    copy_bytes(row.data() + origin, tail, std::ssize(row) - origin);
    loop({unpadded_end, columns.end}, tail, origin);
  }

  buffer<lane> weights_;  // for each element if `packs_pixels_`, and else for each pixel
  bool packs_pixels_ = false;
  bool is_coarse_ = false;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
