// The examples of docs/, each followed by a check of what the text says about it.
#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <tensorops/tensorops.hpp>
#include <vector>
#include <xtensor/containers/xarray.hpp>

#include "expect.hpp"

namespace to = tensorops;

namespace {

template <class Expression>
bool gives(const Expression& expression, const std::vector<double>& want) {
  const auto got = to::eval(expression);
  return std::equal(got.begin(), got.end(), want.begin(), want.end());
}

void operands() {
  std::vector<float> memory{1, 2, 3, 0, 4, 5, 6, 0};
  auto rows = to::view<const float>(memory.data(), {2, 3}, {4, 1});  // rows padded to 4 elements
  xt::xarray<float> more{{7, 8}, {9, 10}};
  xt::xarray<float> joined = to::concat(1, rows, more);  // {{1, 2, 3, 7, 8}, {4, 5, 6, 9, 10}}

  expect(joined == xt::xarray<float>{{1, 2, 3, 7, 8}, {4, 5, 6, 9, 10}});
}

void evaluation() {
  const std::vector<float> x{-4, 2};
  std::vector<float> buffer(2);

  auto e = to::prelu(x, 0.5F) * 2.0F;                        // checks shapes, computes nothing
  to::assign(to::view<float>(buffer.data(), e.shape()), e);  // into memory that you have
  xt::xarray<float> y = e;                                   // into a new array

  expect(gives(buffer, {-4, 4}) && gives(y, {-4, 4}));
}

void overlap() {
  std::vector<int> a{1, 2, 3, 4};
  to::assign(a, to::concat(0, to::slice(a, 0, 2, 4), to::slice(a, 0, 0, 2)));  // {3, 4, 1, 2}

  expect(a == std::vector{3, 4, 1, 2});
}

auto leaky_relu(const xt::xarray<float>& x) {
  const float slope = 0.5F;
  return to::prelu(x, slope);  // borrows x, and keeps its own copy of slope
}

void ownership() {
  const xt::xarray<float> x{-4, 2};
  expect(gives(leaky_relu(x), {-2, 2}));
}

void lists() {
  std::vector<xt::xarray<float>> parts{{1, 2}, {3, 4}, {5, 6}};
  auto end_to_end = to::concat(0, parts);   // {1, 2, 3, 4, 5, 6}
  auto interleaved = to::stack(-1, parts);  // {{1, 3, 5}, {2, 4, 6}}

  expect(gives(end_to_end, {1, 2, 3, 4, 5, 6}));
  expect(gives(interleaved, {1, 3, 5, 2, 4, 6}) && interleaved.shape() == to::dims{2, 3});
}

void quantized_operands() {
  std::vector<std::int8_t> a{10, -20};
  std::vector<std::int8_t> b{6, 100};
  auto qa = to::quantized(a, to::quant{0.5F, 0});            // means {5, -10}
  auto qb = to::quantized(b, to::quant{2.0F, 2});            // means {8, 196}
  auto joined = to::concat(0, to::quant{1.0F, -1}, qa, qb);  // codes {4, -11, 7, 127}

  expect(gives(to::dequantize(qa), {5, -10}) && gives(to::dequantize(qb), {8, 196}));
  expect(gives(joined, {4, -11, 7, 127}));
}

void quantized_bounds() {
  const std::vector<std::int8_t> codes{-128, -100, -50};

  const to::quant q{0.1F, -128};
  auto relu6 = to::clamp(to::quantized(codes, q), to::quantize_value<std::int8_t>(0.0F, q),
                         to::quantize_value<std::int8_t>(6.0F, q));

  expect(gives(relu6, {-128, -100, -68}));
}

void letterbox_points() {
  auto geometry = to::letterbox_geometry({1080, 1920}, {640, 640});  // size {360, 640}
  auto [row, column] = geometry.to_source({320, 100});               // {540, 300}

  expect(geometry.size == to::dims{360, 640} && geometry.before == to::dims{140, 0});
  expect(row == 540 && column == 300);
}

void run_time_graphs() {
  const std::vector<float> input{-8, 1};
  const std::array slopes{0.5F, 0.25F};

  to::any_expression<float> graph = to::view<const float>(input.data(), {2});
  for (const float slope : slopes) {
    graph = to::prelu(graph, slope);
  }

  expect(gives(graph, {-1, 1}));
}

void errors() {
  const std::vector<float> two(2);
  const std::vector<float> three(3);
  std::string message;

  try {
    to::stack(0, two, three);
  } catch (const to::error& failure) {
    message = failure.what();
  }

  expect(message == "stack: input 1 has shape [3], which does not match input 0's [2] on axis 0");
}

void coordinate_modes() {
  const xt::xarray<float> x{{0, 12}};
  auto centres = to::resize_bilinear(x, {1, 4}, to::coords::half_pixel);     // {0, 3, 9, 12}
  auto corners = to::resize_bilinear(x, {1, 4}, to::coords::align_corners);  // {0, 4, 8, 12}
  auto origins = to::resize_bilinear(x, {1, 4}, to::coords::asymmetric);     // {0, 6, 12, 12}

  expect(gives(centres, {0, 3, 9, 12}));
  expect(gives(corners, {0, 4, 8, 12}));
  expect(gives(origins, {0, 6, 12, 12}));
}

void ties() {
  const std::vector<float> x{1, 3, 5, -5};
  const to::quant q{2.0F, 0};
  auto away = to::quantize<std::int8_t>(x, q);                              // {1, 2, 3, -3}
  auto even = to::quantize<std::int8_t>(x, q, to::rounding::nearest_even);  // {0, 2, 2, -2}

  expect(gives(away, {1, 2, 3, -3}));
  expect(gives(even, {0, 2, 2, -2}));
}

}  // namespace

int main() {
  operands();
  evaluation();
  overlap();
  ownership();
  lists();
  quantized_operands();
  quantized_bounds();
  letterbox_points();
  run_time_graphs();
  errors();
  coordinate_modes();
  ties();
}
