// Recorded outputs of LiteRT's reference kernels and of Pillow, written by vectors/record.py.
#include <fstream>
#include <sstream>

#include "harness/checks.hpp"
#include "runtime/ops.hpp"

namespace harness {
namespace {

struct recording {
  expressions inputs;
  tensor output;
};

// A tensor is written as its type, scale, zero point, rank, extents and values.
expression read_tensor(const std::string& type_name, std::istream& tokens) {
  encoding format;
  for (const auto type : all_elements) {
    format.type = reference::to_string(type) == type_name ? type : format.type;
  }
  std::size_t rank = 0;
  tokens >> format.quantization.scale >> format.quantization.zero_point >> rank;
  extents shape(rank);
  for (auto& extent : shape) {
    tokens >> extent;
  }
  doubles values(reference::as_index(reference::element_count(shape)));
  for (auto& value : values) {
    tokens >> value;
  }
  REQUIRE(tokens);
  return input(format, shape, values);
}

// A line holds the name of an op, its inputs and its output.
std::vector<recording> load_recordings(const std::string& source, const std::string& op) {
  std::ifstream file(TENSOROPS_VECTORS_DIR "/" + source + ".txt");
  std::vector<recording> found;
  for (std::string line; std::getline(file, line);) {
    std::istringstream tokens(line);
    if (std::string token; tokens >> token && token == op) {
      expressions tensors;
      while (tokens >> token) {
        tensors.push_back(read_tensor(token, tokens));
      }
      found.push_back({{tensors.begin(), tensors.end() - 1}, tensors.back()->value});
    }
  }
  REQUIRE_MESSAGE(!found.empty(), source << " has no " << op);
  return found;
}

TEST_CASE("LiteRT: quantize, dequantize and requantize, byte for byte") {
  for (const auto& [inputs, output] : load_recordings("litert", "quantize")) {
    check_values(quantize(output.format, inputs[0], rounding::litert), to_doubles(output));
  }
  for (const auto& [inputs, output] : load_recordings("litert", "dequantize")) {
    check_values(dequantize(inputs[0]), to_doubles(output));
  }
  for (const auto& [inputs, output] : load_recordings("litert", "requantize")) {
    check_values(requantize(output.format, inputs[0], rounding::litert), to_doubles(output));
    check_values(requantize(output.format, inputs[0]), to_doubles(output), 1);
  }
}

TEST_CASE("LiteRT: prelu, byte for byte") {
  for (const auto& [inputs, output] : load_recordings("litert", "prelu")) {
    check_values(output.format.is_quantized()
                     ? prelu(inputs[0], inputs[1], output.format.quantization, rounding::litert)
                     : prelu(inputs[0], inputs[1]),
                 to_doubles(output));
  }
}

// zlib's CRC-32 of 8-bit codes.
std::int64_t compute_crc32(const tensor& codes) {
  std::uint32_t crc = ~0U;
  for (const auto code : codes.elements) {
    crc ^= static_cast<std::uint8_t>(code);
    for (int bit = 0; bit < 8; ++bit) {
      crc = (crc >> 1U) ^ ((crc & 1U) * 0xedb88320U);
    }
  }
  return ~crc;
}

// The prelu cases go from scale 0.25 to scale 0.2, a ratio that float32 would round to 1.25.
TEST_CASE("LiteRT: prelu, add and multiply on all 65,536 pairs of codes, byte for byte") {
  for (const std::string op : {"prelu", "add", "mul"}) {
    for (const auto& [formats, checksum] : load_recordings("litert", "all_pairs_" + op)) {
      const auto column = reference::reshape(all_codes(formats[0]->value.format)->value, {256, 1});
      const auto a = input(reference::broadcast_to(column, {256, 256}));
      const auto b = all_codes(formats[1]->value.format);
      const quant output = formats[2]->value.format.quantization;
      const auto result = op == "prelu" ? prelu(a, b, output, rounding::litert)
                                        : combine_quantized(a, op == "add" ? '+' : '*', b, output,
                                                            rounding::litert);
      CHECK_MESSAGE(compute_crc32(result->value) == checksum.elements[0], result->text);
    }
  }
}

TEST_CASE("LiteRT: stack, and requantizing concat within one step") {
  for (const auto& [inputs, output] : load_recordings("litert", "stack")) {
    check_values(stack(1, inputs), to_doubles(output));
  }
  for (const auto& [inputs, output] : load_recordings("litert", "concat")) {
    check_values(concat(1, output.format.quantization, inputs), to_doubles(output), 1);
  }
}

TEST_CASE("LiteRT: nearest, uint8 bilinear at 2x, and float bilinear") {
  for (const auto mode : all_coords) {
    for (const auto& [inputs, output] :
         load_recordings("litert", "nearest_" + reference::to_string(mode))) {
      check_values(resize_nearest(inputs[0], {output.shape[1], output.shape[2]}, mode),
                   to_doubles(output));
    }
    for (const auto& [inputs, output] :
         load_recordings("litert", "bilinear_" + reference::to_string(mode))) {
      // LiteRT's positions are float32, and the values reach 100.
      check_values(resize_bilinear(inputs[0], {output.shape[1], output.shape[2]}, mode),
                   to_doubles(output), output.format.type == float32 ? 2e-4 : 0);
    }
  }
}

TEST_CASE("Pillow: antialiased resize, within one step") {
  for (const auto& [inputs, output] : load_recordings("pillow", "antialiased")) {
    check_values(resize_antialiased(inputs[0], {output.shape[0], output.shape[1]}),
                 to_doubles(output), output.format.type == float32 ? 1e-3 : 1);
  }
}

}  // namespace
}  // namespace harness
