// Operators that compute values.
#include "../support/plain_xtensor.hpp"
#include "baselines.hpp"

namespace bench {
namespace {

constexpr double one_step = 1;

template <class Codes>
auto plain_dequantize(const Codes& codes, to::quant quant) {
  return plain::dequantize(codes, quant.scale, quant.zero_point);
}

template <class X>
auto plain_quantize(X x) {
  return plain::quantize<u8>(std::move(x), quant_out.scale, quant_out.zero_point);
}

template <class Image>
to::dims get_two_thirds_size(const Image& x) {
  return {x.shape(1) * 2 / 3, x.shape(2) * 2 / 3};
}

template <class T>
void benchmark_bilinear(double tolerance) {
  compare_with_xtensor<T>(
      [](const auto& x) {
        return to::resize_bilinear(x, get_two_thirds_size(x), to::coords::half_pixel);
      },
      [](const auto& x) {
        auto interpolated = plain::resize_bilinear<xt::xtensor<float, 4>>(
            xt::cast<float>(x), x.shape(1) * 2 / 3, x.shape(2) * 2 / 3);
        return xt::cast<T>(std::move(interpolated) + (std::is_integral_v<T> ? 0.5F : 0.0F));
      },
      tolerance);
}

}  // namespace

TEST_CASE("prelu") {
  const auto alpha = random_image<float>({1, 1, 1, channels});
  compare_with_xtensor<float>([&](const auto& x) { return to::prelu(x, alpha); },
                              [&](const auto& x) { return plain::prelu(x, alpha); });
}

TEST_CASE("quantized prelu") {
  const auto alpha = random_image<u8>({1, 1, 1, channels});
  const xt::xtensor<float, 4> slopes = plain_dequantize(alpha, quant_alpha);
  compare_with_xtensor<u8>(
      [&](const auto& x) {
        return to::prelu(to::quantized(x, quant_b), to::quantized(alpha, quant_alpha), quant_out);
      },
      [&](const auto& x) {
        return plain_quantize(xt::where(x >= quant_b.zero_point, 1.0F, slopes) *
                              plain_dequantize(x, quant_b));
      },
      one_step);
}

TEST_CASE("requantizing concat") {
  compare_with_xtensor<u8>(
      [](const auto& x) {
        return to::concat(3, quant_out, to::quantized(x, quant_a), to::quantized(x, quant_b));
      },
      [](const auto& x) {
        // xt::concatenate takes quadratic time on lazy inputs, so they are evaluated first.
        xt::xtensor<u8, 4> a = plain_quantize(plain_dequantize(x, quant_a));
        xt::xtensor<u8, 4> b = plain_quantize(plain_dequantize(x, quant_b));
        return xt::concatenate(xt::xtuple(std::move(a), std::move(b)), 3);
      },
      one_step);
}

TEST_CASE("quantize") {
  compare_with_xtensor<float>([](const auto& x) { return to::quantize<u8>(x, quant_out); },
                              [](const auto& x) { return plain_quantize(xt::cast<float>(x)); });
}

TEST_CASE("dequantize") {
  compare_with_xtensor<u8>([](const auto& x) { return to::dequantize(to::quantized(x, quant_a)); },
                           [](const auto& x) { return plain_dequantize(x, quant_a); });
}

TEST_CASE("requantize") {
  compare_with_xtensor<u8>(
      [](const auto& x) { return to::requantize<u8>(to::quantized(x, quant_a), quant_out); },
      [](const auto& x) { return plain_quantize(plain_dequantize(x, quant_a)); }, one_step);
}

TEST_CASE("cast and arithmetic") {
  const auto mean = random_image<float>({1, 1, 1, channels});
  compare_with_xtensor<u8>([&](const auto& x) { return (to::cast<float>(x) - mean) * 0.017F; },
                           [&](const auto& x) { return (xt::cast<float>(x) - mean) * 0.017F; });
}

TEST_CASE("clamp") {
  compare_with_xtensor<float>([](const auto& x) { return to::clamp(x, 0.0F, 6.0F); },
                              [](const auto& x) { return xt::clip(x, 0.0F, 6.0F); });
}

TEST_CASE("resize_bilinear f32") { benchmark_bilinear<float>(2e-5); }

TEST_CASE("resize_bilinear u8") { benchmark_bilinear<u8>(one_step); }

TEST_CASE("resize_antialiased") {
  compare_with_memcpy<u8>(
      [](const auto& x) { return to::resize_antialiased(x, get_two_thirds_size(x)); });
}

TEST_CASE("letterbox") {
  compare_with_memcpy<u8>(
      [](const auto& x) { return to::letterbox(x, {x.shape(1), x.shape(1)}, 114); });
}

}  // namespace bench
