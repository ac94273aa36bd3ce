// The primitives of filters that hold two 16-bit taps in each 32-bit lane.
#pragma once

#include <tensorops/simd/blocks.hpp>

#include <array>

namespace tensorops::inline TENSOROPS_ISA::simd {

/// a[2i] * b[2i] + a[2i + 1] * b[2i + 1].
inline ints dot_pairs(shorts a, shorts b) {
#ifdef TENSOROPS_NEON
  return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
#else
  return TENSOROPS_X86(madd_epi16)(a, b);
#endif
}

/// A running sum of `dot_pairs`.
class pair_accumulator {
 public:
#ifdef TENSOROPS_NEON
  TENSOROPS_INLINE void start(shorts a, shorts b) {
    b = opaque(b);  // for a broadcast, clang would extract the high half of `a` separately
    low_ = vmull_s16(vget_low_s16(a), vget_low_s16(b));
    high_ = vmull_high_s16(a, b);
  }
  TENSOROPS_INLINE void add(shorts a, shorts b) {
    b = opaque(b);
    low_ = vmlal_s16(low_, vget_low_s16(a), vget_low_s16(b));
    high_ = vmlal_high_s16(high_, a, b);
  }
  [[nodiscard]] TENSOROPS_INLINE ints get_sum() const { return vpaddq_s32(low_, high_); }

 private:
  ints low_;
  ints high_;
#else
  TENSOROPS_INLINE void start(shorts a, shorts b) { sum_ = opaque(dot_pairs(a, b)); }
  TENSOROPS_INLINE void add(shorts a, shorts b) {
#if defined(__GNUC__) && (defined(TENSOROPS_AVX2) || defined(TENSOROPS_AVX512))
    // With the intrinsic, GCC copies the sum to another register in each iteration.
    ints::register_type value = sum_;
    __asm__("vpaddd {%1, %0, %0|%0, %0, %1}" : "+v"(value) : "v"(dot_pairs(a, b).data));
    sum_ = value;
#else
    sum_ = opaque(sum_ + dot_pairs(a, b));
#endif
  }
  [[nodiscard]] TENSOROPS_INLINE ints get_sum() const { return sum_; }

 private:
  ints sum_;
#endif
};

/// Byte i of each 16-byte block is byte `indices[i]` of that block. Indices from 16 to 127 give
/// unspecified bytes. It is only fast if `has_shuffle`.
inline bytes shuffle_within_blocks(bytes v, bytes indices) {
#ifdef TENSOROPS_VBMI
  return _mm512_shuffle_epi8(v, indices);
#else
  return shuffle(v, indices);
#endif
}

/// Stores block k of `v` at `get_address(k)`.
TENSOROPS_INLINE inline void store_blocks(auto get_address, bytes v) {
  for_each_block(
      v, [&](std::size_t k, block values) TENSOROPS_INLINE { store(get_address(k), values); });
}

/// `zip` of lanes of `Size` bytes, within each 16-byte block on every instruction set.
template <index_t Size>
std::array<bytes, 2> zip_blocks(bytes a, bytes b) {
  if constexpr (Size == 1) {
    return zip(a, b);
#ifdef TENSOROPS_AVX512
  } else if constexpr (Size == 4) {
    return {_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b)};
#endif
  } else {
    using lane = std::conditional_t<Size == 2, std::uint16_t, std::uint32_t>;
    const auto zipped = zip(as<lane>(a), as<lane>(b));
    return {as<std::uint8_t>(zipped[0]), as<std::uint8_t>(zipped[1])};
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::simd
