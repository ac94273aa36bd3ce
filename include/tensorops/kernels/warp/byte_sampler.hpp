// Bilinear sampling of 8-bit elements. Weights have 14 fraction bits, and their sum is exactly 1.
// int8 is computed as uint8, plus 128.
#pragma once

#include <tensorops/kernels/warp/sample_loops.hpp>
#include <tensorops/simd/pixels.hpp>
#include <tensorops/simd/word_pairs.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T>
class byte_sampler {
 public:
  /// With more, a blended row would hold fewer source pixels than a vector of outputs reads.
  static constexpr index_t max_channels = 128;

  static warp_sampler select(index_t channels, bool is_separable) {
    switch (channels) {
      case 1: return select<1>(is_separable);
      case 2: return select<2>(is_separable);
      case 3: return select<3>(is_separable);
      case 4: return select<4>(is_separable);
      default: break;
    }
    const index_t unused = std::max<index_t>(wide_channels - channels, 0);
    if (is_separable) {
      return {nullptr, sample_separable<wide_channels>, 2 * channels, simd::width / 2, unused};
    }
    return {sample_wide, nullptr, 0, unused, unused};
  }

 private:
  using ints = simd::ints;
  using shorts = simd::shorts;
  using words = simd::vec<std::uint16_t>;

  // Pixels of more than 4 channels are sampled in groups of this many.
  static constexpr int wide_channels = 8;

  template <int Channels>
  static warp_sampler select(bool is_separable) {
    constexpr index_t overrun = 16 - 4 * Channels;
    if (is_separable) {
      return {nullptr, sample_separable<Channels>, 2 * Channels, simd::width / 2, overrun};
    }
    return {sample<Channels>, nullptr, 0, Channels == 1 ? 2 : 8 - 2 * Channels, overrun};
  }

  template <class Lane>
  static simd::vec<Lane> toggle_sign(simd::vec<Lane> v) {
    return std::is_signed_v<T> ? simd::as<Lane>(simd::as<std::uint8_t>(v) ^ 0x80) : v;
  }

  // The weights of the left and the right tap, in each 32-bit lane.
  static shorts get_column_weights(const warp_taps& taps) {
    const auto x = taps.x_fractions >> 18;
    return simd::as<std::int16_t>(x << 16 | (16384 - x));
  }

  template <int Lane>
  static shorts broadcast_weights(shorts weights, block_lane<Lane> /*lane*/) {
    return simd::as<std::int16_t>(simd::broadcast_in_blocks<Lane>(simd::as<std::int32_t>(weights)));
  }

  template <int FractionBits>
  static void store_lanes(std::byte* out, ints sums) {
    const ints codes = (sums + (1 << (FractionBits - 1))) >> FractionBits;
    simd::store_compacted<1>(out, toggle_sign(simd::as<std::uint8_t>(codes)));
  }

  template <int FractionBits>
  static simd::bytes round_to_codes(const std::array<ints, 4>& sums) {
    const auto round = [](ints a, ints b) {
      constexpr int shift = FractionBits - 7;
      return simd::multiply_q15(simd::narrow_blocks<std::int16_t>(a >> shift, b >> shift),
                                shorts(256));
    };
    return toggle_sign(simd::repack(round(sums[0], sums[1]), round(sums[2], sums[3])));
  }

  template <int FractionBits, int Channels>
  static void store_blocks(std::byte* out, const std::array<ints, 4>& sums) {
    simd::store_compacted<Channels>(out, round_to_codes<FractionBits>(sums));
  }

  // `sum(channel, lane)` gives two vectors with `wide_channels` sums of pixel `lane` of each block.
  // Pixels are stored in ascending order, because one of fewer channels is overrun.
  template <int FractionBits>
  static void store_wide_pixels(std::byte* out, index_t channels, const auto& sum) {
    const index_t last = std::max<index_t>(channels - wide_channels, 0);
    for (index_t next = 0; next < channels; next += wide_channels) {
      const index_t channel = std::min(next, last);
      const auto sums = map_block_lanes([&](auto lane) { return sum(channel, lane); });
      std::array<std::array<std::byte, simd::width>, 2> codes;
      simd::unrolled<2>([&](std::size_t half) {
        const auto& first = sums[2 * half];
        const auto& second = sums[2 * half + 1];
        simd::store(codes[half].data(),
                    round_to_codes<FractionBits>({first[0], first[1], second[0], second[1]}));
      });
      simd::unrolled<warp_taps::size>([&](std::size_t pixel) {
        std::memcpy(out + static_cast<index_t>(pixel) * channels + channel,
                    &codes[pixel / 2 % 2][pixel / 4 * 16 + pixel % 2 * 8], wide_channels);
      });
    }
  }

  // Of the upper and of the lower taps.
  static std::array<shorts, 2> get_row_weights(const warp_taps& taps) {
    const auto y = taps.y_fractions >> 17;
    const shorts column_weights = get_column_weights(taps);
    const shorts lower_weights =
        simd::multiply_q15(column_weights, simd::as<std::int16_t>(y << 16 | y));
    return {column_weights - lower_weights, lower_weights};
  }

