// The arithmetic that xsimd lacks, or does not do exactly.
#pragma once

#include <tensorops/simd/convert.hpp>

namespace tensorops::inline TENSOROPS_ISA::simd {

/// (a * b + 2^14) >> 15, where a and b are not both -2^15.
template <class Arch>
xsimd::batch<std::int16_t, Arch> multiply_q15(xsimd::batch<std::int16_t, Arch> a,
                                              xsimd::batch<std::int16_t, Arch> b) {
#if defined(TENSOROPS_NEON)
  return vqrdmulhq_s16(a, b);
#elif defined(TENSOROPS_SSE2)
  const __m128i high = _mm_mulhi_epi16(a, b);
  const __m128i rounded_low = _mm_avg_epu16(_mm_srli_epi16(a * b, 14), _mm_setzero_si128());
  return _mm_add_epi16(_mm_add_epi16(high, high), rounded_low);
#else
  if constexpr (sizeof(a) == 16) {
    return _mm_mulhrs_epi16(a, b);
  } else {
    return TENSOROPS_X86(mulhrs_epi16)(a, b);
  }
#endif
}

/// even * v[2i] + odd * v[2i + 1], which must fit in int16.
inline vec<std::int16_t> multiply_add_pairs(bytes v, std::int8_t even, std::int8_t odd) {
#if defined(TENSOROPS_NEON) || defined(TENSOROPS_SSE2)
  const auto words = as<std::uint16_t>(v);
  return as<std::int16_t>(words & 0xff) * even + as<std::int16_t>(words >> 8) * odd;
#else
  const vec<std::int16_t> weights(static_cast<std::int16_t>(odd * 256 + (even & 0xff)));
  return TENSOROPS_X86(maddubs_epi16)(v, weights);
#endif
}

/// The same with per-byte `weights` in [0, 127].
inline vec<std::int16_t> multiply_add_pairs(bytes v, bytes weights) {
#if defined(TENSOROPS_NEON)
  return vreinterpretq_s16_u16(
      vpaddq_u16(vmull_u8(vget_low_u8(v), vget_low_u8(weights)), vmull_high_u8(v, weights)));
#elif defined(TENSOROPS_SSE2)
  const auto words = as<std::uint16_t>(v);
  const auto factors = as<std::uint16_t>(weights);
  return as<std::int16_t>((words & 0xff) * (factors & 0xff) + (words >> 8) * (factors >> 8));
#else
  return TENSOROPS_X86(maddubs_epi16)(v, weights);
#endif
}

inline shorts multiply_add_pairs(vec<std::int8_t> v, bytes weights) {
#if defined(TENSOROPS_NEON)
  const int8x16_t factors = vreinterpretq_s8_u8(weights);
  return vpaddq_s16(vmull_s8(vget_low_s8(v), vget_low_s8(factors)), vmull_high_s8(v, factors));
#elif defined(TENSOROPS_SSE2)
  const shorts words = as<std::int16_t>(v);
  const shorts factors = as<std::int16_t>(weights);
  return (words << 8 >> 8) * (factors & 0xff) + (words >> 8) * (factors >> 8);
#else
  return TENSOROPS_X86(maddubs_epi16)(weights, v);
#endif
}

/// (a * b) >> 16.
inline vec<std::uint16_t> multiply_high(vec<std::uint16_t> a, vec<std::uint16_t> b) {
#ifdef TENSOROPS_NEON
  return vuzp2q_u16(vreinterpretq_u16_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b))),
                    vreinterpretq_u16_u32(vmull_high_u16(a, b)));
#else
  return TENSOROPS_X86(mulhi_epu16)(a, b);
#endif
}

inline vec<std::int16_t> multiply_high(vec<std::int16_t> a, vec<std::int16_t> b) {
#ifdef TENSOROPS_NEON
  return vuzp2q_s16(vreinterpretq_s16_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b))),
                    vreinterpretq_s16_s32(vmull_high_s16(a, b)));
#else
  return TENSOROPS_X86(mulhi_epi16)(a, b);
#endif
}

/// (a * b) >> 32.
inline vec<std::uint32_t> multiply_high(vec<std::uint32_t> a, vec<std::uint32_t> b) {
#ifdef TENSOROPS_NEON
  return vuzp2q_u32(vreinterpretq_u32_u64(vmull_u32(vget_low_u32(a), vget_low_u32(b))),
                    vreinterpretq_u32_u64(vmull_high_u32(a, b)));
#else
  const auto get_odd = [](auto v) { return TENSOROPS_X86(srli_epi64)(v, 32); };
  const vec<std::uint32_t> even = get_odd(TENSOROPS_X86(mul_epu32)(a, b));
  const vec<std::uint32_t> odd = TENSOROPS_X86(mul_epu32)(get_odd(a), get_odd(b));
  return even | TENSOROPS_X86(slli_epi64)(get_odd(odd), 32);
#endif
}

