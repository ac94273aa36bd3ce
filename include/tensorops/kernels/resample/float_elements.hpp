// Conversions between elements and the float lanes that filters compute in.
#pragma once

#include <tensorops/kernels/elementwise/cast.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// uint16 is filtered as int16, with its top bit flipped.
template <class T>
using filtered_element = std::conditional_t<std::is_same_v<T, std::uint16_t>, std::int16_t, T>;

/// Converts a vector between T and `filtered_element<T>`, in either direction.
template <class T>
simd::bytes flip_uint16_sign(simd::bytes v) {
  if constexpr (std::is_same_v<T, std::uint16_t>) {
    return simd::as<std::uint8_t>(simd::as<std::uint16_t>(v) ^ 0x8000);
  } else {
    return v;
  }
}

/// One vector of floats, from as many elements of T as `filtered_element<T>`.
template <class T>
simd::floats load_filtered_floats(const std::byte* from) {
  if constexpr (std::is_same_v<T, std::uint16_t>) {
    return to_floats((simd::load_ints<std::int16_t>(from) & 0xffff) - 0x8000);
  } else {
    return load_floats<T>(from);
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
