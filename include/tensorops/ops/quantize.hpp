// Between real values and codes, where real = scale * (code - zero_point).
//
//   quantized(x, q)       says what the codes of x mean
//   quantize<T>(x, q)     sat(round(x / scale) + zero_point); NaN gives the zero point
//   quantize_value<T>     the same for one number
//   dequantize(qx)        float(code - zero_point) * scale
//   requantize<T>(qx, q)  the code of q that is nearest to the exact real value, saturated
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/kernels/quantize/quantize.hpp>
#include <tensorops/kernels/quantize/requantize_bytes.hpp>
#include <tensorops/ops/map_op.hpp>

namespace tensorops::inline TENSOROPS_ISA {

struct relabel_op {
  static constexpr bool is_reusable = true;
  static cursor& open(workspace& /*w*/, const dims& /*shape*/, cursor& x) { return x; }
};

template <class T, class Input>
auto get_dense_input(const expression<T, true, relabel_op, Input>& codes)
    -> decltype(get_dense_input(std::declval<const Input&>())) {
  return codes.get_inputs().apply([](const auto& input) { return get_dense_input(input); });
}

template <operand X>
auto quantized(X&& x, quant q) {
  static_assert(!quantized_operand<X>,
                "tensorops: the operand is quantized already; use requantize");
  auto&& input = hold(std::forward<X>(x));
  return make_quantized<element_of<X>>("quantized", input.shape(), q, relabel_op{},
                                       TENSOROPS_PASS(input));
}

template <class T, operand X>
auto quantize(X&& x, quant q, rounding mode = rounding::nearest) {
  static_assert(std::is_same_v<element_of<X>, float>,
                "tensorops: quantize needs float elements; for codes use quantized or requantize");
  detail::check_quant<T>("quantize", q);
  detail::check_rounding("quantize", mode);
  auto&& input = hold(std::forward<X>(x));
  const map_op<kernels::quantize<T>> op{{q.scale, q.zero_point, mode}};
  return make_quantized<T>("quantize", input.shape(), q, op, TENSOROPS_PASS(input));
}

/// The code that `quantize` gives for `real`, for the bounds of `clamp` and the value of `pad`.
template <class T>
T quantize_value(scalar auto real, quant q) {
  detail::check_quant<T>("quantize_value", q);
  const auto value = static_cast<float>(real);
  T code{};
  const dims shape;
  try_map_directly(kernels::quantize<T>(q.scale, q.zero_point, rounding::nearest),
                   {reinterpret_cast<std::byte*>(&code), &shape, 1, size_of<T>},
                   {reinterpret_cast<const std::byte*>(&value), &shape, 1, size_of<float>});
  return code;
}

template <operand X>
auto dequantize(X&& x) {
  static_assert(quantized_operand<X>,
                "tensorops: dequantize needs an operand from quantized(x, quant)");
  auto&& input = hold(std::forward<X>(x));
  const quant q = quant_of(input);
  const map_op<kernels::dequantize<element_of<X>>> op{{q.scale, q.zero_point}};
  return make_expression<float>("dequantize", input.shape(), op, TENSOROPS_PASS(input));
}

inline kernels::requantization rescaling_between(quant from, quant to, rounding mode) {
  return {kernels::exact_quotient<double>(from.scale, to.scale), from.zero_point, to.zero_point,
          mode};
}

template <class From, class To>
struct requantize_op {
  static constexpr bool is_reusable = true;
  quant from;
  quant to;
  rounding mode;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    if (std::is_same_v<From, To> && from == to) return x;
    const kernels::requantization r = rescaling_between(from, to, mode);
    if constexpr (sizeof(From) == 1 && sizeof(To) == 1) {
      const auto table = kernels::requantize_lookup::of<From, To>(r);
      if constexpr (!simd::has_cheap_lookup) {
        using enum kernels::affine_form;
        if (cursor* map = try_open_affine<fraction>(w, shape, table, r.ratio, x)) return *map;
        if (cursor* map = try_open_affine<mixed>(w, shape, table, r.ratio, x)) return *map;
        if (cursor* map = try_open_affine<general>(w, shape, table, r.ratio, x)) return *map;
      }
      return open_map(w, shape, table, x);
    } else {
      return open_map(w, shape, kernels::requantize_wide<From, To>(r), x);
    }
  }

 private:
  template <kernels::affine_form Form>
  static cursor* try_open_affine(workspace& w, const dims& shape,
                                 const kernels::requantize_lookup& table, double ratio, cursor& x) {
    const auto fitted = kernels::affine_function_16::fit(
        {table.results, kernels::sign_flip<From>, kernels::sign_flip<To>}, ratio, Form);
    if (!fitted) return nullptr;
    return &open_map(w, shape, kernels::requantize_affine<From, To, Form>{*fitted}, x);
  }
};

template <class T, operand X>
auto requantize(X&& x, quant q, rounding mode = rounding::nearest) {
  static_assert(quantized_operand<X>,
                "tensorops: requantize needs an operand from quantized(x, quant)");
  detail::check_rounding("requantize", mode);
  auto&& input = hold(std::forward<X>(x));
  const requantize_op<element_of<X>, T> op{quant_of(input), q, mode};
  return make_quantized<T>("requantize", input.shape(), q, op, TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
