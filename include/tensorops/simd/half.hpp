// Conversions between float and the bits of float16 and bfloat16. Narrowing rounds to nearest, with
// ties to even. A NaN keeps its sign and the top of its payload.
#pragma once

#include <tensorops/simd/convert.hpp>

#if defined(TENSOROPS_AVX512) || (defined(TENSOROPS_X86) && defined(__F16C__))
#define TENSOROPS_F16C
#endif

namespace tensorops::inline TENSOROPS_ISA::simd {

/// The low and high halves of `v`.
template <class Arch>
std::array<floats, 2> widen_float16(xsimd::batch<std::uint16_t, Arch> v) {
#if defined(TENSOROPS_NEON)
  const float16x8_t halves = vreinterpretq_f16_u16(v);
  return {vcvt_f32_f16(vget_low_f16(halves)), vcvt_high_f32_f16(halves)};
#elif defined(TENSOROPS_F16C)
  return {TENSOROPS_X86(cvtph_ps)(low_half(v)), TENSOROPS_X86(cvtph_ps)(high_half(v))};
#else
  const auto convert = [](xsimd::batch<std::int32_t, Arch> bits) {
    constexpr std::int32_t exponent_bias = (127 - 15) << 23;
    const auto magnitude = bits & 0x7fff;
    const auto normal = (magnitude << 13) + exponent_bias;
    const auto subnormal = as<std::int32_t>(xsimd::batch_cast<float>(magnitude) * 0x1p-24F);
    auto result = xsimd::select(magnitude < 0x400, subnormal, normal);
    result = xsimd::select(magnitude > 0x7bff, normal + exponent_bias, result);
    result = xsimd::select(magnitude > 0x7c00, result | 0x400000, result);
    return as<float>(result | (bits >> 15 << 31));
  };
  return {convert(widen(v)[0]), convert(widen(v)[1])};
#endif
}

/// The lanes of `a`, and then those of `b`.
template <class Arch>
vec<std::uint16_t> narrow_to_float16(xsimd::batch<float, Arch> a, xsimd::batch<float, Arch> b) {
#if defined(TENSOROPS_NEON)
  return vreinterpretq_u16_f16(vcvt_high_f16_f32(vcvt_f16_f32(a), b));
#elif defined(TENSOROPS_F16C)
  return concat_halves(TENSOROPS_X86(cvtps_ph)(a, _MM_FROUND_TO_NEAREST_INT),
                       TENSOROPS_X86(cvtps_ph)(b, _MM_FROUND_TO_NEAREST_INT));
#else
  const auto convert = [](xsimd::batch<float, Arch> v) {
    constexpr std::int32_t min_normal = (127 - 14) << 23;
    const auto bits = as<std::int32_t>(v);
    const auto magnitude = bits & 0x7fffffff;
    const auto rebiased = magnitude - ((127 - 15) << 23);
    const auto normal = xsimd::min((rebiased + 0xfff + ((bits >> 13) & 1)) >> 13, ints(0x7c00));
    // The unit in the last place of 0.5F is that of a subnormal float16.
    const auto subnormal = as<std::int32_t>(as<float>(magnitude) + 0.5F) & 0x7ff;
    auto result = xsimd::select(magnitude < min_normal, subnormal, normal);
    result = xsimd::select(magnitude > 0x7f800000, ((bits >> 13) & 0x3ff) | 0x7e00, result);
    return result | (bits >> 31 << 15);
  };
  return as<std::uint16_t>(narrow<std::int16_t>(convert(a), convert(b)));
#endif
}

template <class Arch>
std::array<floats, 2> widen_bfloat16(xsimd::batch<std::uint16_t, Arch> v) {
  return {as<float>(widen(v)[0] << 16), as<float>(widen(v)[1] << 16)};
}

/// The x86 instruction for this flushes subnormals to zero, so it is done in integers.
template <class Arch>
vec<std::uint16_t> narrow_to_bfloat16(xsimd::batch<float, Arch> a, xsimd::batch<float, Arch> b) {
  const auto convert = [](xsimd::batch<float, Arch> v) {
    const auto bits = as<std::uint32_t>(v);
    const auto rounded = as<std::int32_t>(bits + 0x7fff + ((bits >> 16) & 1));
    const auto is_nan = as<std::int32_t>(bits & 0x7fffffff) > 0x7f800000;
    return xsimd::select(is_nan, as<std::int32_t>(bits | 0x400000), rounded) >> 16;
  };
  return as<std::uint16_t>(narrow<std::int16_t>(convert(a), convert(b)));
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
