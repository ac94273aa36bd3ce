// The arithmetic of antialiased resizing. Taps are summed a chunk at a time, in `lane`s. If a
// filter has several chunks, their sums are carried into `total`s.
#pragma once

#include <tensorops/kernels/resample/float_elements.hpp>
#include <tensorops/simd/arithmetic.hpp>
#include <tensorops/simd/shuffle.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class Weight>
struct tap_chunk {
  Weight weight;
  index_t index;
  index_t chunk_count;
};

/// For any element type, and filters of any length.
struct float_filter_lanes {
  using lane = float;
  using weight = float;
  using total = double;

  /// Float sums of more taps than this exceed the error bound.
  static constexpr index_t chunk = 32;

  /// The weight of a chunk in the total. It is 1, because the tap weights are already normalized.
  static weight to_chunk_weight(double /*fraction*/) { return 1; }
  static double to_double(weight w) { return static_cast<double>(w); }

  /// Weights for bytes have 16 significant bits, so products are exact and FMA changes no result.
  template <class T>
  static weight to_tap_weight(double fraction) {
    constexpr std::uint32_t dropped_bits = sizeof(T) == 1 ? 0xff : 0;
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(fraction));
    return std::bit_cast<float>((bits + dropped_bits / 2) & ~dropped_bits);
  }

  template <class T>
  static simd::floats load_weighted(const std::byte* from, weight w) {
    const simd::floats values = load_filtered_floats<T>(from);
    return sizeof(T) == 1 ? values * w : simd::multiply_unfused(values, simd::floats(w));
  }

  /// Adds a chunk's `sums` to `totals`, and sets `sums` to the new totals.
  template <std::size_t N>
  static void carry(group<lane, N>& sums, total* totals, tap_chunk<weight> completed) {
    simd::unrolled<N>([&](std::size_t k) TENSOROPS_INLINE {
      sums[k] = carry_vector(sums[k], totals + k * simd::floats::size, completed.index == 0);
    });
  }

  template <class T>
  using word = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>;

  /// Rounds `elements * rows` sums to words of T, in place.
  template <class T>
  static void finish(lane* sums, index_t elements, index_t rows) {
    if constexpr (std::is_integral_v<T>) {
      constexpr std::size_t vectors = sizeof(lane) / sizeof(T);
      for (index_t offset = 0; offset < elements * rows; offset += simd::lanes<T>) {
        group<std::int32_t, vectors> codes;
        simd::unrolled<vectors>([&](std::size_t k) TENSOROPS_INLINE {
          codes[k] = round_code(simd::load<lane>(sums + offset + k * simd::floats::size));
        });
        simd::store(
            reinterpret_cast<std::byte*>(sums) + offset * size_of<T>,
            flip_uint16_sign<T>(simd::as<std::uint8_t>(saturate<filtered_element<T>>(codes)[0])));
      }
    }
  }

 private:
  static simd::floats carry_vector(simd::floats sums, total* totals, bool first) {
    std::array<float, simd::floats::size> values;
    simd::store(values.data(), sums);
    if (first) std::fill_n(totals, values.size(), 0.0);
    for (std::size_t i = 0; i < values.size(); ++i) {
      totals[i] += static_cast<double>(values[i]);
      values[i] = static_cast<float>(totals[i]);
    }
    return simd::load<float>(values.data());
  }
};

/// For bytes: unsigned 16-bit lanes with 8 fraction bits, and Q16 weights.
///
/// Weights round up and products round down, so the error is below 1 unit per tap and 8 per chunk.
/// Tap weights are divided by their chunk's stored weight, so a carry adds only its own truncation
/// error. Totals start with a bias of half that error, which leaves 4 units. The bound for two axes
/// is 24 / 256 of a step.
struct fixed_filter_lanes {
  using lane = std::uint16_t;
  using weight = std::uint32_t;  // duplicated, because a 32-bit broadcast is a plain load
  using total = lane;
  using lanes = simd::vec<lane>;

  static constexpr index_t chunk = 8;
  static constexpr index_t max_taps = 8 * chunk;

  static weight to_chunk_weight(double fraction) {
    return std::min(static_cast<weight>(fraction * 0x1p16) + 1, weight{0xffff}) * 0x10001;
  }
  static double to_double(weight w) { return (w >> 16) * 0x1p-16; }

  template <class T>
  static weight to_tap_weight(double fraction) {
    return to_chunk_weight(fraction);
  }

  template <class T>
  static lanes load_weighted(const std::byte* from, weight w) {
    if constexpr (sizeof(T) == 1) {
      const lanes values = simd::load_high_bytes(from);
      return multiply(std::is_signed_v<T> ? values ^ 0x8000 : values, w);
    } else {
      return multiply(simd::load<lane>(from), w);
    }
  }

  template <std::size_t N>
  static void carry(group<lane, N>& sums, total* totals, tap_chunk<weight> completed) {
    const lanes start(static_cast<lane>(completed.chunk_count / 2));
    simd::unrolled<N>([&](std::size_t k) TENSOROPS_INLINE {
      total* const offset = totals + k * lanes::size;
      sums[k] = multiply(sums[k], completed.weight) +
                (completed.index == 0 ? start : simd::load<lane>(offset));
      simd::store(offset, sums[k]);
    });
  }

  /// Two elements make a word, since 16-bit lanes transpose faster than bytes do.
  template <class T>
  using word = lane;

  template <class T>
  static void finish(lane* sums, index_t elements, index_t rows) {
    for (index_t pair = 0; 2 * pair < elements; ++pair) {
      for (index_t row = 0; row < rows; row += simd::lanes<lane>) {
        const auto rounded = [&](index_t k) {
          return simd::load<lane>(sums + (2 * pair + k) * rows + row) + 128;
        };
        simd::store(sums + pair * rows + row,
                    (rounded(0) >> 8 | (rounded(1) & 0xff00)) ^ (sign_flip<T> * 0x101));
      }
    }
  }

  static lanes multiply(lanes values, weight w) {
    return simd::multiply_high(values, simd::as<lane>(simd::vec<weight>(w)));
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
