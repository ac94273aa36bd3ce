// Bilinear sampling of floats and 16-bit elements, in float arithmetic: vertically, and then
// horizontally. uint16 is computed as int16, less 32768.
#pragma once

#include <tensorops/kernels/elementwise/cast.hpp>
#include <tensorops/kernels/warp/sample_loops.hpp>

#include <algorithm>
#include <array>
#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T>
class float_sampler {
 public:
  static constexpr index_t max_channels = 1024;

  /// The separable samplers give the same results as the others.
  static warp_sampler select(index_t channels, bool is_separable) {
    const index_t unused = channels == 1 ? 0 : std::max<index_t>(4 - channels, 0) * size_of<T>;
    if (is_separable && channels <= 4) {
      return {nullptr, channels == 1 ? sample_separable<true> : sample_separable<false>,
              channels * size_of<float>, step, unused};
    }
    return {channels == 1 ? sample_lanes : sample_blocks, nullptr, 0, unused, unused};
  }

 private:
  using ints = simd::ints;
  using floats = simd::floats;
  static constexpr bool is_float = std::is_same_v<T, float>;
  static constexpr index_t step = simd::lanes<float> * size_of<T>;

  static floats get_weights(simd::vec<std::uint32_t> fractions) {
    return simd::opaque(to_floats(simd::as<std::int32_t>(fractions >> 8)) * 0x1p-24F);
  }

  template <int Lane>
  static floats broadcast_weights(floats weights, block_lane<Lane> /*lane*/) {
    return simd::as<float>(simd::broadcast_in_blocks<Lane>(simd::as<std::int32_t>(weights)));
  }

  // With `IsCareful`, a tap of weight 0 cannot make the result NaN, nor can two equal infinities.
  template <bool IsCareful>
  struct interpolator {
    floats operator()(floats a, floats b, floats weight) const {
      const floats result = simd::opaque(a - simd::multiply_unfused(simd::opaque(a - b), weight));
      if constexpr (!IsCareful) return result;
      return xsimd::select(xsimd::isnan(result) & ((weight == 0.0F) | (a == b)), a, result);
    }
  };

  // `compute(interpolate)` returns an array of vectors. Care changes only results that are NaN.
  static auto evaluate(const auto& compute) {
    const auto results = compute(interpolator<false>{});
    if constexpr (is_float) {
      floats sum = results[0];
      simd::unrolled<sizeof(results) / sizeof(floats) - 1>(
          [&](std::size_t i) { sum += results[i + 1]; });
      if (xsimd::any(xsimd::isnan(sum))) [[unlikely]] {
        return compute(interpolator<true>{});
      }
    }
    return results;
  }

  static floats interpolate_once(floats a, floats b, floats weight) {
    return evaluate([&](auto interpolate) { return std::array{interpolate(a, b, weight)}; })[0];
  }

  static ints toggle_sign(ints v) {
    return std::is_unsigned_v<T> ? v ^ static_cast<std::int32_t>(0x80008000) : v;
  }

  static floats convert_high_words(ints v) { return to_floats(toggle_sign(v) >> 16); }

  // The left and the right taps of one channel, in a row of U.
  template <class U>
  static std::array<floats, 2> load_adjacent(const std::byte* row, const warp_taps& taps) {
    if constexpr (std::is_same_v<U, float>) {
      return simd::unzip_blocks(simd::as<float>(gather_half(row, taps, 0)),
                                simd::as<float>(gather_half(row, taps, 1)));
    } else {
      const ints pairs = gather_dwords(row, taps);
      return {convert_high_words(pairs << 16), convert_high_words(pairs)};
    }
  }

  // Four channels of pixel `lane` of each block, in a row of U.
  template <class U>
  static floats load_channels(const std::byte* row, const warp_taps& taps, std::size_t lane) {
    if constexpr (std::is_same_v<U, float>) {
      return simd::opaque(simd::as<float>(gather_blocks(row, taps, lane)));
    } else {
      const auto words = simd::as<std::uint16_t>(gather_half(row, taps, lane / 2));
      return convert_high_words(simd::as<std::int32_t>(simd::zip(words, words)[lane % 2]));
    }
  }

  // Stores the four elements of each block k from `first` to `end` at `get_address(k)`.
  static void store_each_block(floats values, const auto& get_address, index_t first, index_t end) {
    ints bits = simd::as<std::int32_t>(values);
    if constexpr (!is_float) {
      const ints codes = round_code(values);
      bits = toggle_sign(simd::as<std::int32_t>(simd::narrow_blocks<std::int16_t>(codes, codes)));
    }
    simd::for_each_block(simd::as<std::uint8_t>(bits), [&](index_t k, simd::block v) {
      if (k < first || k >= end) return;
      is_float ? simd::store(get_address(k), v) : simd::store_low_half(get_address(k), v);
    });
  }

