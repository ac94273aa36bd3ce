// Quantization with a scale and a zero point for each index of one axis.
//
//   quantize<T>(x, aq)            the per-tensor formula at each index; the result is plain T
//   dequantize(codes, aq)         likewise, from plain integers
//   requantize<T>(sums, aq, out)  int32 accumulators times scale / out.scale, rounded to codes
#pragma once

#include <tensorops/base/axis_quant.hpp>
#include <tensorops/expression/operand.hpp>
#include <tensorops/kernels/quantize/quantize.hpp>
#include <tensorops/kernels/quantize/requantize_accumulators.hpp>
#include <tensorops/rewrite/fuse_bias.hpp>
#include <tensorops/rewrite/fuse_elementwise.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// Returns the axis of `parameters`, counted from the front. The zero points of int32 must be 0.
template <class Code>
std::size_t check_axis_quant(const char* op, const axis_quant& parameters, const dims& shape) {
  constexpr std::int32_t min = sizeof(Code) < 4 ? std::numeric_limits<Code>::min() : 0;
  constexpr std::int32_t max = sizeof(Code) < 4 ? std::numeric_limits<Code>::max() : 0;
  const std::size_t axis = checked_axis(op, parameters.axis(), shape.size());
  if (parameters.size() != shape[axis]) {
    fail(op, ": axis_quant has ", parameters.size(), " scales, but axis ", axis, " of shape ",
         shape, " has extent ", shape[axis]);
  }
  for (index_t index = 0; index < parameters.size(); ++index) {
    const std::int32_t zero_point = parameters.zero_point(index);
    if (zero_point < min || zero_point > max) {
      fail(op, ": zero point ", zero_point, " at index ", index, " is outside [", min, ", ", max,
           "]");
    }
  }
  return axis;
}

inline void check_float_scales(const char* op, const axis_quant& parameters) {
  for (index_t index = 0; index < parameters.size(); ++index) {
    const double scale = parameters.scale(index);
    if (scale < 0x1p-126 || scale > 0x1.fffffep127) {
      fail(op, ": scale ", scale, " at index ", index, " is not a positive normal float");
    }
  }
}

/// Runs `function` with `leading_operands`, and then with float operands that vary along `axis`.
/// `get_operands(index)` returns their values at one index.
template <class Function>
cursor& open_per_axis_map(workspace& w, const dims& shape, std::size_t axis,
                          const Function& function, cursor& x, auto get_operands,
                          auto... leading_operands) {
  constexpr std::size_t table_count = Function::operands - sizeof...(leading_operands);
  const std::size_t extent = detail::to_size(shape[axis]);
  const float* const tables = w.compute_shared([&] {
    const std::span<float> values = w.make_array<float>(table_count * extent);
    for (std::size_t index = 0; index < extent; ++index) {
      const auto operands = get_operands(static_cast<index_t>(index));
      for (std::size_t k = 0; k < operands.size(); ++k) values[k * extent + index] = operands[k];
    }
    return values.data();
  });
  const auto get_stride = [axis](std::size_t other) { return other == axis ? size_of<float> : 0; };
  return [&]<std::size_t... K>(std::index_sequence<K...> /*indices*/) -> cursor& {
    return open_map(w, shape, function, x, leading_operands...,
                    &open_memory(w, shape, size_of<float>, tables + K * extent, get_stride)...);
  }(std::make_index_sequence<table_count>{});
}

template <class T>
struct quantize_per_axis_op {
  static constexpr bool is_reusable = true;
  axis_quant parameters;
  std::size_t axis;
  rounding mode;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    using function = kernels::quantize_per_axis<T>;
    return open_per_axis_map(w, shape, axis, function{mode}, x, [this](index_t index) {
      return function::get_operands(static_cast<float>(parameters.scale(index)),
                                    parameters.zero_point(index));
    });
  }
};

template <class T, operand X>
auto quantize(X&& x, axis_quant parameters, rounding mode = rounding::nearest) {
  static_assert(std::is_same_v<element_of<X>, float>,
                "tensorops: quantize needs float elements; for codes use quantized or requantize");
  static_assert(code_type<T>, "tensorops: quantized codes must be uint8, int8, uint16 or int16");
  auto&& input = hold(std::forward<X>(x));
  const std::size_t axis = check_axis_quant<T>("quantize", parameters, input.shape());
  check_float_scales("quantize", parameters);
  detail::check_rounding("quantize", mode);
  return make_expression<T>("quantize", input.shape(),
                            quantize_per_axis_op<T>{std::move(parameters), axis, mode},
                            TENSOROPS_PASS(input));
}

template <class T>
struct dequantize_per_axis_op {
  static constexpr bool is_reusable = true;
  axis_quant parameters;
  std::size_t axis;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    return open_per_axis_map(w, shape, axis, kernels::dequantize_per_axis<T>{}, x,
                             [this](index_t index) {
                               return std::array{static_cast<float>(parameters.scale(index)),
                                                 static_cast<float>(parameters.zero_point(index))};
                             });
  }
};

template <operand X>
auto dequantize(X&& codes, axis_quant parameters) {
  using T = element_of<X>;
  static_assert(!quantized_operand<X> && (code_type<T> || std::is_same_v<T, std::int32_t>),
                "tensorops: dequantize with an axis_quant needs plain uint8, int8, uint16, int16 "
                "or int32 elements");
  auto&& input = hold(std::forward<X>(codes));
  const std::size_t axis = check_axis_quant<T>("dequantize", parameters, input.shape());
  check_float_scales("dequantize", parameters);
  return make_expression<float>("dequantize", input.shape(),
                                dequantize_per_axis_op<T>{std::move(parameters), axis},
                                TENSOROPS_PASS(input));
}

template <class T>
struct requantize_accumulators_op {
  static constexpr bool is_reusable = true;
  axis_quant parameters;
  std::size_t axis;
  quant out;
  rounding mode;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    using function = kernels::requantize_accumulators<T>;
    const auto get_operands = [this](index_t index) {
      return function::encode_multiplier(
          kernels::exact_quotient<double>(parameters.scale(index), out.scale));
    };
    const auto [accumulators, bias] = split_bias(w, x);
    return open_per_axis_map(w, shape, axis, function{out.zero_point, mode}, accumulators,
                             get_operands, &bias);
  }
};

template <class T, operand X>
auto requantize(X&& accumulators, axis_quant parameters, quant out,
                rounding mode = rounding::nearest) {
  static_assert(std::is_same_v<element_of<X>, std::int32_t>,
                "tensorops: requantize with an axis_quant needs int32 accumulators");
  auto&& input = hold(std::forward<X>(accumulators));
  const std::size_t axis = check_axis_quant<std::int32_t>("requantize", parameters, input.shape());
  detail::check_rounding("requantize", mode);
  return make_quantized<T>("requantize", input.shape(), out,
                           requantize_accumulators_op<T>{std::move(parameters), axis, out, mode},
                           TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
