// Conversions to and from the types that have no vector lanes: float16, bfloat16 and bool.
#pragma once

#include <tensorops/base/element_types.hpp>
#include <tensorops/kernels/elementwise/cast.hpp>
#include <tensorops/simd/half.hpp>

#include <bit>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The lanes that hold elements of T.
template <class T>
using lane_type = std::conditional_t<half_float<T>, std::uint16_t,
                                     std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>;

/// `value` truncated to float, with the last bit set if that is inexact. Rounding the result to a
/// shorter format equals rounding `value` once.
template <class T>
float round_to_odd(T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    // First to 53 bits in the same way.
    constexpr T low_bits = 0x7ff;
    constexpr std::int64_t limit = std::int64_t{1} << 53;
    const bool is_inexact = std::cmp_greater(value, limit) || std::cmp_less(value, -limit);
    const T sticky = (value | ((value & low_bits) + low_bits)) & ~low_bits;
    return round_to_odd(static_cast<double>(is_inexact ? sticky : value));
  } else {
    const auto wide = static_cast<double>(value);
    const auto nearest = static_cast<float>(wide);
    const double excess = __builtin_fabs(static_cast<double>(nearest)) - __builtin_fabs(wide);
    const auto bits = __builtin_bit_cast(std::uint32_t, nearest);
    return __builtin_bit_cast(
        float, (bits - (excess > 0 ? 1U : 0U)) | (excess > 0 || excess < 0 ? 1U : 0U));
  }
}

template <class From, class To>
struct cast_storage_types {
  using input = lane_type<From>;
  using output = lane_type<To>;

  auto operator()(const auto& x) const {
    if constexpr (half_float<From>) {
      const auto widen = [](auto v) {
        return is_float16<From> ? simd::widen_float16(v) : simd::widen_bfloat16(v);
      };
      return cast_storage_types<float, To>{}(widen_vectors(widen, x));
    } else if constexpr (half_float<To>) {
      const auto narrow = [](auto a, auto b) {
        return is_float16<To> ? simd::narrow_to_float16(a, b) : simd::narrow_to_bfloat16(a, b);
      };
      return narrow_vectors(narrow, to_unrounded_floats(x));
    } else if constexpr (std::is_same_v<To, bool>) {
      return test_nonzero(x);
    } else if constexpr (std::is_same_v<input, To>) {
      return x;
    } else {
      return cast<input, To>{}(x);
    }
  }

 private:
  static auto to_unrounded_floats(const auto& x) {
    if constexpr (std::is_same_v<From, float> || sizeof(From) < 4) {
      return cast_storage_types<input, float>{}(x);
    } else {
      return map_elements<float>([](From value) { return round_to_odd(value); }, x);
    }
  }

  // Floats are tested by their bits, so that flush-to-zero modes make no difference.
  static group<std::uint8_t, 1> test_nonzero(const auto& x) {
    if constexpr (sizeof(From) == 8) {
      const auto test = [](From value) -> std::uint8_t {
        return __builtin_bit_cast(std::uint64_t, value)
                   << (std::is_floating_point_v<From> ? 1 : 0) !=
               0;
      };
      return map_elements<std::uint8_t>(test, x);
    } else {
      using lane = std::conditional_t<sizeof(From) == 4, std::int32_t, From>;
      const auto to_bits = [](auto v) {
        return std::is_same_v<From, float> ? simd::as<lane>(v) << 1 : simd::as<lane>(v);
      };
      const auto bits = to_ints(map_vectors(to_bits, x));
      // Saturation keeps a value nonzero.
      const simd::bytes narrowed = simd::as<std::uint8_t>(saturate<std::int8_t>(bits)[0]);
      return {xsimd::min(narrowed, simd::bytes(1))};
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
