// Unaligned loads and stores. None accesses a byte outside the requested range.
#pragma once

#include <tensorops/simd/isa.hpp>

#include <array>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::simd {

using byte_table = std::array<std::uint8_t, 256>;

inline constexpr byte_table identity_table = [] {
  byte_table values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<std::uint8_t>(i);
  return values;
}();

// These two bypass xsimd's layers of dispatch, which cost compile time in every kernel. It would
// also load with lddqu, which cannot become an operand of the next instruction.
template <class T, class Arch = bytes::arch_type>
TENSOROPS_INLINE inline xsimd::batch<T, Arch> load(const void* address) {
  typename xsimd::batch<T, Arch>::register_type value;
  std::memcpy(&value, address, sizeof(value));
  return value;
}

// An object, so that argument-dependent lookup cannot select xsimd::store, which needs alignment.
inline constexpr auto store = [](void* address, auto v) TENSOROPS_INLINE {
  const auto value = v.data;
  std::memcpy(address, &value, sizeof(value));
};

#ifdef TENSOROPS_AVX512

inline constexpr bool has_cheap_partials = true;

inline __mmask64 make_prefix_mask(index_t count) {
  return count >= width ? ~0ULL : (1ULL << count) - 1;
}

/// The first `count` bytes, from 0 to `width`, and then zeros.
inline bytes load_partial(const void* address, index_t count) {
  return _mm512_maskz_loadu_epi8(make_prefix_mask(count), address);
}

inline void store_partial(void* address, bytes v, index_t count) {
  const __mmask64 mask = make_prefix_mask(count);
  _mm256_mask_storeu_epi8(address, static_cast<__mmask32>(mask), _mm512_castsi512_si256(v));
  if (count <= 32) return;
  _mm256_mask_storeu_epi8(static_cast<__m256i*>(address) + 1, static_cast<__mmask32>(mask >> 32),
                          _mm512_extracti64x4_epi64(v, 1));
}

/// For non-sequential stores. Two half-width stores cross cache lines less often.
inline void store_split(void* address, bytes v) {
  _mm256_storeu_si256(static_cast<__m256i*>(address), _mm512_castsi512_si256(v));
  _mm256_storeu_si256(static_cast<__m256i*>(address) + 1, _mm512_extracti64x4_epi64(v, 1));
}

#else

inline constexpr bool has_cheap_partials = false;

inline void store_split(void* address, bytes v) { store(address, v); }

inline bytes load_partial(const void* address, index_t count) {
  std::array<std::byte, width> staged{};
  std::memcpy(staged.data(), address, detail::to_size(count));
  return load<std::uint8_t>(staged.data());
}

inline void store_partial(void* address, bytes v, index_t count) {
  std::array<std::byte, width> staged;
  store(staged.data(), v);
  std::memcpy(address, staged.data(), detail::to_size(count));
}

#endif

/// Bytes from `address` up to the next vector boundary.
inline index_t distance_to_boundary(const void* address) {
  return static_cast<index_t>((0 - reinterpret_cast<std::uintptr_t>(address)) % bytes::size);
}

/// Prefetches a cache line. It never faults. GCC drops a call that it does not inline.
TENSOROPS_INLINE inline void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
#elif defined(TENSOROPS_X86)
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

/// A non-temporal store to an aligned address. Call `finish_streaming` after the last one.
inline void stream(void* address, bytes v) {
#if defined(TENSOROPS_AVX512)
  _mm512_stream_si512(static_cast<__m512i*>(address), v);
#elif defined(TENSOROPS_AVX2)
  _mm256_stream_si256(static_cast<__m256i*>(address), v);
#elif defined(TENSOROPS_X86)
  _mm_stream_si128(static_cast<__m128i*>(address), v);
#else
  store(address, v);
#endif
}

inline void finish_streaming() {
#ifdef TENSOROPS_X86
  _mm_sfence();
#endif
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
