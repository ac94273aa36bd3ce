// Conversion between element types. To an integer it truncates and saturates, and NaN gives 0.
#pragma once

#include <tensorops/kernels/elementwise/map_loop.hpp>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class To, class From>
To cast_value(From value) {
  using limits = std::numeric_limits<To>;
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    if (std::cmp_less(value, limits::min())) return limits::min();
    if (std::cmp_greater(value, limits::max())) return limits::max();
  } else if constexpr (std::is_integral_v<To>) {
    if (__builtin_isnan(value)) return 0;
    if (value <= static_cast<From>(limits::min())) return limits::min();
    if (value >= static_cast<From>(limits::max())) return limits::max();
  }
  return static_cast<To>(value);
}

inline simd::floats to_floats(simd::ints v) { return xsimd::batch_cast<float>(v); }

inline simd::floats replace_nan_with_zero(simd::floats v) {
  return xsimd::select(xsimd::isnan(v), simd::floats(0.0F), v);
}

/// A vector of floats from as many elements of T.
template <class T>
simd::floats load_floats(const std::byte* from) {
  if constexpr (std::is_same_v<T, float>) {
    return simd::load<float>(from);
  } else {
    return to_floats(simd::load_ints<T>(from));
  }
}

/// Rounds a value in the range of int16, with ties up. Conversion truncates, so it is made positive
/// first.
inline simd::ints round_code(simd::floats v) {
  return xsimd::batch_cast<std::int32_t>(v + 32768.5F) - 32768;
}

inline simd::ints truncate_saturating(simd::floats v) {
  const simd::floats limit(0x1p31F);
  const simd::floats ordered = replace_nan_with_zero(v);
  const auto too_high = xsimd::batch_bool_cast<std::int32_t>(ordered >= limit);
  return xsimd::select(too_high, simd::ints(std::numeric_limits<std::int32_t>::max()),
                       xsimd::batch_cast<std::int32_t>(xsimd::max(ordered, -limit)));
}

template <class T>
inline constexpr bool converts_through_ints =
    std::is_same_v<T, float> || std::is_same_v<T, std::uint8_t> ||
    std::is_same_v<T, std::uint16_t> ||
    (std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) <= 4);

/// Applies a scalar function to each element of a group.
template <class To, class From, std::size_t N>
auto map_elements(auto function, const group<From, N>& values) {
  std::array<From, sizeof(values) / sizeof(From)> from;
  std::array<To, from.size()> to;
  std::memcpy(from.data(), values.data(), sizeof(from));
  for (std::size_t i = 0; i < from.size(); ++i) to[i] = function(from[i]);
  group<To, sizeof(to) / simd::bytes::size> results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = simd::load<To>(&to[i * simd::vec<To>::size]);
  }
  return results;
}

template <class From, class To>
struct cast {
  using input = From;
  using output = To;
  static constexpr bool is_vectorized = converts_through_ints<From> && converts_through_ints<To>;
  static constexpr bool widens_input = is_vectorized && sizeof(From) < 4;

  auto operator()(const auto& x) const {
    if constexpr (!is_vectorized) {
      // 64-bit conversions differ between instruction sets, so the compiler vectorizes these.
      return map_elements<To>([](From value) { return cast_value<To>(value); }, x);
    } else if constexpr (std::is_same_v<From, float>) {
      return saturate<To>(map_vectors([](auto v) { return truncate_saturating(v); }, x));
    } else if constexpr (std::is_same_v<To, float>) {
      return map_vectors([](auto v) { return to_floats(v); }, to_ints(x));
    } else {
      return saturate<To>(to_ints(x));
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
