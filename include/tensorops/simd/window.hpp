// A window is the widest register that one instruction can permute. A vector has one or several.
#pragma once

#include <tensorops/simd/arithmetic.hpp>
#include <tensorops/simd/convert.hpp>

namespace tensorops::inline TENSOROPS_ISA::simd {

#ifdef TENSOROPS_VBMI
using window_arch = bytes::arch_type;
#else
using window_arch = arch_128;
#endif

using window = xsimd::batch<std::uint8_t, window_arch>;

inline constexpr index_t window_width = window::size;

inline window load_window(const void* from) { return load<std::uint8_t, window_arch>(from); }

inline constexpr std::size_t windows_per_vector = width / window_width;

/// Broadcasts 16 bytes to each 128-bit block of a vector.
inline bytes load_repeated(const void* from) {
#if defined(TENSOROPS_AVX512)
  return _mm512_broadcast_i32x4(load<std::uint8_t, arch_128>(from));
#elif defined(TENSOROPS_AVX2)
  return _mm256_broadcastsi128_si256(load<std::uint8_t, arch_128>(from));
#else
  return load<std::uint8_t>(from);
#endif
}

/// A vector whose block k, of `BlockBytes` bytes, comes from the address `from(k)`. A block is 16
/// bytes or the whole vector.
template <index_t BlockBytes>
bytes load_blocks(auto from) {
  if constexpr (BlockBytes == width) {
    return load<std::uint8_t>(from(0));
  } else {
    [[maybe_unused]] const auto load_block = [&](std::size_t k) {
      return load<std::uint8_t, arch_128>(from(k));
    };
#if defined(TENSOROPS_AVX512)
    return concat_halves(_mm256_set_m128i(load_block(1), load_block(0)),
                         _mm256_set_m128i(load_block(3), load_block(2)));
#elif defined(TENSOROPS_AVX2)
    return concat_halves(load_block(0), load_block(1));
#endif
  }
}

/// Stores window k of `v` at `address + k * stride`.
inline void store_windows(std::byte* address, bytes v, [[maybe_unused]] index_t stride) {
#if defined(TENSOROPS_AVX512) && !defined(TENSOROPS_VBMI)
  store(address, window(_mm512_castsi512_si128(v)));
  store(address + stride, window(_mm512_extracti32x4_epi32(v, 1)));
  store(address + 2 * stride, window(_mm512_extracti32x4_epi32(v, 2)));
  store(address + 3 * stride, window(_mm512_extracti32x4_epi32(v, 3)));
#elif defined(TENSOROPS_AVX2)
  store(address, window(low_half(v)));
  store(address + stride, window(high_half(v)));
#else
  store(address, v);
#endif
}

// narrow_windows<T>(a, b):  `narrow` for each window separately, which is faster.
// merge_windows(v):         turns that result into the one that `narrow` gives.
// split_windows(v):         turns it into the one of narrowing each 16-byte block separately.

#if defined(TENSOROPS_VBMI) || defined(TENSOROPS_NEON)
template <class T, class Wide>
bytes narrow_windows(vec<Wide> a, vec<Wide> b) {
  return as<std::uint8_t>(narrow<T>(a, b));
}
inline bytes merge_windows(bytes v) { return v; }
#else
template <class T, class Wide>
bytes narrow_windows(vec<Wide> a, vec<Wide> b) {
  return as<std::uint8_t>(pack_blocks<T>(a, b));
}
inline bytes merge_windows(bytes v) { return restore_lane_order(v); }
#endif

inline bytes split_windows(bytes v) {
#ifdef TENSOROPS_VBMI
  return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), v);
#else
  return v;
#endif
}

/// narrow_windows<T>((a + 64) >> 7, (b + 64) >> 7), where no lane saturates.
template <class T>
bytes narrow_windows_q7(shorts a, shorts b) {
#if defined(TENSOROPS_NEON)
  return vreinterpretq_u8_s8(vrshrn_high_n_s16(vrshrn_n_s16(a, 7), b, 7));
#elif defined(TENSOROPS_SSE2)
  return narrow_windows<T>((a + 64) >> 7, (b + 64) >> 7);
#else
  const shorts low = multiply_q15(a, shorts(256));
  const shorts high = multiply_q15(b, shorts(256));
#ifdef TENSOROPS_VBMI
  const bytes even =
      load<std::uint8_t>(identity_table.data()) + load<std::uint8_t>(identity_table.data());
  return _mm512_permutex2var_epi8(low, opaque(even), high);
#else
  return narrow_windows<T>(low, high);
#endif
#endif
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
