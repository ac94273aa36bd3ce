// Scalars as operands and parameters.
#pragma once

#include <tensorops/expression/operand.hpp>

#include <limits>
#include <type_traits>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

template <class X>
concept scalar = std::is_arithmetic_v<std::remove_cvref_t<X>>;

template <class T, class... Options>
inline constexpr bool is_any_of = (std::is_same_v<T, Options> || ...);

/// The element types that arithmetic kernels exist for.
template <class T>
concept number =
    is_any_of<T, float, double, char, signed char, unsigned char, short, unsigned short, int,
              unsigned, long, unsigned long, long long, unsigned long long>;

/// Selects a kernel that compiles for any T, so that a failed check is the only compile error.
template <class T>
using kernel_type = std::conditional_t<number<T>, T, float>;

/// `value` as a T. An integer type must hold it exactly.
template <class T, class Value>
T checked_scalar(const char* op, const Value& value) {
  using limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T> && std::is_arithmetic_v<Value>) {
    bool fits = false;
    if constexpr (std::is_integral_v<Value>) {
      fits = std::cmp_greater_equal(+value, +limits::min()) &&
             std::cmp_less_equal(+value, +limits::max());
    } else {
      constexpr auto half_end = limits::max() / 2 + 1;
      const Value end = static_cast<Value>(half_end) * 2;
      fits = value >= static_cast<Value>(limits::min()) && value < end &&
             static_cast<Value>(static_cast<T>(value)) == value;
    }
    if (!fits) {
      using printed = std::conditional_t<std::is_integral_v<Value>, Value, double>;
      fail(op, ": scalar ", static_cast<printed>(value), " is not an integer in [", limits::min(),
           ", ", limits::max(), "]");
    }
  }
  return static_cast<T>(value);
}

/// The same for a bound or fill value of the operand X. If X is quantized, that is a code.
template <class X, class Value>
element_of<X> checked_element(const char* op, const Value& value) {
  static_assert(!quantized_operand<X> || std::is_integral_v<Value>,
                "tensorops: a bound or value on a quantized operand is a code, not a real number; "
                "convert it with quantize_value<T>(real, quant)");
  return checked_scalar<element_of<X>>(op, value);
}

template <class T>
struct constant_op {
  static constexpr bool is_reusable = true;
  T value;

  cursor& open(workspace& w, const dims& shape) const {
    return open_constant(w, shape, &value, size_of<T>);
  }
};

/// Holds the second argument of an op on T, which is an operand or a scalar.
template <class T, class X>
decltype(auto) hold_as(const char* op, X&& x) {
  if constexpr (scalar<X>) {
    return make_expression<T>(op, {}, constant_op<T>{checked_scalar<T>(op, x)});
  } else {
    static_assert(std::is_same_v<element_of<X>, T>,
                  "tensorops: mixed element types; convert one operand with cast<T>");
    return hold(std::forward<X>(x));
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA
