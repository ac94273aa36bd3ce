// The arithmetic of the separable resampler. Elements are expanded to 32-bit words, multiplied by
// a word of weights and summed. A `Math` type has:
//
//   taps_per_word         1 or 2
//   expand<In>(a, next)   the words of the elements of `a`. Each 16-byte block gives one block of
//                         each result. `next` has the following taps, if `taps_per_word` is 2.
//   max_sums              the most vectors of sums that suit the registers
//   sum<N>(weights, load) N vectors of sums; `load(k)(i)` returns vector i of word k
//   narrow<Out>(a, b)     two vectors of sums as 16-bit lanes, block by block
#pragma once

#include <tensorops/kernels/resample/coefficient_table.hpp>
#include <tensorops/kernels/resample/float_elements.hpp>
#include <tensorops/simd/word_pairs.hpp>

#include <array>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <std::size_t N>
using byte_vectors = std::array<simd::bytes, N>;

/// The result of `load(k)` for consecutive vectors in memory.
TENSOROPS_INLINE inline auto get_vector_loader(const std::byte* from) {
  return [from](std::size_t i)
             TENSOROPS_INLINE { return simd::load<std::uint8_t>(from + i * simd::bytes::size); };
}

/// Zips the bytes of `low` and `high`, and then the resulting 16-bit lanes.
TENSOROPS_INLINE inline byte_vectors<4> zip_to_words(const byte_vectors<2>& low,
                                                     const byte_vectors<2>& high) {
  const auto first = simd::zip_blocks<2>(low[0], high[0]);
  const auto second = simd::zip_blocks<2>(low[1], high[1]);
  return {first[0], first[1], second[0], second[1]};
}

TENSOROPS_INLINE inline byte_vectors<2> zero_extend_bytes(simd::bytes v) {
  return simd::zip_blocks<1>(v, simd::bytes(0));
}

/// Bytes as unsigned values.
template <class In>
TENSOROPS_INLINE inline simd::bytes flip_int8_sign(simd::bytes v) {
  return std::is_same_v<In, std::int8_t> ? v ^ 0x80 : v;
}

/// The weights of one output, a word at a time.
struct word_weights {
  const std::byte* data;
  index_t count;
  index_t plane_bytes;
  std::int32_t bias;
  std::int32_t shift;

  template <class Lane>
  [[nodiscard]] TENSOROPS_INLINE simd::vec<Lane> broadcast(index_t word, index_t plane = 0) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, data + plane * plane_bytes + word * size_of<std::uint32_t>, sizeof(bits));
    return simd::as<Lane>(simd::vec<std::uint32_t>(bits));
  }
};

/// A word is two consecutive taps, from bytes or from int16.
struct paired_words {
  static constexpr index_t taps_per_word = 2;
  static constexpr std::size_t max_sums = 8;

  template <std::size_t N>
  TENSOROPS_INLINE static byte_vectors<N> sum(const word_weights& weights, auto load) {
    const auto sums = sum_planes<N, 1>(weights, weights.bias, load);
    byte_vectors<N> results;
    simd::unrolled<N>([&](std::size_t i) TENSOROPS_INLINE {
      results[i] = simd::as<std::uint8_t>(sums[i] >> weights.shift);
    });
    return results;
  }

  template <class Out>
  TENSOROPS_INLINE static simd::shorts narrow(simd::bytes a, simd::bytes b) {
    return simd::narrow_blocks<std::int16_t>(simd::as<std::int32_t>(a), simd::as<std::int32_t>(b));
  }

  template <class In>
  TENSOROPS_INLINE static auto expand(simd::bytes a, simd::bytes next) {
    if constexpr (sizeof(In) == 2) {
      return simd::zip_blocks<2>(a, next);
    } else {
      const auto pairs = simd::zip_blocks<1>(flip_int8_sign<In>(a), flip_int8_sign<In>(next));
      const auto low = zero_extend_bytes(pairs[0]);
      const auto high = zero_extend_bytes(pairs[1]);
      return byte_vectors<4>{low[0], low[1], high[0], high[1]};
    }
  }

 protected:
  // N sums for each plane of weights. Those of the first plane start at `bias`.
  template <std::size_t N, std::size_t Planes>
  TENSOROPS_INLINE static group<std::int32_t, N * Planes> sum_planes(const word_weights& weights,
                                                                     std::int32_t bias, auto load) {
    std::array<simd::pair_accumulator, N * Planes> totals;
    const auto add_word = [&](index_t k, bool is_first) TENSOROPS_INLINE {
      group<std::int16_t, Planes> factors;
      simd::unrolled<Planes>([&](std::size_t plane) TENSOROPS_INLINE {
        factors[plane] = weights.broadcast<std::int16_t>(k, static_cast<index_t>(plane));
      });
      const auto get_vector = load(k);
      simd::unrolled<N>([&](std::size_t i) TENSOROPS_INLINE {
        const auto words =
            simd::as<std::int16_t>(Planes > 1 ? simd::opaque(get_vector(i)) : get_vector(i));
        simd::unrolled<Planes>([&](std::size_t plane) TENSOROPS_INLINE {
          simd::pair_accumulator& total = totals[plane * N + i];
          is_first ? total.start(words, factors[plane]) : total.add(words, factors[plane]);
        });
      });
    };
    add_word(0, true);
    for (index_t k = 1; k < weights.count; ++k) add_word(k, false);
    group<std::int32_t, N * Planes> sums;
    simd::unrolled<N * Planes>([&](std::size_t i) TENSOROPS_INLINE {
      sums[i] = i < N ? totals[i].get_sum() + bias : totals[i].get_sum();
    });
    return sums;
  }
};

