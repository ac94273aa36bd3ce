// Conversions between lanes of different sizes. Lanes keep their order.
#pragma once

#include <tensorops/simd/memory.hpp>

#include <array>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::simd {

using shorts = vec<std::int16_t>;
using ints = vec<std::int32_t>;
using floats = vec<float>;
using doubles = vec<double>;

// widen(v):          v's low and high halves, in lanes of twice the size.
// load_widened(p):   half a vector from memory, in lanes of twice the size.
// narrow<T>(a, b):   a's lanes and then b's, saturated to T.
// unpack, repack:    cheaper than widen and narrow, with an unspecified intermediate lane order.
//                    `unpack` can also set the high bytes.
// truncate(a, b):    a's lanes and then b's, rounded towards zero. They must fit in int32.

#if defined(TENSOROPS_NEON)

inline std::array<shorts, 2> widen(bytes v) {
  return {vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(v))), vreinterpretq_s16_u16(vmovl_high_u8(v))};
}
inline std::array<shorts, 2> widen(vec<std::int8_t> v) {
  return {vmovl_s8(vget_low_s8(v)), vmovl_high_s8(v)};
}
inline std::array<ints, 2> widen(shorts v) {
  return {vmovl_s16(vget_low_s16(v)), vmovl_high_s16(v)};
}
inline std::array<ints, 2> widen(vec<std::uint16_t> v) {
  return {vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(v))),
          vreinterpretq_s32_u32(vmovl_high_u16(v))};
}
inline std::array<doubles, 2> widen(ints v) {
  return {vcvtq_f64_s64(vmovl_s32(vget_low_s32(v))), vcvtq_f64_s64(vmovl_high_s32(v))};
}

inline std::array<shorts, 2> unpack(bytes v, std::uint8_t high = 0) {
  return {vreinterpretq_s16_u8(vzip1q_u8(v, bytes(high))),
          vreinterpretq_s16_u8(vzip2q_u8(v, bytes(high)))};
}
inline bytes repack(shorts a, shorts b) { return vqmovun_high_s16(vqmovun_s16(a), b); }
inline vec<std::int8_t> repack_signed(shorts a, shorts b) {
  return vqmovn_high_s16(vqmovn_s16(a), b);
}

template <class T>
auto load_widened(const void* address) {
  const bytes half = vcombine_u8(vld1_u8(static_cast<const std::uint8_t*>(address)), vdup_n_u8(0));
  return widen(as<T>(half))[0];
}

template <class T, class Wide>
vec<T> narrow(vec<Wide> a, vec<Wide> b) {
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    return vqmovun_high_s16(vqmovun_s16(a), b);
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    return vqmovn_high_s16(vqmovn_s16(a), b);
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    return vqmovun_high_s32(vqmovun_s32(a), b);
  } else {
    return vqmovn_high_s32(vqmovn_s32(a), b);
  }
}

inline ints truncate(doubles a, doubles b) {
  return vmovn_high_s64(vmovn_s64(vcvtq_s64_f64(a)), vcvtq_s64_f64(b));
}

#else

