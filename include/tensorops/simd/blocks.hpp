// Permutations within blocks, the 16-byte parts of a vector, and gathers.
#pragma once

#include <tensorops/simd/shuffle.hpp>

#include <array>
#include <cstring>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::simd {

using block = xsimd::batch<std::uint8_t, arch_128>;
using block_indices = std::array<std::uint8_t, 16>;

inline constexpr std::size_t blocks_per_vector = width / 16;

/// The index for which `shuffle_blocks` gives 0.
inline constexpr std::uint8_t zero_index = 0x80;

/// Calls `visit(k, block)` for each block of `v`, in order.
TENSOROPS_INLINE inline void for_each_block(bytes v, const auto& visit) {
#if defined(TENSOROPS_AVX512)
  visit(0, block(_mm512_castsi512_si128(v)));
  visit(1, block(_mm512_extracti32x4_epi32(v, 1)));
  visit(2, block(_mm512_extracti32x4_epi32(v, 2)));
  visit(3, block(_mm512_extracti32x4_epi32(v, 3)));
#elif defined(TENSOROPS_AVX2)
  visit(0, block(low_half(v)));
  visit(1, block(high_half(v)));
#else
  visit(0, v);
#endif
}

/// Stores the first 8 bytes of a block.
inline void store_low_half(void* to, block v) {
#ifdef TENSOROPS_NEON
  vst1_u8(static_cast<std::uint8_t*>(to), vget_low_u8(v));
#else
  _mm_storeu_si64(to, v);
#endif
}

/// Byte i of each block is its byte `GetIndex(i)`. It is only fast if `has_shuffle`.
template <auto GetIndex>
TENSOROPS_INLINE inline bytes shuffle_blocks(bytes v) {
  static constexpr block_indices indices = [] {
    block_indices values{};
    for (int i = 0; i < 16; ++i) {
      values[detail::to_size(i)] = static_cast<std::uint8_t>(GetIndex(i));
    }
    return values;
  }();
#ifdef TENSOROPS_VBMI
  return _mm512_shuffle_epi8(v, load_repeated(indices.data()));
#else
  return shuffle(v, load_repeated(indices.data()));
#endif
}

/// `narrow` for each block on its own.
template <class T, class Wide>
vec<T> narrow_blocks(vec<Wide> a, vec<Wide> b) {
#ifdef TENSOROPS_NEON
  return narrow<T>(a, b);
#else
  return pack_blocks<T>(a, b);
#endif
}

/// Lane `Lane` of each block, in all four of its lanes.
template <int Lane>
ints broadcast_in_blocks(ints v) {
#if defined(TENSOROPS_NEON)
  return vdupq_laneq_s32(v, Lane);
#elif defined(TENSOROPS_AVX512)
  return _mm512_shuffle_epi32(v, static_cast<_MM_PERM_ENUM>(0x55 * Lane));
#else
  return TENSOROPS_X86(shuffle_epi32)(v, 0x55 * Lane);
#endif
}

/// In each block, the even lanes of `a` and then of `b`; and likewise the odd lanes.
inline std::array<floats, 2> unzip_blocks(floats a, floats b) {
#ifdef TENSOROPS_NEON
  return {vuzp1q_f32(a, b), vuzp2q_f32(a, b)};
#else
  return {TENSOROPS_X86(shuffle_ps)(a, b, 0x88), TENSOROPS_X86(shuffle_ps)(a, b, 0xdd)};
#endif
}

/// Swaps adjacent groups of `Size` bytes.
template <index_t Size>
bytes swap_groups(bytes v) {
  if constexpr (Size == 1) {
    return as<std::uint8_t>(as<std::uint16_t>(v) << 8 | as<std::uint16_t>(v) >> 8);
  } else if constexpr (Size == 2) {
    return as<std::uint8_t>(as<std::uint32_t>(v) << 16 | as<std::uint32_t>(v) >> 16);
  } else {
#if defined(TENSOROPS_NEON)
    return Size == 4 ? vreinterpretq_u8_u32(vrev64q_u32(vreinterpretq_u32_u8(v)))
                     : vextq_u8(v, v, 8);
#elif defined(TENSOROPS_AVX512)
    if constexpr (Size >= 16) return _mm512_shuffle_i32x4(v, v, Size == 16 ? 0xb1 : 0x4e);
    return _mm512_shuffle_epi32(v, Size == 4 ? _MM_PERM_CDAB : _MM_PERM_BADC);
#else
#ifdef TENSOROPS_AVX2
    if constexpr (Size == 16) return _mm256_permute2x128_si256(v, v, 1);
#endif
    return TENSOROPS_X86(shuffle_epi32)(v, Size == 4 ? 0xb1 : 0x4e);
#endif
  }
}

/// A vector whose lane k, of 4 or 8 bytes, comes from the address `get_address(k)`. Gather
/// instructions are slower than this on many processors.
template <class T>
TENSOROPS_INLINE inline vec<T> gather(const auto& get_address) {
  const auto load_lane = [&](std::size_t k) TENSOROPS_INLINE {
    T value;
    std::memcpy(&value, get_address(k), sizeof(T));
    return value;
  };
#if defined(TENSOROPS_AVX512) || defined(TENSOROPS_AVX2)
  // A broadcast from memory and a blend need no shuffle unit.
  const auto broadcast = [&](std::size_t k) TENSOROPS_INLINE {
    __m256i lanes;
    if constexpr (sizeof(T) == 4) {
      lanes = _mm256_broadcastd_epi32(_mm_loadu_si32(get_address(k)));
    } else {
      lanes = _mm256_set1_epi64x(static_cast<long long>(load_lane(k)));
    }
#ifdef __GNUC__
    __asm__("" : "+x"(lanes));
#endif
    return lanes;
  };
  const auto gather_two = [&](std::size_t k) TENSOROPS_INLINE {
    return _mm256_blend_epi32(broadcast(k), broadcast(k + 1), sizeof(T) == 4 ? 0xaa : 0xcc);
  };
  const auto gather_block = [&](std::size_t k) TENSOROPS_INLINE {
    if constexpr (sizeof(T) == 4) {
      return _mm256_blend_epi32(gather_two(k), gather_two(k + 2), 0xcc);
    } else {
      return gather_two(k);
    }
  };
  const auto gather_256 = [&](std::size_t k) TENSOROPS_INLINE {
    return _mm256_blend_epi32(gather_block(k), gather_block(k + 16 / sizeof(T)), 0xf0);
  };
#ifdef TENSOROPS_AVX512
  return concat_halves(gather_256(0), gather_256(32 / sizeof(T)));
#else
  return gather_256(0);
#endif
#else
  if constexpr (sizeof(T) == 4) {
    return {load_lane(0), load_lane(1), load_lane(2), load_lane(3)};
  } else {
    return {load_lane(0), load_lane(1)};
  }
#endif
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