/// Pillow's 22-bit weights take two multiplications.
struct pillow_words : paired_words {
  static constexpr std::size_t max_sums = 4;

  template <std::size_t N>
  TENSOROPS_INLINE static byte_vectors<N> sum(const word_weights& weights, auto load) {
    const auto sums = sum_planes<N, 2>(weights, 1 << (pillow_precision - 1), load);
    byte_vectors<N> results;
    simd::unrolled<N>([&](std::size_t i) TENSOROPS_INLINE {
      results[i] =
          simd::as<std::uint8_t>((sums[i] + (sums[N + i] << pillow_low_bits)) >> pillow_precision);
    });
    return results;
  }
};

/// A word is a float. Integers are centered on 0, which halves their rounding errors.
struct float_words {
  static constexpr index_t taps_per_word = 1;
  static constexpr std::size_t max_sums = 8;

  template <class In>
  TENSOROPS_INLINE static auto expand(simd::bytes a, simd::bytes /*next*/) {
    const simd::bytes zero(0);
    byte_vectors<4 / sizeof(In)> words{a};
    if constexpr (sizeof(In) == 1) {
      words = zip_to_words(zero_extend_bytes(flip_int8_sign<In>(a)), {zero, zero});
    } else if constexpr (sizeof(In) == 2) {
      words =
          simd::zip_blocks<2>(std::is_signed_v<In> ? flip_uint16_sign<std::uint16_t>(a) : a, zero);
    }
    if constexpr (std::is_integral_v<In>) {
      simd::unrolled<4 / sizeof(In)>([&](std::size_t i) TENSOROPS_INLINE {
        constexpr std::int32_t center = 1 << (8 * sizeof(In) - 1);
        words[i] = simd::as<std::uint8_t>(to_floats(simd::as<std::int32_t>(words[i]) - center));
      });
    }
    return words;
  }

  template <std::size_t N>
  TENSOROPS_INLINE static byte_vectors<N> sum(const word_weights& weights, auto load) {
    const group<float, N> sums = weights.count <= chunk_taps
                                     ? sum_chunk<N>({0, weights.count}, weights, load)
                                     : sum_chunks<N>(weights, load);
    byte_vectors<N> results;
    simd::unrolled<N>([&](std::size_t i)
                          TENSOROPS_INLINE { results[i] = simd::as<std::uint8_t>(sums[i]); });
    return results;
  }

  template <class Out>
  TENSOROPS_INLINE static simd::shorts narrow(simd::bytes a, simd::bytes b) {
    const auto round = [](simd::bytes sums) TENSOROPS_INLINE {
      const simd::floats limit(32768.0F);
      return round_code(xsimd::min(xsimd::max(simd::as<float>(sums), -limit), limit)) +
             (std::is_same_v<Out, std::uint8_t> ? 128 : 0);
    };
    const simd::shorts codes = simd::narrow_blocks<std::int16_t>(round(a), round(b));
    return simd::as<std::int16_t>(flip_uint16_sign<Out>(simd::as<std::uint8_t>(codes)));
  }

 private:
  // Plain float sums of more taps exceed the error bound of 16-bit elements.
  static constexpr index_t chunk_taps = 24;

  template <std::size_t N>
  TENSOROPS_INLINE static group<float, N> sum_chunk(interval taps, const word_weights& weights,
                                                    auto load) {
    group<float, N> sums;
    const auto add_tap = [&](index_t k, bool is_first) TENSOROPS_INLINE {
      const auto weight = weights.broadcast<float>(k);
      const auto get_vector = load(k);
      simd::unrolled<N>([&](std::size_t i) TENSOROPS_INLINE {
        const simd::floats product = simd::multiply_unfused(simd::as<float>(get_vector(i)), weight);
        sums[i] = is_first ? product : simd::opaque(sums[i] + product);
      });
    };
    add_tap(taps.begin, true);
    for (index_t k = taps.begin + 1; k < taps.end; ++k) add_tap(k, false);
    return sums;
  }

  // Kahan summation of the chunks.
  template <std::size_t N>
  TENSOROPS_NOINLINE static group<float, N> sum_chunks(const word_weights weights, auto load) {
    group<float, N> totals;
    group<float, N> errors;
    for (std::size_t i = 0; i < N; ++i) totals[i] = errors[i] = simd::floats(0.0F);
    for (index_t first = 0; first < weights.count; first += chunk_taps) {
      const auto sums =
          sum_chunk<N>({first, std::min(first + chunk_taps, weights.count)}, weights, load);
      simd::unrolled<N>([&](std::size_t i) TENSOROPS_INLINE {
        const simd::floats addend = simd::opaque(sums[i] - errors[i]);
        const simd::floats total = simd::opaque(totals[i] + addend);
        errors[i] = simd::opaque(simd::opaque(total - totals[i]) - addend);
        totals[i] = total;
      });
    }
    return totals;
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
