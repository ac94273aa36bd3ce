// Plain xtensor implementations of the operators that xtensor lacks. Images are NHWC.
#pragma once

#include <cstddef>
#include <limits>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/core/xmath.hpp>
#include <xtensor/generators/xbuilder.hpp>
#include <xtensor/views/xstrided_view.hpp>
#include <xtensor/views/xview.hpp>

namespace plain {

template <class X, class Alpha>
auto prelu(const X& x, const Alpha& alpha) {
  return xt::where(x >= 0.0F, x, x * alpha);
}

template <class Codes>
auto dequantize(const Codes& codes, float scale, int zero_point) {
  return (xt::cast<float>(codes) - static_cast<float>(zero_point)) * float{scale};
}

template <class T, class X>
auto quantize(X x, float scale, int zero_point) {
  return xt::cast<T>(
      xt::clip(xt::round(std::move(x) / float{scale}) + static_cast<float>(zero_point),
               float{std::numeric_limits<T>::min()}, float{std::numeric_limits<T>::max()}));
}

// Upsamples height and width by 2, with reshape and multiply.
template <class Array>
Array upsample(const Array& x) {
  using element = typename Array::value_type;
  const auto& s = x.shape();
  const std::size_t one = 1;
  const xt::xtensor<element, 6> expanded = xt::reshape_view(x, {s[0], s[1], one, s[2], one, s[3]}) *
                                           xt::ones<element>({1, 1, 2, 1, 2, 1});
  return xt::reshape_view(expanded, {s[0], 2 * s[1], 2 * s[2], s[3]});
}

// The two half-pixel taps of each output along one axis, and the weight of the second.
struct taps {
  xt::xtensor<std::size_t, 1> low, high;
  xt::xtensor<float, 1> weight;

  taps(std::size_t from, std::size_t to) {
    const auto n = static_cast<double>(from);
    const auto m = static_cast<double>(to);
    const xt::xtensor<double, 1> position =
        xt::clip(((xt::arange(m) + 0.5) * n / m) - 0.5, 0.0, n - 1);
    low = xt::cast<std::size_t>(position);
    high = xt::cast<std::size_t>(xt::ceil(position));
    weight = xt::cast<float>(position - xt::floor(position));
  }
};

template <class Array>
Array resize_bilinear(const Array& x, std::size_t height, std::size_t width) {
  const taps rows(x.shape(1), height);
  const taps columns(x.shape(2), width);
  const auto lerp = [](const auto& low, const auto& high, const auto& weight) -> Array {
    return low + ((high - low) * weight);
  };
  const Array vertical_result =
      lerp(xt::view(x, xt::all(), xt::keep(rows.low)), xt::view(x, xt::all(), xt::keep(rows.high)),
           xt::view(rows.weight, xt::all(), xt::newaxis(), xt::newaxis()));
  return lerp(xt::view(vertical_result, xt::all(), xt::all(), xt::keep(columns.low)),
              xt::view(vertical_result, xt::all(), xt::all(), xt::keep(columns.high)),
              xt::view(columns.weight, xt::all(), xt::newaxis()));
}

}  // namespace plain
