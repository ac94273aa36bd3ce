// Conversions between vectors of lanes and packed pixels of a few bytes.
#pragma once

#include <tensorops/simd/blocks.hpp>

#include <array>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::simd {

/// Byte 2i is `even[i]` and byte 2i + 1 is `odd[i]`, both saturated.
inline bytes narrow_alternating(shorts even, shorts odd) {
#ifdef TENSOROPS_SSE2
  return zip(repack(even, even), repack(odd, odd))[0];
#else
  return shuffle_blocks<[](int i) { return i / 2 + i % 2 * 8; }>(repack(even, odd));
#endif
}

/// Stores `3 * width` bytes: byte 6i + k is `v[k][i]`, saturated.
TENSOROPS_INLINE inline void store_interleaved(std::byte* to, const std::array<shorts, 6>& v) {
#if defined(TENSOROPS_NEON) || defined(TENSOROPS_SSE2)
  const auto get_pairs = [&](std::size_t k) TENSOROPS_INLINE {
    return as<std::uint16_t>(narrow_alternating(v[2 * k], v[2 * k + 1]));
  };
#endif
#if defined(TENSOROPS_NEON)
  const uint16x8x3_t pairs{{get_pairs(0), get_pairs(1), get_pairs(2)}};
  vst3q_u16(reinterpret_cast<std::uint16_t*>(to), pairs);
#elif defined(TENSOROPS_SSE2)
  // Each 8 bytes hold 6 of the result, and the next store overwrites the other two.
  const auto first = zip(get_pairs(0), get_pairs(1));
  const auto second = zip(get_pairs(2), get_pairs(2));
  unrolled<4>([&](std::size_t k) TENSOROPS_INLINE {
    const auto groups = zip(as<std::uint32_t>(first[k / 2]), as<std::uint32_t>(second[k / 2]));
    const bytes both = as<std::uint8_t>(groups[k % 2]);
    store_low_half(to + 12 * k, both);
    if (k < 3) return store_low_half(to + 12 * k + 6, high_half(both));
    const auto last = _mm_cvtsi128_si64(high_half(both));
    std::memcpy(to + 42, &last, 6);
  });
#else
  // Pair i of operand k is word (3i + k) % 8 of its output block, so blends finish the job.
  const auto permute = [&]<int K>(std::integral_constant<int, K>) TENSOROPS_INLINE {
    return shuffle_blocks<[](int i) { return 3 * (i / 2 + 8 - K) % 8 + i % 2 * 8; }>(
        repack(v[2 * K], v[2 * K + 1]));
  };
  const std::array pairs{permute(std::integral_constant<int, 0>{}),
                         permute(std::integral_constant<int, 1>{}),
                         permute(std::integral_constant<int, 2>{})};
  const auto blend = [](bytes a, bytes b, bytes c) TENSOROPS_INLINE -> bytes {
#ifdef TENSOROPS_AVX512
    return _mm512_mask_blend_epi16(0x24242424, _mm512_mask_blend_epi16(0x92929292, a.data, b.data),
                                   c.data);
#else
    return TENSOROPS_X86(blend_epi16)(TENSOROPS_X86(blend_epi16)(a, b, 0x92), c, 0x24);
#endif
  };
  const std::array parts{blend(pairs[0], pairs[1], pairs[2]), blend(pairs[2], pairs[0], pairs[1]),
                         blend(pairs[1], pairs[2], pairs[0])};
#ifdef TENSOROPS_AVX2
  store(to, bytes(_mm256_permute2x128_si256(parts[0], parts[1], 0x20)));
  store(to + 32, bytes(_mm256_blend_epi32(parts[2], parts[0], 0xf0)));
  store(to + 64, bytes(_mm256_permute2x128_si256(parts[1], parts[2], 0x31)));
#else
  unrolled<3>([&](std::size_t part) TENSOROPS_INLINE {
    for_each_block(parts[part], [&](std::size_t k, block values)
                                    TENSOROPS_INLINE { store(to + 48 * k + 16 * part, values); });
  });
#endif
#endif
}

/// Stores the first `Size` bytes of each 32-bit lane end to end. It may overwrite up to 12 bytes
/// after them.
template <index_t Size>
TENSOROPS_INLINE inline void store_compacted(std::byte* to, bytes v) {
  if constexpr (Size == 4) {
    store(to, v);
  } else if constexpr (has_shuffle) {
    for_each_block(shuffle_blocks<[](int i) { return (i / Size * 4 + i % Size) % 16; }>(v),
                   [&](index_t k, block values)
                       TENSOROPS_INLINE { store(to + 4 * Size * k, values); });
  } else {
    std::array<std::uint32_t, lanes<std::uint32_t>> values;
    store(values.data(), v);
    unrolled<values.size()>([&](std::size_t k)
                                TENSOROPS_INLINE { std::memcpy(to + Size * k, &values[k], 4); });
  }
}

/// Widens the first two bytes of each 32-bit lane.
inline shorts widen_low_pairs(bytes v) {
  if constexpr (has_shuffle) {
    return as<std::int16_t>(
        shuffle_blocks<[](int i) { return i % 2 == 1 ? zero_index : i / 4 * 4 + i / 2 % 2; }>(v));
  } else {
    return as<std::int16_t>((as<std::int32_t>(v) & 0xff) | (as<std::int32_t>(v) & 0xff00) << 8);
  }
}

/// Each block of `v` begins with two pixels of `Channels` 16-bit values. Makes the two values of
/// each channel adjacent.
template <int Channels>
shorts zip_pixel_pairs(bytes v) {
#ifdef TENSOROPS_SSE2
  return _mm_unpacklo_epi16(v, _mm_srli_si128(v, 2 * Channels));
#else
  return as<std::int16_t>(
      shuffle_blocks<[](int i) { return 2 * (i / 4 + i / 2 % 2 * Channels) + i % 2; }>(v));
#endif
}

/// Each 8 bytes of `v` begin with two pixels of `Channels` bytes. Widens those in the first and in
/// the second half of each block, with the two values of each channel adjacent.
template <int Channels>
TENSOROPS_INLINE inline std::array<shorts, 2> widen_pixel_pairs(bytes v) {
  if constexpr (has_shuffle) {
    constexpr auto get_index = [](int i) {
      return i % 2 ? zero_index : i / 4 + i / 2 % 2 * Channels;
    };
    return {
        as<std::int16_t>(shuffle_blocks<get_index>(v)),
        as<std::int16_t>(shuffle_blocks<[](int i) { return decltype(get_index){}(i) + 8; }>(v))};
  } else {
    const auto pairs = zip(v, as<std::uint8_t>(as<std::uint64_t>(v) >> (8 * Channels)));
    return {unpack(pairs[0])[0], unpack(pairs[1])[0]};
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