/// a * weight_a + b * weight_b in the lane order of `unpack`. The weights sum to at most 255.
template <class Arch>
std::array<vec<std::int16_t>, 2> weighted_sum(xsimd::batch<std::int8_t, Arch> a,
                                              xsimd::batch<std::int8_t, Arch> b,
                                              std::uint8_t weight_a, std::uint8_t weight_b) {
#if defined(TENSOROPS_NEON) || defined(TENSOROPS_SSE2)
  return {widen(a)[0] * weight_a + widen(b)[0] * weight_b,
          widen(a)[1] * weight_a + widen(b)[1] * weight_b};
#else
  const vec<std::uint16_t> weights(static_cast<std::uint16_t>(weight_b * 256 + weight_a));
  return {TENSOROPS_X86(maddubs_epi16)(weights, TENSOROPS_X86(unpacklo_epi8)(a, b)),
          TENSOROPS_X86(maddubs_epi16)(weights, TENSOROPS_X86(unpackhi_epi8)(a, b))};
#endif
}

/// The same with per-byte weights in [0, 127], if the sums fit in int16.
inline std::array<shorts, 2> weighted_sum(bytes a, bytes b, bytes weights_a, bytes weights_b) {
#if defined(TENSOROPS_NEON)
  const uint16x8_t low = vmull_u8(vget_low_u8(a), vget_low_u8(weights_a));
  return {vreinterpretq_s16_u16(vmlal_u8(low, vget_low_u8(b), vget_low_u8(weights_b))),
          vreinterpretq_s16_u16(vmlal_high_u8(vmull_high_u8(a, weights_a), b, weights_b))};
#elif defined(TENSOROPS_SSE2)
  return {widen(a)[0] * widen(weights_a)[0] + widen(b)[0] * widen(weights_b)[0],
          widen(a)[1] * widen(weights_a)[1] + widen(b)[1] * widen(weights_b)[1]};
#else
  return {TENSOROPS_X86(maddubs_epi16)(TENSOROPS_X86(unpacklo_epi8)(a, b),
                                       TENSOROPS_X86(unpacklo_epi8)(weights_a, weights_b)),
          TENSOROPS_X86(maddubs_epi16)(TENSOROPS_X86(unpackhi_epi8)(a, b),
                                       TENSOROPS_X86(unpackhi_epi8)(weights_a, weights_b))};
#endif
}

struct signed_magnitude {
  bytes magnitude;
  bytes::batch_bool_type is_nonnegative;
};

/// a - b, which takes 9 bits.
inline signed_magnitude subtract_bytes(bytes a, bytes b) {
  const bytes deficit = xsimd::ssub(b, a);
  return {xsimd::ssub(a, b) | deficit, deficit == 0};
}

/// xsimd compares and selects for this on SSE2, which takes three times as long.
inline vec<std::uint16_t> min(vec<std::uint16_t> a, vec<std::uint16_t> b) {
#ifdef TENSOROPS_SSE2
  return a - xsimd::ssub(a, b);
#else
  return xsimd::min(a, b);
#endif
}

/// Whether any lane is 0. xsimd uses ptest on AVX2, which takes more operations.
inline bool has_zero(ints v) {
#ifdef TENSOROPS_AVX2
  return _mm256_movemask_epi8(v == 0) != 0;
#else
  return xsimd::any(v == 0);
#endif
}

/// value + (a < b). Only AVX-512 compares unsigned lanes in one instruction on x86.
inline vec<std::uint16_t> increment_if_less(vec<std::uint16_t> value, vec<std::uint16_t> a,
                                            vec<std::uint16_t> b) {
#ifdef TENSOROPS_AVX512
  return xsimd::select(a < b, value + 1, value);
#else
  return value + 1 + xsimd::bitwise_cast(xsimd::ssub(b, a) == 0);
#endif
}

/// a * b, rounded separately. A fused multiply-add would make results depend on the compiler.
template <class Arch>
xsimd::batch<float, Arch> multiply_unfused(xsimd::batch<float, Arch> a,
                                           xsimd::batch<float, Arch> b) {
  return opaque(a * b);
}

/// a * b + c, fused if that is faster. Only for estimates, since the result depends on the flags.
inline floats multiply_add(floats a, floats b, floats c) {
#if defined(TENSOROPS_NEON)
  return vfmaq_f32(c, a, b);
#elif defined(__FMA__)
  return TENSOROPS_X86(fmadd_ps)(a, b, c);
#else
  return a * b + c;
#endif
}

/// a / b, correctly rounded. On NEON, xsimd's operator only estimates it.
template <class T>
vec<T> divide(vec<T> a, vec<T> b) {
#ifdef TENSOROPS_NEON
  if constexpr (std::is_same_v<T, float>) return vdivq_f32(a, b);
#endif
  return a / b;
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
