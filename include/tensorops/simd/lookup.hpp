// Vector lookup in a table of 256 bytes.
#pragma once

#include <tensorops/simd/shuffle.hpp>

#include <array>

namespace tensorops::inline TENSOROPS_ISA::simd {

#if defined(TENSOROPS_VBMI)

/// Whether a lookup costs no more than a few arithmetic instructions.
inline constexpr bool has_cheap_lookup = true;

inline bytes lookup(const byte_table& table, bytes indices) {
  const auto load_quarter = [&](std::size_t i) { return load<std::uint8_t>(&table[64 * i]); };
  return shuffler<4>(indices)({load_quarter(0), load_quarter(1), load_quarter(2), load_quarter(3)});
}

#elif defined(TENSOROPS_NEON)

inline constexpr bool has_cheap_lookup = false;

inline bytes lookup(const byte_table& table, bytes indices) {
  bytes result = vqtbl4q_u8(vld1q_u8_x4(table.data()), indices);
  TENSOROPS_UNROLL
  for (std::size_t first = 64; first < table.size(); first += 64) {
    result =
        vqtbx4q_u8(result, vld1q_u8_x4(&table[first]), indices - static_cast<std::uint8_t>(first));
  }
  return result;
}

#elif defined(TENSOROPS_SSE2)

inline constexpr bool has_cheap_lookup = false;

inline bytes lookup(const byte_table& table, bytes indices) {
  std::array<std::uint8_t, width> values;
  store(values.data(), indices);
  for (std::uint8_t& value : values) value = table[value];
  return load<std::uint8_t>(values.data());
}

#else

inline constexpr bool has_cheap_lookup = false;

inline bytes lookup(const byte_table& table, bytes indices) {
  // pshufb uses index bits 0 to 3, and gives 0 if bit 7 is set. Bits 4 to 6 select among 8 results.
  std::array<bytes, 8> results;
  unrolled<8>([&](std::size_t i) TENSOROPS_INLINE {
    results[i] = shuffle(load_repeated(&table[16 * i]), indices) |
                 shuffle(load_repeated(&table[128 + 16 * i]), indices ^ 0x80);
  });
  const auto select = [&](int bit, bytes if_clear, bytes if_set) -> bytes {
    const auto mask = as<std::uint16_t>(indices) << (7 - bit);
#ifdef TENSOROPS_AVX512
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(mask), if_clear.data, if_set.data);
#else
    return TENSOROPS_X86(blendv_epi8)(if_clear, if_set, mask);
#endif
  };
  const auto select_of_four = [&](std::size_t i) {
    return select(5, select(4, results[i], results[i + 1]),
                  select(4, results[i + 2], results[i + 3]));
  };
  return select(6, select_of_four(0), select_of_four(4));
}

#endif

}  // namespace tensorops::inline TENSOROPS_ISA::simd
