#include "harness/library_operand.hpp"
#include "harness/ops.hpp"

namespace harness {
namespace {

// Two parts go in as an argument pack, and any other number as a run-time list.
template <class Op>
operand_factory make_variadic_factory(Op op) {
  return [op](const operands& children) {
    return visit_operand(children.at(0), [&]<class E>(const E&)
                           requires std::invocable<Op, std::vector<E>>
                         {
                           std::vector<E> inputs;
                           inputs.reserve(children.size());
                           for (const auto& child : children) {
                             inputs.push_back(std::get<E>(child->variant));
                           }
                           return inputs.size() == 2 ? erase_type(op(inputs[0], inputs[1]))
                                                     : erase_type(op(inputs));
                         });
  };
}

template <class Input>
concept quantized_operand_or_list = quantized_operand<Input> || quantized_operand<value_of<Input>>;

std::vector<tensor> get_values(const expressions& inputs) {
  std::vector<tensor> values;
  for (const auto& item : inputs) {
    values.push_back(item->value);
  }
  return values;
}

std::vector<tensor> requantize_all(const expressions& inputs, quant output) {
  auto values = get_values(inputs);
  for (auto& value : values) {
    value = reference::requantize({value.format.type, output}, value, rounding::nearest);
  }
  return values;
}

}  // namespace

expression concat(std::int64_t axis, const expressions& inputs) {
  return exact_op(format_call("concat", axis, inputs), inputs,
                  make_variadic_factory([=](const auto&... xs) { return to::concat(axis, xs...); }),
                  [&] { return reference::concat(axis, get_values(inputs)); });
}

expression stack(std::int64_t axis, const expressions& inputs) {
  return exact_op(format_call("stack", axis, inputs), inputs,
                  make_variadic_factory([=](const auto&... xs) { return to::stack(axis, xs...); }),
                  [&] { return reference::stack(axis, get_values(inputs)); });
}

expression concat(std::int64_t axis, quant output, const expressions& inputs) {
  return exact_op(format_call("concat", axis, output, inputs), inputs,
                  make_variadic_factory([=](const quantized_operand_or_list auto&... xs) {
                    return to::concat(axis, to_library(output), xs...);
                  }),
                  [&] { return reference::concat(axis, requantize_all(inputs, output)); });
}

expression stack(std::int64_t axis, quant output, const expressions& inputs) {
  return exact_op(format_call("stack", axis, output, inputs), inputs,
                  make_variadic_factory([=](const quantized_operand_or_list auto&... xs) {
                    return to::stack(axis, to_library(output), xs...);
                  }),
                  [&] { return reference::stack(axis, requantize_all(inputs, output)); });
}

expression upsample(const expression& x, const extents& scales, const extents& axes) {
  return exact_op(format_call("upsample", x, scales, axes), {x},
                  make_unary_factory([=](const auto& e) {
                    return to::upsample(e, to::dims(scales), to::dims(axes));
                  }),
                  [&] { return reference::upsample(x->value, scales, axes); });
}

expression reshape(const expression& x, const extents& shape) {
  return exact_op(format_call("reshape", x, shape), {x}, make_unary_factory([=](const auto& e) {
                    return to::reshape(e, to::dims(shape));
                  }),
                  [&] { return reference::reshape(x->value, shape); });
}

expression transpose(const expression& x, const extents& order) {
  return exact_op(format_call("transpose", x, order), {x}, make_unary_factory([=](const auto& e) {
                    return to::transpose(e, to::dims(order));
                  }),
                  [&] { return reference::transpose(x->value, order); });
}

expression broadcast_to(const expression& x, const extents& shape) {
  return exact_op(
      format_call("broadcast_to", x, shape), {x},
      make_unary_factory([=](const auto& e) { return to::broadcast_to(e, to::dims(shape)); }),
      [&] { return reference::broadcast_to(x->value, shape); });
}

expression slice(const expression& x, std::int64_t axis, std::int64_t start, std::int64_t stop,
                 std::int64_t step) {
  return exact_op(
      format_call("slice", x, axis, start, stop, step), {x},
      make_unary_factory([=](const auto& e) { return to::slice(e, axis, start, stop, step); }),
      [&] { return reference::slice(x->value, axis, start, stop, step); });
}

expression flip(const expression& x, std::int64_t axis) {
  return exact_op(format_call("flip", x, axis), {x},
                  make_unary_factory([=](const auto& e) { return to::flip(e, axis); }),
                  [&] { return reference::flip(x->value, axis); });
}

expression pad(const expression& x, const extents& before, const extents& after, double value) {
  return exact_op(
      format_call("pad", x, before, after, value), {x},
      make_unary_factory([=]<class E>(const E& e) {
        return to::pad(e, to::dims(before), to::dims(after), static_cast<value_of<E>>(value));
      }),
      [&] { return reference::pad(x->value, before, after, to_raw_value_of(x, value)); });
}

}  // namespace harness
