// The plain data that kernels work on: bytes, extents and strides.
#pragma once

#include <tensorops/base/abi.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace tensorops {

using index_t = std::int64_t;

inline constexpr std::size_t max_rank = 8;

using per_axis = std::array<index_t, max_rank>;

/// The address of a box's first element, and the distance in bytes between adjacent elements on
/// each axis.
template <class Byte>
struct strided {
  Byte* data;
  const index_t* strides;  // borrowed
};

using source = strided<const std::byte>;
using target = strided<std::byte>;

template <class T>
inline constexpr index_t size_of = sizeof(T);  // NOLINT(bugprone-sizeof-expression): any T

namespace detail::inline TENSOROPS_ISA {

/// Keeps a loop over a few axes from being vectorized. Its values were just stored one by one, so a
/// vector load would wait for them: a quarter of a small call's time.
inline void prevent_vectorization() {
#ifdef __GNUC__
  __asm__("");
#endif
}

/// Sets the positions on a few axes to 0, without the cost of clearing their whole array.
inline void clear_positions(index_t* first, index_t* end) {
  for (; first < end; ++first) {
    *first = 0;
    prevent_vectorization();
  }
}

constexpr std::size_t to_size(index_t n) { return static_cast<std::size_t>(n); }

constexpr index_t magnitude(index_t n) { return n < 0 ? -n : n; }

/// For n >= 0 and divisor > 0.
constexpr index_t ceil_div(index_t n, index_t divisor) { return n > 0 ? (n - 1) / divisor + 1 : 0; }

constexpr index_t round_up(index_t n, index_t multiple) { return ceil_div(n, multiple) * multiple; }

}  // namespace detail::inline TENSOROPS_ISA
}  // namespace tensorops