  static void store_lanes(std::byte* out, floats values) {
    if constexpr (is_float) return simd::store(out, values);
    store_each_block(
        values, [out](index_t k) { return out + 4 * k * size_of<T>; }, 0, simd::width / 16);
  }

  // In ascending order, because a store of fewer than four channels overruns its pixel.
  static void store_blocks(std::byte* out, index_t pixel_size,
                           const std::array<floats, 4>& pixels) {
    simd::unrolled<warp_taps::size>([&](std::size_t pixel) {
      const auto i = static_cast<index_t>(pixel);
      store_each_block(
          pixels[pixel % 4], [=](index_t /*k*/) { return out + i * pixel_size; }, i / 4, i / 4 + 1);
    });
  }

  TENSOROPS_FLATTEN static void sample_lanes(const warp_window& window, const warp_batch& batch) {
    const auto sample = [](const warp_taps& taps, const std::byte* upper, const std::byte* lower,
                           std::byte* out) {
      const auto a = load_adjacent<T>(upper, taps);
      const auto b = load_adjacent<T>(lower, taps);
      const floats x = get_weights(taps.x_fractions);
      const floats y = get_weights(taps.y_fractions);
      const auto compute = [&](auto interpolate) {
        return std::array{interpolate(interpolate(a[0], b[0], y), interpolate(a[1], b[1], y), x)};
      };
      store_lanes(out, evaluate(compute)[0]);
    };
    for_each_sample(window, batch, size_of<T>, sample);
  }

  // The four channels from the address `upper` or `lower` on.
  static void sample_channels(const warp_taps& taps, const std::byte* upper, const std::byte* lower,
                              std::byte* out, index_t pixel_size) {
    const floats x = get_weights(taps.x_fractions);
    const floats y = get_weights(taps.y_fractions);
    const auto compute = [&](auto interpolate) {
      return map_block_lanes([&](auto lane) {
        const auto blend_column = [&](index_t offset) {
          return interpolate(load_channels<T>(upper + offset, taps, lane),
                             load_channels<T>(lower + offset, taps, lane),
                             broadcast_weights(y, lane));
        };
        return interpolate(blend_column(0), blend_column(pixel_size), broadcast_weights(x, lane));
      });
    };
    store_blocks(out, pixel_size, evaluate(compute));
  }

  TENSOROPS_FLATTEN static void sample_blocks(const warp_window& window, const warp_batch& batch) {
    const index_t size = window.pixel_size;
    const index_t last = size - 4 * size_of<T>;
    const auto sample = [size](const warp_taps& taps, const std::byte* upper,
                               const std::byte* lower,
                               std::byte* out) { sample_channels(taps, upper, lower, out, size); };
    if (last <= 0) return for_each_sample(window, batch, size, sample);
    const auto sample_wide = [=](const warp_taps& taps, const std::byte* upper,
                                 const std::byte* lower, std::byte* out) {
      for (index_t next = 0; next < size; next += 4 * size_of<T>) {
        const index_t offset = std::min(next, last);
        sample(taps, upper + offset, lower + offset, out + offset);
      }
    };
    for_each_sample(window, batch, size, sample_wide);
  }

  template <bool HasOneChannel>
  TENSOROPS_FLATTEN static void sample_separable(const warp_window& window,
                                                 const separable_batch& batch) {
    const auto make_blender = [](std::uint32_t fraction) {
      return [weight = get_weights(fraction)](const std::byte* upper, const std::byte* lower) {
        const auto load = [](const std::byte* from) {
          return is_float ? simd::load<float>(from)
                          : convert_high_words(simd::load_ints<std::int16_t>(from) << 16);
        };
        return interpolate_once(load(upper), load(lower), weight);
      };
    };
    const index_t size = window.pixel_size;
    const index_t blended_size = size / size_of<T> * size_of<float>;
    const auto sample = [=](const warp_taps& taps, const std::byte* row, std::byte* out) {
      const floats x = get_weights(taps.x_fractions);
      if constexpr (HasOneChannel) {
        const auto [left, right] = load_adjacent<float>(row, taps);
        store_lanes(out, interpolate_once(left, right, x));
      } else {
        const auto compute = [&](auto interpolate) {
          return map_block_lanes([&](auto lane) {
            return interpolate(load_channels<float>(row, taps, lane),
                               load_channels<float>(row + blended_size, taps, lane),
                               broadcast_weights(x, lane));
          });
        };
        store_blocks(out, size, evaluate(compute));
      }
    };
    for_each_separable_sample<step>(window, batch, make_blender, sample);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
