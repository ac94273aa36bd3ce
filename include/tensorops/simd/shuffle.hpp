// Permutations: fixed interleaves, and run-time byte shuffles within a window.
#pragma once

#include <tensorops/simd/window.hpp>

#include <array>

namespace tensorops::inline TENSOROPS_ISA::simd {

/// The size in bytes of the blocks that `zip` works within, for a whole vector of T.
template <class T>
inline constexpr index_t zip_width = width == 64 && sizeof(T) == 4 ? 64 : 16;

/// Interleaves the lanes of `a` and `b`: the low half of each block, and then the high half.
template <class T, class Arch>
std::array<xsimd::batch<T, Arch>, 2> zip(xsimd::batch<T, Arch> a, xsimd::batch<T, Arch> b) {
  if constexpr (sizeof(a) == 16) {
    return {xsimd::zip_lo(a, b), xsimd::zip_hi(a, b)};
#if defined(TENSOROPS_AVX512) || defined(TENSOROPS_AVX2)
  } else if constexpr (sizeof(T) == 1) {
    return {TENSOROPS_X86(unpacklo_epi8)(a, b), TENSOROPS_X86(unpackhi_epi8)(a, b)};
  } else if constexpr (sizeof(T) == 2) {
    return {TENSOROPS_X86(unpacklo_epi16)(a, b), TENSOROPS_X86(unpackhi_epi16)(a, b)};
  } else if constexpr (sizeof(T) == 8) {
    return {TENSOROPS_X86(unpacklo_epi64)(a, b), TENSOROPS_X86(unpackhi_epi64)(a, b)};
  } else {
#ifdef TENSOROPS_AVX512
    const vec<T> low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    return {_mm512_permutex2var_epi32(a, low, b), _mm512_permutex2var_epi32(a, low + 8, b)};
#else
    return {_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)};
#endif
#endif
  }
}

/// Half a vector of bytes from memory, as the high bytes of 16-bit lanes.
inline vec<std::uint16_t> load_high_bytes(const void* address) {
#if defined(TENSOROPS_AVX2)
  // An index of 0x80 gives 0.
  const auto indices =
      as<std::uint16_t>(load_widened<std::uint8_t>(identity_table.data())) << 8 | 0x80;
  return _mm256_shuffle_epi8(load_repeated(address), indices);
#elif defined(TENSOROPS_AVX512) || defined(TENSOROPS_NEON)
  return as<std::uint16_t>(load_widened<std::uint8_t>(address)) << 8;
#else
  return _mm_unpacklo_epi8(_mm_setzero_si128(), load_half(address));
#endif
}

// shuffle(v, indices):                 byte i is v[indices[i]].
// shuffle(low, high, indices):         the same from the concatenation of two windows.
// merge_shuffle(base, v, indices):     shuffle(v, indices), but base[i] where indices[i] is
//                                      get_passthrough_indices()[i]. `base` must come from shuffles
//                                      that had passthrough indices in all the other bytes.
// load_masked(p, mask):                a window from memory, broadcast to each window of a vector.
// store_masked(p, v, mask)
// Those two access only the bytes selected by `mask`, if `has_window_masks`. Otherwise they may
// access all of each window up to the last selected byte.

#if defined(TENSOROPS_VBMI)

inline constexpr bool has_shuffle = true;
inline constexpr bool has_window_masks = true;

inline bytes get_passthrough_indices() { return load_window(&identity_table[window_width]); }
inline window shuffle(window v, window indices) { return _mm512_permutexvar_epi8(indices, v); }
inline window shuffle(window low, window high, window indices) {
  return _mm512_permutex2var_epi8(low, indices, high);
}
inline window merge_shuffle(window base, window v, window indices) {
  return shuffle(v, base, indices);
}

inline bytes load_masked(const void* address, std::uint64_t mask) {
  return _mm512_maskz_loadu_epi8(mask, address);
}
inline void store_masked(void* address, bytes v, std::uint64_t mask) {
  _mm512_mask_storeu_epi8(address, mask, v);
}

#else

inline constexpr bool has_window_masks = false;

inline constexpr std::uint8_t zeroing_index =
    0xc0;  // keeps its top bit through the sums in `shuffle`

inline bytes get_passthrough_indices() { return bytes(zeroing_index); }
inline bytes load_masked(const void* address, std::uint64_t /*mask*/) {
  return load_repeated(address);
}

