// Chooses the instruction set from the compiler's flags, and names its vectors.
#pragma once

#include <tensorops/base/index.hpp>

#include <xsimd/config/xsimd_config.hpp>
// xsimd rejects VBMI without IFMA. The kernels use VBMI through intrinsics, so xsimd need not know.
#if defined(__AVX512VBMI__) && !defined(__AVX512IFMA__)
#undef XSIMD_WITH_AVX512VBMI
#undef XSIMD_WITH_AVX512VBMI2
#undef XSIMD_WITH_AVX512VNNI_AVX512VBMI2
#define XSIMD_WITH_AVX512VBMI 0
#define XSIMD_WITH_AVX512VBMI2 0
#define XSIMD_WITH_AVX512VNNI_AVX512VBMI2 0
#endif
#include <xsimd/xsimd.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

#if XSIMD_VERSION_MAJOR * 100 + XSIMD_VERSION_MINOR < 1302
#include "tensorops needs xsimd 13.2 or newer"
#endif

// TENSOROPS_X86(name) is the intrinsic of that name at full vector width.
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#define TENSOROPS_AVX512
#ifdef __AVX512VBMI__
#define TENSOROPS_VBMI
#define TENSOROPS_INSTRUCTION_SET avx512vbmi
#else
#define TENSOROPS_INSTRUCTION_SET avx512
#endif
#define TENSOROPS_ARCH avx512bw
#define TENSOROPS_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define TENSOROPS_AVX2
#define TENSOROPS_INSTRUCTION_SET avx2
#define TENSOROPS_ARCH avx2
#define TENSOROPS_X86(name) _mm256_##name
#elif defined(__SSE4_1__) || defined(__AVX__)
#ifdef __AVX__
#define TENSOROPS_INSTRUCTION_SET avx
#else
#define TENSOROPS_INSTRUCTION_SET sse4
#endif
#define TENSOROPS_ARCH sse4_1
#define TENSOROPS_X86(name) _mm_##name
#elif defined(__SSE2__) || defined(_M_X64)
#define TENSOROPS_SSE2
#define TENSOROPS_INSTRUCTION_SET sse2
#define TENSOROPS_ARCH sse2
#define TENSOROPS_X86(name) _mm_##name
#elif defined(__aarch64__) || defined(_M_ARM64)
#define TENSOROPS_NEON
#define TENSOROPS_INSTRUCTION_SET neon
#define TENSOROPS_ARCH neon64
#else
#include "tensorops needs x86-64 or AArch64"
#endif

// Vectors must stay in registers across a kernel's small functions, at -O2 too. Under a sanitizer,
// that would only double the compile time.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define TENSOROPS_INLINE __attribute__((always_inline))
#define TENSOROPS_FLATTEN __attribute__((flatten))
#define TENSOROPS_UNROLL_BY(count) _Pragma(TENSOROPS_QUOTE(GCC unroll count))
#else
#define TENSOROPS_INLINE
#define TENSOROPS_FLATTEN
#define TENSOROPS_UNROLL_BY(count)
#endif
#define TENSOROPS_UNROLL TENSOROPS_UNROLL_BY(16)

// For the functions below a flattened one. Clang flattens only one level of calls.
#ifdef __clang__
#define TENSOROPS_IN_FLATTENED TENSOROPS_INLINE TENSOROPS_FLATTEN
#else
#define TENSOROPS_IN_FLATTENED
#endif

// No iteration of the next loop accesses memory that another one writes. Clang's equivalent warns
// if the loop cannot be vectorized, so there it is left to run-time alias checks.
#if defined(__GNUC__) && !defined(__clang__)
#define TENSOROPS_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#else
#define TENSOROPS_INDEPENDENT_ITERATIONS
#endif

namespace tensorops::inline TENSOROPS_ISA {

/// The instruction set that this file was compiled for.
inline constexpr std::string_view instruction_set = TENSOROPS_NAME_OF(TENSOROPS_INSTRUCTION_SET);

namespace simd {

template <class T>
using vec = xsimd::batch<T, xsimd::TENSOROPS_ARCH>;

/// The 16-byte vectors of this instruction set.
#if defined(TENSOROPS_AVX512) || defined(TENSOROPS_AVX2)
using arch_128 = xsimd::sse4_1;
#else
using arch_128 = xsimd::TENSOROPS_ARCH;
#endif

using bytes = vec<std::uint8_t>;

/// Bytes in a vector.
inline constexpr index_t width = bytes::size;

#if defined(TENSOROPS_AVX512) || defined(TENSOROPS_NEON)
inline constexpr std::size_t registers = 32;
#else
inline constexpr std::size_t registers = 16;
#endif

template <class T>
inline constexpr index_t lanes = width / size_of<T>;

/// An optimization barrier that returns `v`. The compiler cannot contract arithmetic across it, nor
/// reload the value for each use. MSVC does neither unless asked to.
template <class T, class Arch>
xsimd::batch<T, Arch> opaque(xsimd::batch<T, Arch> v) {
  typename xsimd::batch<T, Arch>::register_type value = v;
#if defined(__GNUC__) && defined(TENSOROPS_NEON)
  __asm__("" : "+w"(value));
#elif defined(__GNUC__)
  __asm__("" : "+v"(value));
#endif
  return value;
}

template <std::size_t... I>
TENSOROPS_INLINE inline void call_with_indices([[maybe_unused]] const auto& f,
                                               std::index_sequence<I...> /*indices*/) {
  (f(I), ...);
}

/// Calls `f(0)` to `f(N - 1)`. Arrays that are only indexed this way can stay in registers across
/// an outer loop, for which GCC unrolls a plain inner loop too late.
template <std::size_t N>
TENSOROPS_INLINE inline void unrolled(const auto& f) {
  call_with_indices(f, std::make_index_sequence<N>{});
}

/// Reinterprets the bits of `v` as lanes of T.
template <class T, class From, class Arch>
TENSOROPS_INLINE inline xsimd::batch<T, Arch> as(xsimd::batch<From, Arch> v) {
  return __builtin_bit_cast(typename xsimd::batch<T, Arch>::register_type, v.data);
}

}  // namespace simd
}  // namespace tensorops::inline TENSOROPS_ISA
