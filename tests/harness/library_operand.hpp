// Wraps the library's type-erased expressions of every element type in one variant.
#pragma once

#include <concepts>
#include <utility>
#include <variant>

#include <tensorops/ops.hpp>

#include "harness/dispatch_type.hpp"
#include "harness/expression.hpp"

namespace harness {

namespace to = tensorops;

struct library_operand {
  std::variant<to::any_expression<float>, to::any_expression<std::int32_t>,
               to::any_expression<std::int64_t>, to::any_expression<std::uint8_t>,
               to::any_expression<std::int8_t>, to::any_expression<std::int16_t>,
               to::any_expression<std::uint16_t>, to::any_quantized<std::uint8_t>,
               to::any_quantized<std::int8_t>, to::any_quantized<std::int16_t>>
      variant;
};

template <class T, class... Options>
concept one_of = (std::same_as<T, Options> || ...);
template <class T>
concept code_type = one_of<T, std::uint8_t, std::int8_t, std::int16_t>;

template <class E>
using value_of = typename E::value_type;
template <class E, class... Types>
concept has_value_type = one_of<value_of<E>, Types...>;
template <class E>
concept quantized_operand = requires(const E& e) { e.quant(); };
template <class E>
concept plain_operand = !quantized_operand<E>;

template <class E>
operand erase_type(E e) {
  using erased = std::conditional_t<quantized_operand<E>, to::any_quantized<value_of<E>>,
                                    to::any_expression<value_of<E>>>;
  return operand(new library_operand{erased(std::move(e))});
}

// The erased result of `op(argument)`, for the arguments that the op's constraints admit.
template <class Op, class Argument>
operand try_op(const Op& op, const Argument& argument) {
  if constexpr (!std::invocable<Op, Argument>) {
    throw std::logic_error("try_op: the op does not accept this element type");
  } else if constexpr (std::same_as<std::invoke_result_t<Op, Argument>, operand>) {
    return op(argument);
  } else {
    return erase_type(op(argument));
  }
}

template <class Op>
operand visit_operand(const operand& x, const Op& op) {
  return std::visit([&](const auto& variant) { return try_op(op, variant); }, x->variant);
}

template <class Op>
operand visit_element_type(element type, const Op& op) {
  return dispatch_type(type, [&](auto zero) { return try_op(op, zero); });
}

template <class Op>
operand_factory make_unary_factory(const Op& op) {
  return [op](const operands& children) { return visit_operand(children.at(0), op); };
}

// Both children have the same type.
template <class Op>
operand_factory make_binary_factory(const Op& op) {
  return [op](const operands& children) {
    return visit_operand(children.at(0), [&]<class E>(const E& first)
                           requires std::invocable<Op, E, E>
                         { return op(first, std::get<E>(children.at(1)->variant)); });
  };
}

inline to::quant to_library(quant quantization) {
  return {quantization.scale, quantization.zero_point};
}

inline to::coords to_library(coords mode) {
  if (mode == coords::half_pixel) {
    return to::coords::half_pixel;
  }
  return mode == coords::align_corners ? to::coords::align_corners : to::coords::asymmetric;
}

inline to::rounding to_library(rounding mode) {
  if (mode == rounding::nearest) {
    return to::rounding::nearest;
  }
  return mode == rounding::nearest_even ? to::rounding::nearest_even : to::rounding::litert;
}

inline reference::raw_value to_raw_value_of(const expression& x, double value) {
  return reference::to_raw_value(x->value.format.type, value);
}

using reference::to_string;

inline std::string to_string(const expression& x) { return x->text; }

inline std::string to_string(const expressions& inputs) {
  std::string text;
  for (const auto& item : inputs) {
    text += (text.empty() ? "" : ", ") + item->text;
  }
  return text;
}

template <class... Arguments>
std::string format_call(const char* name, const Arguments&... arguments) {
  std::string text = name;
  const char* separator = "(";
  (text.append(std::exchange(separator, ", ")).append(to_string(arguments)), ...);
  return text + ")";
}

}  // namespace harness