  template <int Channels>
  static void sample_vector(const warp_taps& taps, const std::byte* upper, const std::byte* lower,
                            std::byte* out) {
    const auto [upper_weights, lower_weights] = get_row_weights(taps);
    if constexpr (Channels == 1) {
      const auto load_pairs = [&](const std::byte* row) {
        return simd::widen_low_pairs(toggle_sign(simd::as<std::uint8_t>(gather_dwords(row, taps))));
      };
      store_lanes<14>(out, simd::dot_pairs(load_pairs(upper), upper_weights) +
                               simd::dot_pairs(load_pairs(lower), lower_weights));
    } else {
      std::array<std::array<shorts, 2>, 2> pairs;
      store_blocks<14, Channels>(
          out, map_block_lanes([&](auto lane) {
            const auto load_pairs = [&](const std::byte* row) {
              return simd::widen_pixel_pairs<Channels>(
                  toggle_sign(gather_half(row, taps, lane / 2)));
            };
            if (lane % 2 == 0) pairs = {load_pairs(upper), load_pairs(lower)};
            return simd::dot_pairs(pairs[0][lane % 2], broadcast_weights(upper_weights, lane)) +
                   simd::dot_pairs(pairs[1][lane % 2], broadcast_weights(lower_weights, lane));
          }));
    }
  }

  template <int Channels>
  TENSOROPS_FLATTEN static void sample(const warp_window& window, const warp_batch& batch) {
    for_each_sample(window, batch, Channels,
                    [](auto&&... arguments) { sample_vector<Channels>(arguments...); });
  }

  TENSOROPS_FLATTEN static void sample_wide(const warp_window& window, const warp_batch& batch) {
    const index_t channels = window.pixel_size;
    const auto sample = [channels](const warp_taps& taps, const std::byte* upper,
                                   const std::byte* lower, std::byte* out) {
      const std::array weights = get_row_weights(taps);
      std::array<std::array<simd::bytes, 2>, 2> pairs;
      store_wide_pixels<14>(out, channels, [&](index_t channel, auto lane) {
        const auto load_pairs = [&](const std::byte* row) {
          return simd::zip(toggle_sign(gather_half(row + channel, taps, lane / 2)),
                           toggle_sign(gather_half(row + channel + channels, taps, lane / 2)));
        };
        if (lane % 2 == 0) pairs = {load_pairs(upper), load_pairs(lower)};
        const auto sum = [&](std::size_t half) {
          const auto weigh = [&](std::size_t row) {
            return simd::dot_pairs(simd::unpack(pairs[row][lane % 2])[half],
                                   broadcast_weights(weights[row], lane));
          };
          return weigh(0) + weigh(1);
        };
        return std::array{sum(0), sum(1)};
      });
    };
    for_each_sample(window, batch, channels, sample);
  }

  // Blended rows have 7 fraction bits.
  template <int Channels>
  TENSOROPS_FLATTEN static void sample_separable(const warp_window& window,
                                                 const separable_batch& batch) {
    const auto make_blender = [](std::uint32_t fraction) {
      const words lower_weight(static_cast<std::uint16_t>(fraction >> 17));
      return [=, upper_weight = words(32768) - lower_weight](const std::byte* upper,
                                                             const std::byte* lower) {
        constexpr std::uint16_t sign = std::is_signed_v<T> ? 0x8000 : 0;
        return simd::multiply_high(simd::load_high_bytes(upper) ^ sign, upper_weight) +
               simd::multiply_high(simd::load_high_bytes(lower) ^ sign, lower_weight);
      };
    };
    [[maybe_unused]] const index_t channels = window.pixel_size;
    for_each_separable_sample<simd::width / 2>(
        window, batch, make_blender,
        [&](const warp_taps& taps, const std::byte* row, std::byte* out) {
          const shorts weights = get_column_weights(taps);
          if constexpr (Channels == wide_channels) {
            store_wide_pixels<21>(out, channels, [&](index_t channel, auto lane) {
              const auto load = [&](index_t element) {
                return simd::as<std::int16_t>(gather_blocks(row + 2 * element, taps, lane));
              };
              const auto [low, high] = simd::zip(load(channel), load(channel + channels));
              return std::array{simd::dot_pairs(low, broadcast_weights(weights, lane)),
                                simd::dot_pairs(high, broadcast_weights(weights, lane))};
            });
          } else if constexpr (Channels == 1) {
            store_lanes<21>(
                out, simd::dot_pairs(simd::as<std::int16_t>(gather_dwords(row, taps)), weights));
          } else {
            store_blocks<21, Channels>(out, map_block_lanes([&](auto lane) {
                                         return simd::dot_pairs(simd::zip_pixel_pairs<Channels>(
                                                                    gather_blocks(row, taps, lane)),
                                                                broadcast_weights(weights, lane));
                                       }));
          }
        });
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
