// The 16-bit floating-point types, which only `cast` and data movement support.
#pragma once

#include <tensorops/base/requirements.hpp>

#include <type_traits>

namespace tensorops {

/// `std::float16_t`, which clang only has as `_Float16`.
template <class T>
inline constexpr bool is_float16 = false;

/// `std::bfloat16_t`, which clang only has as `__bf16`.
template <class T>
inline constexpr bool is_bfloat16 = false;

#ifdef __FLT16_MAX__
template <>
inline constexpr bool is_float16<_Float16> = true;
template <>
inline constexpr bool is_bfloat16<__bf16> = true;
#endif

template <class T>
concept half_float = is_float16<T> || is_bfloat16<T>;

}  // namespace tensorops
