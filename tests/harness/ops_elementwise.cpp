#include "harness/library.hpp"
#include "harness/library_operand.hpp"
#include "harness/ops.hpp"

namespace harness {
namespace {

template <class E>
concept signed_plain_operand = plain_operand<E> && std::is_signed_v<value_of<E>>;
template <class E>
concept quantized_8bit_operand = quantized_operand<E> && sizeof(value_of<E>) == 1;

tensor make_scalar(const expression& x, double value) {
  return {x->value.format, {}, {to_raw_value_of(x, value)}};
}

tensor make_ones(element type, const extents& shape) {
  return reference::broadcast_to({{type}, {}, {reference::to_raw_value(type, 1)}}, shape);
}

template <class T, class Left, class Right>
operand compute(const Left& left, char operation, const Right& right) {
  if constexpr (std::is_floating_point_v<T>) {
    if (operation == '/') {
      return erase_type(left / right);
    }
  }
  if (operation == '*') {
    return erase_type(left * right);
  }
  return operation == '+' ? erase_type(left + right) : erase_type(left - right);
}

template <class Left, class Right>
std::string format_infix(const Left& left, char operation, const Right& right) {
  return std::string(1, '(') + to_string(left) + ' ' + operation + ' ' + to_string(right) + ')';
}

}  // namespace

expression prelu(const expression& x, const expression& alpha) {
  return exact_op(format_call("prelu", x, alpha), {x, alpha},
                  make_binary_factory([](const signed_plain_operand auto& e, const auto& slopes) {
                    return to::prelu(e, slopes);
                  }),
                  [&] { return reference::prelu(x->value, alpha->value); });
}

expression prelu(const expression& x, double alpha) {
  return exact_op(format_call("prelu", x, alpha), {x},
                  make_unary_factory([=]<signed_plain_operand E>(const E& e) {
                    return to::prelu(e, static_cast<value_of<E>>(alpha));
                  }),
                  [&] { return reference::prelu(x->value, make_scalar(x, alpha)); });
}

expression prelu(const expression& x, const expression& alpha, quant output, rounding mode) {
  return exact_op(
      format_call("prelu", x, alpha, output, mode), {x, alpha},
      make_binary_factory([=](const quantized_8bit_operand auto& e, const auto& slopes) {
        return to::prelu(e, slopes, to_library(output), to_library(mode));
      }),
      [&] { return reference::prelu(x->value, alpha->value, output, mode); });
}

expression arithmetic(const expression& left, char operation, const expression& right) {
  return exact_op(format_infix(left, operation, right), {left, right},
                  make_binary_factory([=]<plain_operand E>(const E& a, const E& b) {
                    return compute<value_of<E>>(a, operation, b);
                  }),
                  [&] { return reference::arithmetic(operation, left->value, right->value); });
}

expression arithmetic(const expression& left, char operation, double right) {
  return exact_op(
      format_infix(left, operation, right), {left},
      make_unary_factory([=]<plain_operand E>(const E& e) {
        return compute<value_of<E>>(e, operation, static_cast<value_of<E>>(right));
      }),
      [&] { return reference::arithmetic(operation, left->value, make_scalar(left, right)); });
}

expression arithmetic(double left, char operation, const expression& right) {
  return exact_op(
      format_infix(left, operation, right), {right},
      make_unary_factory([=]<plain_operand E>(const E& e) {
        return compute<value_of<E>>(static_cast<value_of<E>>(left), operation, e);
      }),
      [&] { return reference::arithmetic(operation, make_scalar(right, left), right->value); });
}

expression ones(element type, const extents& shape) {
  return exact_op(
      format_call("ones", type, shape), {},
      [=](const operands&) {
        return visit_element_type(type, [&]<class T>(T) { return to::ones<T>(to::dims(shape)); });
      },
      [&] { return make_ones(type, shape); });
}

expression times_ones(const expression& x, const extents& shape) {
  return exact_op(
      format_call("times_ones", x, shape), {x},
      make_unary_factory(
          [=]<plain_operand E>(const E& e) { return e * to::ones<value_of<E>>(to::dims(shape)); }),
      [&] { return reference::arithmetic('*', x->value, make_ones(x->value.format.type, shape)); });
}

expression cast(element type, const expression& x) {
  return exact_op(format_call("cast", type, x), {x},
                  make_unary_factory([=](const plain_operand auto& e) {
                    return visit_element_type(type, [&]<class T>(T) { return to::cast<T>(e); });
                  }),
                  [&] { return reference::cast(type, x->value); });
}

expression clamp(const expression& x, double low, double high) {
  return exact_op(
      format_call("clamp", x, low, high), {x}, make_unary_factory([=]<class E>(const E& e) {
        return to::clamp(e, static_cast<value_of<E>>(low), static_cast<value_of<E>>(high));
      }),
      [&] {
        return reference::clamp(x->value, to_raw_value_of(x, low), to_raw_value_of(x, high));
      });
}

expression quantized(const expression& x, quant quantization) {
  return exact_op(format_call("quantized", x, quantization), {x},
                  make_unary_factory([=]<plain_operand E>(const E& e)
                                       requires code_type<value_of<E>>
                                     { return to::quantized(e, to_library(quantization)); }),
                                     [&] {
                                       return tensor{{x->value.format.type, quantization},
                                                     x->value.shape,
                                                     x->value.elements};
                                     });
}

expression quantize(const encoding& output, const expression& x, rounding mode) {
  return exact_op(format_call("quantize", output, x, mode), {x},
                  make_unary_factory([=](const has_value_type<float> auto& e) {
                    return visit_element_type(output.type, [&]<code_type T>(T) {
                      return to::quantize<T>(e, to_library(output.quantization), to_library(mode));
                    });
                  }),
                  [&] { return reference::quantize(output, x->value, mode); });
}

expression dequantize(const expression& x) {
  return exact_op(
      format_call("dequantize", x), {x},
      make_unary_factory([](const quantized_operand auto& e) { return to::dequantize(e); }),
      [&] { return reference::dequantize(x->value); });
}

expression requantize(const encoding& output, const expression& x, rounding mode) {
  return exact_op(format_call("requantize", output, x, mode), {x},
                  make_unary_factory([=](const quantized_operand auto& e) {
                    return visit_element_type(output.type, [&]<code_type T>(T) {
                      return to::requantize<T>(e, to_library(output.quantization),
                                               to_library(mode));
                    });
                  }),
                  [&] { return reference::requantize(output, x->value, mode); });
}

quant quant_from_range(element type, float min, float max) {
  const auto build = [&](const operands&) {
    return visit_element_type(type, [&]<code_type T>(T) {
      return to::quantized(to::ones<T>({1}), to::quant::from_range<T>(min, max));
    });
  };
  return build_operand(build, {}).second.format.quantization;
}

}  // namespace harness
