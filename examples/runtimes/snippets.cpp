// The examples of docs/quantization.md and docs/custom-functions.md, with checks of their results.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tensorops/ops.hpp>
#include <vector>

#include "snippets/expect.hpp"

namespace to = tensorops;

namespace {

template <class Expression>
bool has_values(const Expression& expression, const std::vector<double>& expected,
                double tolerance = 0) {
  using T = typename Expression::value_type;
  std::vector<T> actual(expected.size());
  to::assign(to::view<T>(actual.data(), expression.shape()), expression);
  return std::ranges::equal(actual, expected, [=](T a, double b) {
    return std::abs(static_cast<double>(a) - b) <= tolerance;
  });
}

void check_per_axis() {
  const std::vector<float> values{0.5F, -100, 6, 12};
  const to::view<const float> weights(values.data(), {2, 2});

  const to::axis_quant per_row({0.25, 3.0}, {2, -5}, 0);     // scales, zero points, axis
  auto codes = to::quantize<std::int8_t>(weights, per_row);  // {{4, -128}, {-3, -1}}
  auto reals = to::dequantize(codes, per_row);               // {{0.5, -32.5}, {6, 12}}

  expect(has_values(codes, {4, -128, -3, -1}) && has_values(reals, {0.5, -32.5, 6, 12}));
}

void check_accumulators() {
  const std::vector<std::int32_t> values{900, -300, 9000, 700};
  const to::view<const std::int32_t> sums(values.data(), {2, 2});
  const std::vector<std::int32_t> bias{100, 50};

  const to::axis_quant per_channel({0.001, 0.004}, {0, 0}, -1);  // input scale * weight scales
  const to::quant out{0.05F, -100};
  auto layer = to::requantize<std::int8_t>(sums + bias, per_channel, out);
  auto relu6 = to::clamp(layer, to::quantize_value<std::int8_t>(0.0F, out),
                         to::quantize_value<std::int8_t>(6.0F, out));

  expect(has_values(relu6, {-80, -100, 20, -40}));
}

void check_add_and_multiply() {
  const std::vector<std::int8_t> a_codes{10, -20};
  const std::vector<std::int8_t> b_codes{12, 20};

  auto a = to::quantized(a_codes, {0.5F, 0});    // the reals {5, -10}
  auto b = to::quantized(b_codes, {0.25F, 4});   // {2, 4}
  auto sum = to::add(a, b, {1.0F, 0});           // the codes {7, -6}
  auto product = to::multiply(a, b, {2.0F, 0});  // {5, -20}

  expect(has_values(sum, {7, -6}) && has_values(product, {5, -20}));
}

void check_element_types() {
  const std::vector<float> x{0, 2049, 1e5F};

  auto halves = to::cast<_Float16>(x);  // {0, 2048, inf}
  auto mask = to::cast<bool>(x);        // {false, true, true}

  expect(has_values(to::cast<std::uint16_t>(halves), {0, 2048, 65535}));
  expect(has_values(to::cast<int>(mask), {0, 1, 1}));
}

void check_map() {
  const std::vector<std::int32_t> totals{90, 7};
  const std::vector<std::uint8_t> counts{4, 2};

  auto means =
      to::map([](std::int32_t total, std::uint8_t count) { return total / count; }, totals, counts);

  expect(has_values(means, {22, 3}));
}

void check_map_simd() {
  const std::vector<float> x{0, 1};

  auto silu = to::map_simd([](auto v) { return v / (1.0F + xsimd::exp(-v)); }, x);

  expect(has_values(silu, {0, 0.7310586}, 1e-3));
}

void check_map_quantized() {
  const std::vector<std::int8_t> codes{-128, 0, 10};

  const auto sigmoid = [](float v) { return 1 / (1 + std::exp(-v)); };
  auto gate = to::map_quantized(sigmoid, to::quantized(codes, {0.1F, 0}), {1.0F / 256, -128});

  expect(has_values(gate, {-128, 0, 59}));
}

}  // namespace

int main() {
  check_per_axis();
  check_accumulators();
  check_add_and_multiply();
  check_element_types();
  check_map();
  check_map_simd();
  check_map_quantized();
}