inline void store_masked(void* address, bytes v, [[maybe_unused]] std::uint64_t mask) {
#if defined(TENSOROPS_AVX512)
  if (mask >> 16 == 0) return store(address, window(_mm512_castsi512_si128(v)));
  _mm512_mask_storeu_epi8(address, mask, v);
#elif defined(TENSOROPS_AVX2)
  mask >> 16 == 0 ? store(address, window(low_half(v))) : store(address, v);
#else
  store(address, v);
#endif
}

#if defined(TENSOROPS_NEON)

inline constexpr bool has_shuffle = true;

inline window shuffle(window v, window indices) { return vqtbl1q_u8(v, indices); }
inline window shuffle(window low, window high, window indices) {
  return vqtbl2q_u8({{low, high}}, indices);
}
inline window merge_shuffle(window base, window v, window indices) {
  return vqtbx1q_u8(base, v, indices);
}

#else

#ifdef TENSOROPS_SSE2
// SSE2 has no such instruction, so planners choose their other paths over this one.
inline constexpr bool has_shuffle = false;

inline window shuffle(window v, window indices) {
  std::array<std::uint8_t, window::size> result{};
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (indices.get(i) < 0x80) result[i] = v.get(indices.get(i) % result.size());
  }
  return load_window(result.data());
}
#else
inline constexpr bool has_shuffle = true;

inline window shuffle(window v, window indices) { return _mm_shuffle_epi8(v, indices); }
#if defined(TENSOROPS_AVX512) || defined(TENSOROPS_AVX2)
inline bytes shuffle(bytes v, bytes indices) { return TENSOROPS_X86(shuffle_epi8)(v, indices); }
#endif
#endif

// pshufb gives 0 where the top bit of an index is set.
template <class Vector>
Vector restrict_to_window(Vector indices, std::size_t index) {
  return xsimd::sadd(indices - static_cast<std::uint8_t>(16 * index), Vector(0x70));
}

template <class Vector>
Vector shuffle(Vector low, Vector high, Vector indices) {
  return shuffle(low, restrict_to_window(indices, 0)) | shuffle(high, indices - Vector(0x10));
}
template <class Vector>
Vector merge_shuffle(Vector base, Vector v, Vector indices) {
  return base | shuffle(v, indices);
}

#endif
#endif

/// `shuffle` for each window of a vector, from the same window of `N` concatenated vectors, where
/// `N` is at most 4. Construct it outside the loop that uses it.
template <std::size_t N>
class shuffler {
 public:
  shuffler() = default;

#if defined(TENSOROPS_VBMI) || defined(TENSOROPS_NEON)
  explicit shuffler(bytes indices) : indices_(opaque(indices)) {}

  bytes operator()(const std::array<bytes, N>& v) const {
    if constexpr (N == 1) {
      return shuffle(v[0], indices_);
    } else {
#ifdef TENSOROPS_VBMI
      const __m512i indices = indices_;
      const __m512i low = shuffle(v[0], v[1], indices_);
      if constexpr (N == 2) return low;
      const __mmask64 upper_half = _mm512_movepi8_mask(indices);
      if constexpr (N == 3) return _mm512_mask_permutexvar_epi8(low, upper_half, indices, v[N - 1]);
      const __m512i high = shuffle(v[N - 2], v[N - 1], indices_);
      return _mm512_mask_blend_epi8(upper_half, low, high);
#else
      if constexpr (N == 2) return shuffle(v[0], v[1], indices_);
      if constexpr (N == 3) return vqtbl3q_u8({{v[0], v[1], v[N - 1]}}, indices_);
      return vqtbl4q_u8({{v[0], v[1], v[N - 2], v[N - 1]}}, indices_);
#endif
    }
  }

 private:
  bytes indices_;
#else
  explicit shuffler(bytes indices) {
    unrolled<N>([&](std::size_t i) TENSOROPS_INLINE {
      indices_[i] = opaque(N == 1 ? indices : restrict_to_window(indices, i));
    });
  }

  bytes operator()(const std::array<bytes, N>& v) const {
    bytes result = shuffle(v[0], indices_[0]);
    unrolled<N - 1>([&](std::size_t i)
                        TENSOROPS_INLINE { result |= shuffle(v[i + 1], indices_[i + 1]); });
    return result;
  }

 private:
  std::array<bytes, N> indices_;
#endif
};

}  // namespace tensorops::inline TENSOROPS_ISA::simd
