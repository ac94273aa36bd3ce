// A user's pure function as an elementwise operator, with NumPy's broadcasting.
//
//   map(f, xs...)              f takes one element of each of one to four operands, of any types
//   map_simd(f, xs...)         f takes and returns xsimd batches of the operands' one type
//   map_quantized(f, qx, out)  quantize(f(dequantize(qx))) on 8-bit codes, through a table
//
// The first two only call f on values that are in the operands, but in any order, from any thread
// and perhaps more than once. The third calls it for all 256 codes when the expression is built.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/kernels/elementwise/user_functions.hpp>
#include <tensorops/kernels/quantize/quantize.hpp>
#include <tensorops/kernels/quantize/requantize_bytes.hpp>
#include <tensorops/ops/map_op.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class T>
concept mappable_element =
    std::is_trivially_copyable_v<T> && sizeof(T) <= 8 && std::has_single_bit(sizeof(T));

/// An expression of T over `inputs`, which are held, with their broadcast shape.
template <class T, class Op, class... Inputs>
auto make_broadcast_expression(const char* name, Op op, Inputs&&... inputs) {
  static_assert(sizeof...(Inputs) >= 1 && sizeof...(Inputs) <= 1 + kernels::max_operands,
                "tensorops: map and map_simd take one to four operands");
  static_assert(!(quantized_operand<Inputs> || ...),
                "tensorops: map of quantized values; use map_quantized, or dequantize them first");
  dims shape;
  ((shape = detail::common_shape(name, shape, inputs.shape())), ...);
  return make_expression<T>(name, shape, std::move(op), std::forward<Inputs>(inputs)...);
}

template <class Function, class Result, class Input, class... Operands>
struct element_function_op {
  static constexpr bool is_reusable = true;
  Function function;

  cursor& open(workspace& w, const dims& shape, std::same_as<cursor> auto&... inputs) const {
    const kernels::map_step step{
        .run = kernels::element_loop<Function, Result, Input, Operands...>::run,
        .function = &w.make<kernels::function_handle<Function>>(function),
        .fused_kernels = nullptr,
        .in_size = size_of<Input>,
        .out_size = size_of<Result>,
        .operands = sizeof...(Operands),
        .operand_sizes = {sizeof(Operands)...},
        .kind = kernels::step_kind::user_code,
        .out_flip = 0};
    return open_step(w, shape, step, {&inputs...});
  }
};

template <class Function, operand... Xs>
auto map(Function function, Xs&&... xs) {
  static_assert(std::is_invocable_v<const Function&, const element_of<Xs>&...>,
                "tensorops: map needs a const function of one element of each operand");
  using T = std::remove_cvref_t<std::invoke_result_t<const Function&, const element_of<Xs>&...>>;
  static_assert(
      mappable_element<T> && (mappable_element<element_of<Xs>> && ...),
      "tensorops: map needs trivially copyable arguments and results of 1, 2, 4 or 8 bytes");
  return make_broadcast_expression<T>(
      "map", element_function_op<Function, T, element_of<Xs>...>{std::move(function)},
      hold(std::forward<Xs>(xs))...);
}

template <class Function, class T>
struct batch_function_op {
  static constexpr bool is_reusable = true;
  Function function;

  cursor& open(workspace& w, const dims& shape, cursor& x,
               std::same_as<cursor> auto&... operands) const {
    const kernels::batch_function<Function, T, sizeof...(operands)> kernel{
        kernels::function_handle<Function>(function)};
    return open_map(w, shape, kernel, x, &operands...);
  }
};

template <class Function, operand X, operand... Xs>
auto map_simd(Function function, X&& x, Xs&&... xs) {
  using T = element_of<X>;
  static_assert(number<T> && (std::is_same_v<element_of<Xs>, T> && ...),
                "tensorops: map_simd needs float, double or integer operands of one type; convert "
                "them with cast<T>");
  using batch = kernels::user_batch<kernel_type<T>>;
  static_assert(
      std::is_invocable_r_v<batch, const Function&, batch, std::conditional_t<true, batch, Xs>...>,
      "tensorops: map_simd needs a const function from xsimd batches to a batch of the same type");
  return make_broadcast_expression<T>("map_simd",
                                      batch_function_op<Function, T>{std::move(function)},
                                      hold(std::forward<X>(x)), hold(std::forward<Xs>(xs))...);
}

template <class Function, operand X>
auto map_quantized(const Function& function, X&& x, quant out, rounding mode = rounding::nearest) {
  using T = element_of<X>;
  static_assert(quantized_operand<X> && sizeof(T) == 1,
                "tensorops: map_quantized needs 8-bit codes from quantized(x, quant)");
  static_assert(std::is_invocable_r_v<float, const Function&, float>,
                "tensorops: map_quantized needs a const function from float to float");
  detail::check_quant<T>("map_quantized", out);
  detail::check_rounding("map_quantized", mode);
  auto&& input = hold(std::forward<X>(x));
  const kernels::dequantize<T> dequantize_codes{quant_of(input).scale, quant_of(input).zero_point};
  const kernels::quantize<T> quantize_reals(out.scale, out.zero_point, mode);
  const auto table = kernels::requantize_lookup::tabulate<T>([&](const auto& codes) {
    // The barrier keeps the product in `dequantize` from being contracted into `function`.
    const auto reals = kernels::map_vectors([](simd::floats v) { return simd::opaque(v); },
                                            dequantize_codes(codes));
    return quantize_reals(kernels::map_elements<float>(
        [&](float real) { return static_cast<float>(function(real)); }, reals));
  });
  return make_quantized<T>("map_quantized", input.shape(), out,
                           map_op<kernels::requantize_lookup>{table}, TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