// x86 packs work within 128-bit blocks, and `restore_lane_order` undoes the shuffle that this
// causes.
#if defined(TENSOROPS_AVX512)
inline __m256i low_half(__m512i v) { return _mm512_castsi512_si256(v); }
inline __m256i high_half(__m512i v) { return _mm512_extracti64x4_epi64(v, 1); }
inline __m512i concat_halves(__m256i a, __m256i b) {
  return _mm512_inserti64x4(_mm512_castsi256_si512(a), b, 1);
}
inline __m512i restore_lane_order(__m512i v) {
  return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v);
}
inline __m256i load_half(const void* address) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(address));
}
#elif defined(TENSOROPS_AVX2)
inline __m128i low_half(__m256i v) { return _mm256_castsi256_si128(v); }
inline __m128i high_half(__m256i v) { return _mm256_extracti128_si256(v, 1); }
inline __m256i concat_halves(__m128i a, __m128i b) { return _mm256_set_m128i(b, a); }
inline __m256i restore_lane_order(__m256i v) { return _mm256_permute4x64_epi64(v, 0b11'01'10'00); }
inline __m128i load_half(const void* address) {
  return _mm_loadu_si128(static_cast<const __m128i*>(address));
}
#else
inline __m128i low_half(__m128i v) { return v; }
inline __m128i high_half(__m128i v) { return _mm_unpackhi_epi64(v, v); }
inline __m128i concat_halves(__m128i a, __m128i b) { return _mm_unpacklo_epi64(a, b); }
inline __m128i restore_lane_order(__m128i v) { return v; }
inline __m128i load_half(const void* address) { return _mm_loadu_si64(address); }
#endif

inline std::array<shorts, 2> unpack(bytes v, std::uint8_t high = 0) {
  return {TENSOROPS_X86(unpacklo_epi8)(v, bytes(high)),
          TENSOROPS_X86(unpackhi_epi8)(v, bytes(high))};
}
inline bytes repack(shorts a, shorts b) { return TENSOROPS_X86(packus_epi16)(a, b); }
inline vec<std::int8_t> repack_signed(shorts a, shorts b) {
  return TENSOROPS_X86(packs_epi16)(a, b);
}

#ifdef TENSOROPS_SSE2
inline std::array<shorts, 2> widen(bytes v) { return unpack(v); }
inline std::array<shorts, 2> widen(vec<std::int8_t> v) {
  return {shorts(_mm_unpacklo_epi8(v, v)) >> 8, shorts(_mm_unpackhi_epi8(v, v)) >> 8};
}
inline std::array<ints, 2> widen(shorts v) {
  return {ints(_mm_unpacklo_epi16(v, v)) >> 16, ints(_mm_unpackhi_epi16(v, v)) >> 16};
}
inline std::array<ints, 2> widen(vec<std::uint16_t> v) {
  return {_mm_unpacklo_epi16(v, _mm_setzero_si128()), _mm_unpackhi_epi16(v, _mm_setzero_si128())};
}
#else
inline std::array<shorts, 2> widen(bytes v) {
  return {TENSOROPS_X86(cvtepu8_epi16)(low_half(v)), TENSOROPS_X86(cvtepu8_epi16)(high_half(v))};
}
inline std::array<shorts, 2> widen(vec<std::int8_t> v) {
  return {TENSOROPS_X86(cvtepi8_epi16)(low_half(v)), TENSOROPS_X86(cvtepi8_epi16)(high_half(v))};
}
inline std::array<ints, 2> widen(shorts v) {
  return {TENSOROPS_X86(cvtepi16_epi32)(low_half(v)), TENSOROPS_X86(cvtepi16_epi32)(high_half(v))};
}
inline std::array<ints, 2> widen(vec<std::uint16_t> v) {
  return {TENSOROPS_X86(cvtepu16_epi32)(low_half(v)), TENSOROPS_X86(cvtepu16_epi32)(high_half(v))};
}
#endif

inline std::array<doubles, 2> widen(ints v) {
  return {TENSOROPS_X86(cvtepi32_pd)(low_half(v)), TENSOROPS_X86(cvtepi32_pd)(high_half(v))};
}

template <class T>
auto load_widened(const void* address) {
#ifdef TENSOROPS_SSE2
  return widen(vec<T>(load_half(address)))[0];
#else
  if constexpr (std::is_same_v<T, std::uint16_t>) {
    return ints(TENSOROPS_X86(cvtepu16_epi32)(load_half(address)));
  } else if constexpr (sizeof(T) == 2) {
    return ints(TENSOROPS_X86(cvtepi16_epi32)(load_half(address)));
  } else if constexpr (std::is_signed_v<T>) {
    return shorts(TENSOROPS_X86(cvtepi8_epi16)(load_half(address)));
  } else {
    return shorts(TENSOROPS_X86(cvtepu8_epi16)(load_half(address)));
  }
#endif
}

template <class T, class Wide>
vec<T> pack_blocks(vec<Wide> a, vec<Wide> b) {
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    return TENSOROPS_X86(packus_epi16)(a, b);
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    return TENSOROPS_X86(packs_epi16)(a, b);
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
#ifdef TENSOROPS_SSE2
    const auto centre = [](ints v) { return (v & ~(v >> 31)) - 0x8000; };
    return vec<T>(_mm_packs_epi32(centre(a), centre(b))) ^ 0x8000;
#else
    return TENSOROPS_X86(packus_epi32)(a, b);
#endif
  } else {
    return TENSOROPS_X86(packs_epi32)(a, b);
  }
}

template <class T, class Wide>
vec<T> narrow(vec<Wide> a, vec<Wide> b) {
  return restore_lane_order(pack_blocks<T>(a, b));
}

inline ints truncate(doubles a, doubles b) {
  return concat_halves(TENSOROPS_X86(cvttpd_epi32)(a), TENSOROPS_X86(cvttpd_epi32)(b));
}

#endif

/// Four vectors of 32-bit lanes, saturated to one of bytes.
template <class T>
vec<T> narrow_twice(const std::array<ints, 4>& v) {
#if defined(TENSOROPS_AVX512) || defined(TENSOROPS_AVX2)
  const auto low = TENSOROPS_X86(packs_epi32)(v[0], v[1]);
  const auto high = TENSOROPS_X86(packs_epi32)(v[2], v[3]);
  const auto packed = std::is_signed_v<T> ? TENSOROPS_X86(packs_epi16)(low, high)
                                          : TENSOROPS_X86(packus_epi16)(low, high);
#ifdef TENSOROPS_AVX512
  return _mm512_permutexvar_epi32(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), packed);
#else
  return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#endif
#else
  return narrow<T>(narrow<std::int16_t>(v[0], v[1]), narrow<std::int16_t>(v[2], v[3]));
#endif
}

