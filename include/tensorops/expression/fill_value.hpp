// The value that `pad`, `letterbox` and the warps put around an operand.
#pragma once

#include <tensorops/expression/scalar.hpp>

#include <type_traits>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

/// Holds `value`, a scalar or an operand with the element type of the held `input`. If `input` is
/// quantized, the values are codes.
template <class Input, class Value>
decltype(auto) hold_fill_value(const char* op, const Input& input, Value&& value) {
  using T = typename Input::value_type;
  if constexpr (!operand<Value> || std::is_same_v<std::remove_cvref_t<Value>, T>) {
    return make_expression<T>(op, {}, constant_op<T>{checked_element<Input>(op, value)});
  } else {
    static_assert(!quantized_operand<Input> || std::is_integral_v<element_of<Value>>,
                  "tensorops: values on a quantized operand are codes, not real numbers; convert "
                  "them with quantize_value<T>(real, quant)");
    static_assert(quantized_operand<Input> || !quantized_operand<Value>,
                  "tensorops: a quantized value needs a quantized operand");
    if constexpr (quantized_operand<Value>) {
      if (value.quant() != quant_of(input)) {
        fail(op, ": the value has quant ", value.quant(), ", but x has ", quant_of(input));
      }
    }
    return hold_as<T>(op, std::forward<Value>(value));
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA
