#include "runtime/ops.hpp"

#include <algorithm>
#include <bit>

#include "harness/library_operand.hpp"

namespace harness {
namespace {

template <class E>
concept quantized_8bit_operand = quantized_operand<E> && sizeof(value_of<E>) == 1;
template <class T>
concept axis_code_type = code_type<T> || std::same_as<T, std::uint16_t>;
template <class E>
concept plain_codes =
    plain_operand<E> && (axis_code_type<value_of<E>> || has_value_type<E, std::int32_t>);

to::axis_quant to_library_axis_quant(const axis_quant& parameters) {
  return {parameters.scales, parameters.zero_points, parameters.axis};
}

template <class T>
const to::any_expression<T>& get_plain(const operand& x) {
  return std::get<to::any_expression<T>>(x->variant);
}

// Applies `function` to the raw values of the broadcast inputs.
template <class Function>
tensor map_raw_values(element type, const expressions& inputs, Function function) {
  tensor result{{type}, {}, {}};
  for (const auto& x : inputs) {
    result.shape = reference::broadcast_shape(result.shape, x->value.shape);
  }
  std::vector<tensor> broadcast;
  for (const auto& x : inputs) {
    broadcast.push_back(reference::broadcast_to(x->value, result.shape));
  }
  std::vector<reference::raw_value> values(inputs.size());
  for (std::size_t i = 0; i < broadcast[0].elements.size(); ++i) {
    std::ranges::transform(broadcast, values.begin(),
                           [i](const tensor& x) { return x.elements[i]; });
    result.elements.push_back(function(values));
  }
  return result;
}

// NaNs hash alike, since their payloads differ between instruction sets.
std::uint8_t hash_float(float value) {
  const auto bits = std::isnan(value) ? 0 : std::bit_cast<std::uint32_t>(value);
  return static_cast<std::uint8_t>((bits * 0x9e3779b1U) >> 24U);
}

float hard_swish(float x) { return x * std::clamp(x + 3, 0.0F, 6.0F) / 6; }

template <class T>
operand select_lanes(const operands& children) {
  const auto select = [](auto a, auto b, auto c, auto d) { return xsimd::select(a < b, c, d); };
  return erase_type(to::map_simd(select, get_plain<T>(children[0]), get_plain<T>(children[1]),
                                 get_plain<T>(children[2]), get_plain<T>(children[3])));
}

}  // namespace

expression quantize(element type, const expression& x, const axis_quant& parameters,
                    rounding mode) {
  return exact_op(format_call("quantize_per_axis", type, x, parameters.axis, mode), {x},
                  make_unary_factory([=](const has_value_type<float> auto& e) {
                    return visit_element_type(type, [&]<axis_code_type T>(T) {
                      return to::quantize<T>(e, to_library_axis_quant(parameters),
                                             to_library(mode));
                    });
                  }),
                  [&] { return reference::quantize(type, x->value, parameters, mode); });
}

expression dequantize(const expression& x, const axis_quant& parameters) {
  return exact_op(format_call("dequantize_per_axis", x, parameters.axis), {x},
                  make_unary_factory([=](const plain_codes auto& e) {
                    return to::dequantize(e, to_library_axis_quant(parameters));
                  }),
                  [&] { return reference::dequantize(x->value, parameters); });
}

expression requantize(const encoding& output, const expression& x, const axis_quant& parameters,
                      rounding mode) {
  return exact_op(format_call("requantize_per_axis", output, x, parameters.axis, mode), {x},
                  make_unary_factory([=](const has_value_type<std::int32_t> auto& e) {
                    return visit_element_type(output.type, [&]<code_type T>(T) {
                      return to::requantize<T>(e, to_library_axis_quant(parameters),
                                               to_library(output.quantization), to_library(mode));
                    });
                  }),
                  [&] { return reference::requantize(output, x->value, parameters, mode); });
}

expression combine_quantized(const expression& left, char operation, const expression& right,
                             quant output, rounding mode) {
  return inexact_op(
      format_call(operation == '+' ? "add" : "multiply", left, right, output, mode), {left, right},
      make_binary_factory([=](const quantized_8bit_operand auto& a, const auto& b) {
        return operation == '+'
                   ? erase_type(to::add(a, b, to_library(output), to_library(mode)))
                   : erase_type(to::multiply(a, b, to_library(output), to_library(mode)));
      }),
      [&] {
        return reference::combine_quantized(operation, left->value, right->value, output, mode);
      });
}

expression cast_through(storage_type type, const expression& x) {
  return exact_op(format_call("cast_through", static_cast<std::int64_t>(type), x), {x},
                  make_unary_factory([=](const has_value_type<float> auto& e) {
                    if (type == storage_type::boolean) {
                      return erase_type(to::cast<float>(to::cast<bool>(e)));
                    }
                    return type == storage_type::float16
                               ? erase_type(to::cast<float>(to::cast<_Float16>(e)))
                               : erase_type(to::cast<float>(to::cast<__bf16>(e)));
                  }),
                  [&] {
                    return map_raw_values(element::float32, {x}, [=](const auto& values) {
                      return reference::float_to_raw(
                          reference::round_to(type, reference::raw_to_float(values[0])));
                    });
                  });
}

expression map_hash(const expression& x) {
  return exact_op(format_call("map_hash", x), {x},
                  make_unary_factory(
                      [](const has_value_type<float> auto& e) { return to::map(hash_float, e); }),
                  [&] {
                    return map_raw_values(element::uint8, {x}, [](const auto& values) {
                      return hash_float(reference::raw_to_float(values[0]));
                    });
                  });
}

expression map_dot(const expressions& inputs) {
  const auto dot = [](auto a, auto b, auto c, auto d) {
    const auto to_bits = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
    return static_cast<std::int32_t>((to_bits(a) * to_bits(b)) + (to_bits(c) * to_bits(d)));
  };
  return exact_op(
      format_call("map_dot", inputs), inputs,
      [=](const operands& children) {
        return erase_type(
            to::map(dot, get_plain<std::int32_t>(children[0]), get_plain<std::uint8_t>(children[1]),
                    get_plain<std::int64_t>(children[2]), get_plain<std::int16_t>(children[3])));
      },
      [&] {
        return map_raw_values(element::int32, inputs,
                              [&](const auto& v) { return dot(v[0], v[1], v[2], v[3]); });
      });
}

expression map_select(const expressions& inputs) {
  const auto type = inputs[0]->value.format.type;
  return exact_op(
      format_call("map_select", inputs), inputs,
      type == element::float32 ? select_lanes<float> : select_lanes<std::int16_t>, [&] {
        return map_raw_values(type, inputs, [=](const auto& v) {
          return reference::to_double(type, v[0]) < reference::to_double(type, v[1]) ? v[2] : v[3];
        });
      });
}

expression map_hard_swish(const expression& x, quant output, rounding mode) {
  return exact_op(format_call("map_hard_swish", x, output, mode), {x},
                  make_unary_factory([=](const quantized_8bit_operand auto& e) {
                    return to::map_quantized(hard_swish, e, to_library(output), to_library(mode));
                  }),
                  [&] {
                    auto reals = reference::dequantize(x->value);
                    for (auto& value : reals.elements) {
                      value = reference::float_to_raw(hard_swish(reference::raw_to_float(value)));
                    }
                    return reference::quantize({x->value.format.type, output}, reals, mode);
                  });
}

}  // namespace harness