/// `narrow_twice` of the high 16 bits of each lane.
template <class T>
vec<T> narrow_high_halves(const std::array<ints, 4>& v) {
#if defined(TENSOROPS_NEON)
  const auto get_high = [](ints a, ints b) -> shorts {
    return vuzp2q_s16(vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b));
  };
  return narrow<T>(get_high(v[0], v[1]), get_high(v[2], v[3]));
#elif defined(TENSOROPS_AVX2)
  const auto get_high = [](ints a, ints b) -> shorts {
    return _mm256_blend_epi16(a >> 16, b, 0xaa);
  };
  const __m256i packed = pack_blocks<T>(get_high(v[0], v[1]), get_high(v[2], v[3]));
  const __m128i order = _mm_setr_epi8(0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15);
  return _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(packed, concat_halves(order, order)),
                                     _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#else
  return narrow_twice<T>({v[0] >> 16, v[1] >> 16, v[2] >> 16, v[3] >> 16});
#endif
}

/// A vector of 32-bit lanes from as many 8- or 16-bit elements.
template <class T>
ints load_ints(const void* address) {
  if constexpr (sizeof(T) == 2) {
    return load_widened<T>(address);
  } else {
#if defined(TENSOROPS_AVX512) || defined(TENSOROPS_AVX2)
    const __m128i codes = width == 64 ? _mm_loadu_si128(static_cast<const __m128i*>(address))
                                      : _mm_loadu_si64(address);
    return std::is_signed_v<T> ? TENSOROPS_X86(cvtepi8_epi32)(codes)
                               : TENSOROPS_X86(cvtepu8_epi32)(codes);
#else
    std::uint32_t codes = 0;
    std::memcpy(&codes, address, sizeof(codes));
    return widen(widen(as<T>(vec<std::uint32_t>(codes)))[0])[0];
#endif
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
