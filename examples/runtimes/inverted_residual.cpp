// A golden model of an int8 inverted residual block. Plain loops give the convolutions' int32 sums;
// tensorops adds the bias, requantizes each channel, and applies ReLU6 and the residual add.
//
//   inverted_residual inverted_residual.txt
//
// The file holds the block's tensors and the output of LiteRT's reference interpreter, which the
// result must equal. tests/vectors/record.py writes it.
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <tensorops/ops.hpp>
#include <vector>

#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

template <class T>
struct tensor {
  to::dims shape;
  to::quant quant;
  std::vector<T> values;

  [[nodiscard]] to::view<const T> view() const { return {values.data(), shape}; }

  // For rank 4.
  [[nodiscard]] T at(to::index_t i, to::index_t y, to::index_t x, to::index_t c) const {
    return values.at(
        static_cast<std::size_t>((((((i * shape[1]) + y) * shape[2]) + x) * shape[3]) + c));
  }
};

using codes = tensor<std::int8_t>;

// Weights are [output, height, width, input], or [1, height, width, channel] if depthwise.
struct convolution {
  codes weights;
  tensor<float> weight_scales;
  tensor<std::int32_t> bias;
  to::quant output_quant;
  bool is_depthwise;
};

// A stride of 1, and padding with real zeros that keeps the size.
std::int32_t compute_sum(const codes& x, const convolution& layer, to::index_t row,
                         to::index_t column, to::index_t channel) {
  const codes& weights = layer.weights;
  const to::index_t first_input = layer.is_depthwise ? channel : 0;
  const to::index_t end_input = layer.is_depthwise ? channel + 1 : x.shape[3];
  std::int32_t sum = 0;
  for (to::index_t i = 0; i < weights.shape[1]; ++i) {
    for (to::index_t j = 0; j < weights.shape[2]; ++j) {
      const to::index_t y = row + i - (weights.shape[1] / 2);
      const to::index_t u = column + j - (weights.shape[2] / 2);
      if (y < 0 || y >= x.shape[1] || u < 0 || u >= x.shape[2]) {
        continue;
      }
      for (to::index_t c = first_input; c < end_input; ++c) {
        sum += (x.at(0, y, u, c) - x.quant.zero_point) *
               weights.at(layer.is_depthwise ? 0 : channel, i, j, c);
      }
    }
  }
  return sum;
}

// The layer's codes before its activation, as a lazy expression.
auto convolve(const codes& x, const convolution& layer) {
  const to::dims shape{1, x.shape[1], x.shape[2], layer.bias.values.size()};
  std::vector<std::int32_t> sums;
  for (to::index_t pixel = 0; pixel < shape[1] * shape[2]; ++pixel) {
    for (to::index_t channel = 0; channel < shape[3]; ++channel) {
      sums.push_back(compute_sum(x, layer, pixel / shape[2], pixel % shape[2], channel));
    }
  }
  // LiteRT multiplies the two scales in double.
  std::vector<double> scales;
  scales.reserve(layer.weight_scales.values.size());
  for (const float weight_scale : layer.weight_scales.values) {
    scales.push_back(double{x.quant.scale} * double{weight_scale});
  }
  const to::axis_quant per_channel(scales, std::vector<int>(scales.size(), 0), -1);
  return to::requantize<std::int8_t>(to::reshape(std::move(sums), shape) + layer.bias.view(),
                                     per_channel, layer.output_quant, to::rounding::litert);
}

auto apply_relu6(auto x) {
  const to::quant q = x.quant();
  return to::clamp(std::move(x), to::quantize_value<std::int8_t>(0.0F, q),
                   to::quantize_value<std::int8_t>(6.0F, q));
}

codes evaluate(const auto& expression) {
  const to::dims& shape = expression.shape();
  codes result{shape, expression.quant(), {}};
  result.values.resize(static_cast<std::size_t>(to::element_count(shape)));
  to::assign(to::view<std::int8_t>(result.values.data(), shape), expression);
  return result;
}

void expect_word(std::istream& file, const std::string& expected) {
  if (std::string word; !(file >> word) || word != expected) {
    throw std::runtime_error("expected \"" + expected + "\" in the file, got \"" + word + '"');
  }
}

// The type, scale, zero point, rank, extents and values.
template <class T>
tensor<T> read_tensor(std::istream& file, const std::string& type_name) {
  expect_word(file, type_name);
  tensor<T> result;
  int rank = 0;
  file >> result.quant.scale >> result.quant.zero_point >> rank;
  for (to::index_t extent = 0; rank-- > 0 && file >> extent;) {
    result.shape.push_back(extent);
  }
  const to::index_t count =
      to::element_count(to::ones<T>(result.shape).shape());  // checks the shape
  for (decltype(+T{}) value{}; std::ssize(result.values) < count && file >> value;) {
    result.values.push_back(static_cast<T>(value));
  }
  if (!file) {
    throw std::runtime_error("a tensor of " + type_name + " in the file is incomplete");
  }
  return result;
}

convolution read_convolution(std::istream& file, const std::string& name) {
  expect_word(file, name);
  return {read_tensor<std::int8_t>(file, "int8"), read_tensor<float>(file, "float"),
          read_tensor<std::int32_t>(file, "int32"), read_tensor<std::int8_t>(file, "int8").quant,
          name == "depthwise"};
}

void run(const example::arguments& arguments) {
  if (arguments.size() != 1) {
    throw std::runtime_error("usage: inverted_residual FILE");
  }
  std::ifstream file(arguments[0]);
  if (std::string comment; !std::getline(file, comment)) {
    throw std::runtime_error(arguments[0] + ": cannot be read");
  }
  expect_word(file, "input");
  const codes x = read_tensor<std::int8_t>(file, "int8");
  const convolution expand = read_convolution(file, "expand");
  const convolution depthwise = read_convolution(file, "depthwise");
  const convolution project = read_convolution(file, "project");
  expect_word(file, "output");
  const codes expected = read_tensor<std::int8_t>(file, "int8");

  const codes expanded = evaluate(apply_relu6(convolve(x, expand)));
  const codes filtered = evaluate(apply_relu6(convolve(expanded, depthwise)));
  const codes output =
      evaluate(to::add(to::quantized(x.view(), x.quant), convolve(filtered, project),
                       expected.quant, to::rounding::litert));

  if (output.values != expected.values) {
    const auto index =
        std::ranges::mismatch(output.values, expected.values).in1 - output.values.begin();
    throw std::runtime_error("code " + std::to_string(index) + " differs from LiteRT's");
  }
  std::cout << "all " << output.values.size() << " codes equal LiteRT's\n";
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(run, argc, argv); }
