// quantize, dequantize, requantize and quant::from_range.
#include <cmath>

#include "harness/checks.hpp"

namespace harness {
namespace {

TEST_CASE("quantize: ties") {
  const auto x = row({float32}, {1, 3, 5, -5});
  check_values(quantize({int8, {2, 0}}, x), {1, 2, 3, -3});
  check_values(quantize({int8, {2, 0}}, x, rounding::litert), {1, 2, 3, -3});
  check_values(quantize({int8, {2, 0}}, x, rounding::nearest_even), {0, 2, 2, -2});
  // The tie is decided before the zero point is added.
  check_values(quantize({uint8, {2, 11}}, x), {12, 13, 14, 8});
  check_values(quantize({uint8, {2, 11}}, x, rounding::nearest_even), {11, 13, 13, 9});
}

TEST_CASE("quantize: huge values saturate, and NaN gives the zero point") {
  for (const auto mode : all_roundings) {
    const auto extreme = row({float32}, {1e10, -1e10, infinity, -infinity, not_a_number});
    check_values(quantize({uint8, {0.25F, 3}}, extreme, mode), {255, 0, 255, 0, 3});
    check_values(quantize({int16, {0.25F, -3}}, extreme, mode), {32767, -32768, 32767, -32768, -3});
    check_values(quantize({int8, {0.5F, -100}}, row({float32}, {90}), mode), {80});
  }
}

TEST_CASE("quantize: the floats at and adjacent to every tie") {
  random_generator random(1);
  for (std::int64_t i = 0; i < scale_case_count(600); ++i) {
    const auto type = random.choose({uint8, int8, int16});
    const auto quantization = random_quant(random, type);
    doubles values;
    for (auto code = reference::lowest(type) - 1; code <= reference::highest(type);
         code += type == int16 ? 251 : 1) {
      const float tie =
          (static_cast<float>(code - quantization.zero_point) + 0.5F) * quantization.scale;
      const float below = std::nextafter(tie, -HUGE_VALF);
      const float above = std::nextafter(tie, HUGE_VALF);
      values.insert(values.end(), {std::nextafter(below, -HUGE_VALF), below, tie, above,
                                   std::nextafter(above, HUGE_VALF)});
    }
    check(quantize({type, quantization}, row({float32}, values), random_rounding(random)));
  }
}

TEST_CASE("quantize: a single tie in any lane") {
  for (std::size_t lane = 0; lane < 130; ++lane) {
    doubles values(130, 0.3);
    values[lane] = lane % 2 == 0 ? 0.75 : -0.75;
    for (const auto mode : all_roundings) {
      check(quantize({int8, {0.3F, 0}}, row({float32}, values), mode));
    }
  }
}

TEST_CASE("dequantize: every code") {
  check_values(dequantize(row({uint8, {0.5F, 128}}, {0, 128, 255})), {-64, 0, 63.5});
  random_generator random(2);
  for (const auto type : code_elements) {
    for (int i = 0; i < (type == int16 ? 4 : 100); ++i) {
      check(dequantize(all_codes({type, random_quant(random, type)})));
    }
  }
}

TEST_CASE("requantize: rounds once, unless asked to round as LiteRT does") {
  const auto x = row({int8, {0.25F, 0}}, {5});
  check_values(requantize({int8, {1, 0}}, x), {1});
  check_values(requantize({int8, {1, 0}}, x, rounding::litert), {2});
  const auto ties = row({int8, {1, 0}}, {3, 9, 15, -3, -15});
  check_values(requantize({int8, {6, 0}}, ties), {1, 2, 3, -1, -3});
  check_values(requantize({int8, {6, 0}}, ties, rounding::nearest_even), {0, 2, 2, 0, -2});
}

TEST_CASE("requantize: huge ratios saturate, and tiny ones give the zero point") {
  constexpr float min_scale = std::numeric_limits<float>::min();
  constexpr float max_scale = std::numeric_limits<float>::max();
  for (const auto mode : all_roundings) {
    for (const auto type : {int8, int16}) {
      check_values(
          requantize({int8, {min_scale, 5}}, row({type, {max_scale, 0}}, {-1, 0, 1, 127}), mode),
          {-128, 5, 127, 127});
      check_values(
          requantize({int8, {max_scale, 5}}, row({type, {min_scale, 0}}, {-128, 0, 127}), mode),
          {5, 5, 5});
    }
  }
}

TEST_CASE("requantize: the same quant is a copy") {
  for (const auto type : code_elements) {
    for (const auto mode : all_roundings) {
      const auto x = all_codes({type, {0.3F, 7}});
      CHECK(requantize(x->value.format, x, mode)->value.elements == x->value.elements);
    }
  }
}

TEST_CASE("requantize: every 8-bit code, over random, round and extreme scales") {
  random_generator random(3);
  for (std::int64_t i = 0; i < scale_case_count(20'000); ++i) {
    const auto from = random.choose({uint8, int8});
    const auto type = random.choose({from, from, uint8, int8, int16});
    const auto x = all_codes({from, random_quant(random, from)});
    const encoding output{type, random_quant(random, type)};
    check(type == from && random.one_in(4) ? concat(0, output.quantization, {x, x})
                                           : requantize(output, x, random_rounding(random)));
  }
}

TEST_CASE("requantize: ratios one float away from a tie") {
  for (int numerator = 1; numerator <= 12; ++numerator) {
    for (int denominator = 2; denominator <= 24; denominator += 2) {
      const auto scale = static_cast<float>(numerator);
      for (const float perturbed :
           {std::nextafter(scale, 0.0F), scale, std::nextafter(scale, 99.0F)}) {
        for (const auto mode : all_roundings) {
          check(requantize({int8, {static_cast<float>(denominator), -3}},
                           all_codes({uint8, {perturbed, 130}}), mode));
        }
      }
    }
  }
}

TEST_CASE("requantize: every int16 code") {
  random_generator random(4);
  for (std::int64_t i = 0; i < scale_case_count(60); ++i) {
    const auto type = random.choose({uint8, int8, int16, int16});
    const auto x = all_codes({int16, random_quant(random, int16)});
    const encoding output{type, random_quant(random, type)};
    check(requantize(output, x, random_rounding(random)));
  }
}

TEST_CASE("quantization: every row length to beyond two vectors") {
  random_generator random(5);
  for (std::int64_t length = 0; length <= 140; ++length) {
    for (const auto type : code_elements) {
      const auto codes = quantize({type, {0.17F, 9}}, random_input(random, {float32}, {2, length}));
      check(codes);
      check(dequantize(input(codes->value)));
      const encoding output{random.choose({uint8, int8, int16}), {0.3F, 20}};
      check(requantize(output, input(codes->value), random_rounding(random)));
    }
  }
}

TEST_CASE("quantization: a bad scale or zero point is rejected") {
  const auto reals = zeros({float32}, {2});
  const auto codes = zeros({int8, {1, 0}}, {2});
  for (const float scale : {0.0F, -1.0F, 1e-40F, HUGE_VALF, std::nanf("")}) {
    CHECK_REJECTED(quantized(zeros({int8}, {2}), {scale, 0}), "quantized", "scale");
    CHECK_REJECTED(quantize({uint8, {scale, 0}}, reals), "quantize", "scale");
    CHECK_REJECTED(requantize({uint8, {scale, 0}}, codes), "requantize", "scale");
  }
  for (const auto type : code_elements) {
    for (const auto outside : {reference::lowest(type) - 1, reference::highest(type) + 1}) {
      const quant quantization{1, static_cast<std::int32_t>(outside)};
      const auto value = std::to_string(outside);
      CHECK_REJECTED(quantized(zeros({type}, {2}), quantization), "quantized", "zero point",
                     value.c_str());
      CHECK_REJECTED(quantize({type, quantization}, reals), "quantize", "zero point",
                     value.c_str());
      CHECK_REJECTED(requantize({type, quantization}, codes), "requantize", "zero point",
                     value.c_str());
    }
  }
}

TEST_CASE("from_range: the range is widened to include 0") {
  CHECK(quant_from_range(uint8, -12.7F, 12.8F) == quant{(12.8F + 12.7F) / 255, 127});
  CHECK(quant_from_range(int8, -64, 63.5F) == quant{0.5F, 0});
  CHECK(quant_from_range(uint8, 10, 510) == quant{2, 0});
  CHECK(quant_from_range(int8, -510, -10) == quant{2, 127});
  CHECK(quant_from_range(int16, 0, 65535) == quant{1, -32768});
  CHECK(quant_from_range(uint8, -0.5F, 254.5F) == quant{1, 1});
  CHECK(quant_from_range(int8, -1.5F, 253.5F) == quant{1, -127});
  for (const auto type : code_elements) {
    CHECK(quant_from_range(type, 0, 0) == quant{1, 0});
  }
}

TEST_CASE(
    "from_range: bounds that are reversed, not finite, or give no normal scale are rejected") {
  CHECK_REJECTED(quant_from_range(uint8, 17, 13), "from_range", "17", "13");
  CHECK_REJECTED(quant_from_range(uint8, 0, HUGE_VALF), "from_range");
  CHECK_REJECTED(quant_from_range(uint8, std::nanf(""), 1), "from_range");
  CHECK_REJECTED(quant_from_range(uint8, -3e38F, 3e38F), "from_range");
  CHECK_REJECTED(quant_from_range(uint8, 0, 1e-38F), "from_range");
}

}  // namespace
}  // namespace harness
