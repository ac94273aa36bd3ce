// The vectors that an elementwise function takes at once, and their conversions to and from 32-bit
// lanes.
#pragma once

#include <tensorops/simd/convert.hpp>

#include <array>
#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T, std::size_t Vectors>
using group = std::array<simd::vec<T>, Vectors>;

/// Applies `f` to corresponding vectors of one or more groups.
template <class F, class Vector, std::size_t N, class... More>
auto map_vectors(F f, const std::array<Vector, N>& first, const More&... more) {
  std::array<decltype(f(first[0], more[0]...)), N> results;
  TENSOROPS_UNROLL
  for (std::size_t i = 0; i < N; ++i) results[i] = f(first[i], more[i]...);
  return results;
}

/// A group with as many vectors as `model`, and `value` in every lane.
template <class Vector, std::size_t N>
group<float, N> broadcast_like(const std::array<Vector, N>& model, float value) {
  return map_vectors([value](Vector /*v*/) { return simd::floats(value); }, model);
}

/// Applies `widen`, which turns a vector into two, to each vector of a group.
template <class Vector, std::size_t N>
auto widen_vectors(auto widen, const std::array<Vector, N>& values) {
  std::array<typename decltype(widen(values[0]))::value_type, 2 * N> results;
  TENSOROPS_UNROLL
  for (std::size_t i = 0; i < 2 * N; ++i) results[i] = widen(values[i / 2])[i % 2];
  return results;
}

/// Applies `narrow`, which turns two vectors into one, to each pair of a group.
template <class Vector, std::size_t N>
auto narrow_vectors(auto narrow, const std::array<Vector, N>& values) {
  std::array<decltype(narrow(values[0], values[1])), N / 2> results;
  TENSOROPS_UNROLL
  for (std::size_t i = 0; i < N / 2; ++i) results[i] = narrow(values[2 * i], values[2 * i + 1]);
  return results;
}

/// XOR with this maps the bytes of T to unsigned values in the same order.
template <class T>
inline constexpr std::uint8_t sign_flip = std::is_signed_v<T> ? 0x80 : 0;

/// The inverse of `simd::unpack`, saturated to the 8-bit type T.
template <class T>
simd::bytes repack_codes(const group<std::int16_t, 2>& values) {
  if constexpr (std::is_signed_v<T>) {
    return simd::as<std::uint8_t>(simd::repack_signed(values[0], values[1]));
  } else {
    return simd::repack(values[0], values[1]);
  }
}

/// A group of codes, in 32-bit lanes.
template <class T, std::size_t N>
auto to_ints(const group<T, N>& codes) {
  if constexpr (sizeof(T) == 4) {
    return codes;
  } else if constexpr (sizeof(T) == 1) {
    return to_ints(simd::widen(codes[0]));
  } else {
    return widen_vectors([](simd::vec<T> v) { return simd::widen(v); }, codes);
  }
}

/// A group of 32-bit lanes, saturated to T.
template <class T, std::size_t N>
auto saturate(const group<std::int32_t, N>& values) {
  if constexpr (sizeof(T) == 4) {
    return values;
  } else if constexpr (sizeof(T) == 1) {
    return group<T, 1>{simd::narrow_twice<T>(values)};
  } else {
    return narrow_vectors([](simd::ints a, simd::ints b) { return simd::narrow<T>(a, b); }, values);
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
