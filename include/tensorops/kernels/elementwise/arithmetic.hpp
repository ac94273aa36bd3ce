// Elementwise functions of plain numbers, for `map_loop`.
#pragma once

#include <tensorops/kernels/elementwise/map_loop.hpp>
#include <tensorops/simd/arithmetic.hpp>

#include <functional>
#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// `Operation` on two vectors of T. Integers go through unsigned lanes, where they wrap.
template <class Operation, class T>
simd::vec<T> apply_wrapping(simd::vec<T> a, simd::vec<T> b) {
  if constexpr (std::is_integral_v<T>) {
    using bits = std::make_unsigned_t<T>;
    return simd::as<T>(Operation{}(simd::as<bits>(a), simd::as<bits>(b)));
  } else if constexpr (std::is_same_v<Operation, std::divides<>>) {
    return simd::divide(a, b);
  } else {
    return Operation{}(a, b);
  }
}

/// `Operation(input, operand)`, or with `Swapped` `Operation(operand, input)`.
template <class T, class Operation, bool Swapped = false>
struct arithmetic {
  using input = T;
  using output = T;
  static constexpr std::size_t operands = 1;

  auto operator()(const auto& x, const auto& y) const {
    const auto apply = [](auto a, auto b) { return apply_wrapping<Operation, T>(a, b); };
    return Swapped ? map_vectors(apply, y, x) : map_vectors(apply, x, y);
  }
};

template <class T>
struct prelu {
  using input = T;
  using output = T;
  static constexpr std::size_t operands = 1;

  auto operator()(const auto& x, const auto& alpha) const {
    const auto apply = [](simd::vec<T> v, simd::vec<T> slope) {
      return xsimd::select(v < simd::vec<T>(T{0}), apply_wrapping<std::multiplies<>, T>(v, slope),
                           v);
    };
    return map_vectors(apply, x, alpha);
  }
};

/// NaN passes through.
template <class T>
struct clamp {
  using input = T;
  using output = T;
  T low;
  T high;

  auto operator()(const auto& x) const {
    const simd::vec<T> lows(low);
    const simd::vec<T> highs(high);
    const auto apply = [&](simd::vec<T> v) {
      return xsimd::select(v < lows, lows, xsimd::select(v > highs, highs, v));
    };
    return map_vectors(apply, x);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
