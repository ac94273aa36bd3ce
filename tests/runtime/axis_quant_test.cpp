#include "harness/checks.hpp"
#include "runtime/ops.hpp"

namespace harness {
namespace {

TEST_CASE("per-axis quantize and dequantize: each index has its own scale and zero point") {
  const axis_quant parameters{{0.25, 3}, {2, -5}, 0};
  const auto x = input({float32}, {2, 2}, {0.625, -100, 7.5, 10.5});
  const auto codes = quantize(int8, x, parameters, rounding::nearest_even);
  check_values(codes, {4, -128, -3, -1});
  check_values(dequantize(codes, parameters), {0.5, -32.5, 6, 12});
  check_values(quantize(int8, x, {{0.25, 3}, {2, -5}, -1}), {5, -38, 32, -1});
}

TEST_CASE("per-axis operators: every channel count, channels first and last") {
  random_generator random(1);
  for (auto shape : get_image_shapes()) {
    const std::int64_t axis = random.one_in(3) ? 0 : 2;
    std::swap(shape[2], shape[reference::as_index(axis)]);
    const auto extent = shape[reference::as_index(axis)];
    const auto type = random.choose({uint8, int8, int16, uint16});
    const auto parameters = random_axis_quant(random, type, extent, axis);
    const auto mode = random_rounding(random);
    check(quantize(type, random_input(random, {float32}, shape), parameters, mode));
    check(dequantize(random_input(random, {type}, shape), parameters));
    const auto code = type == uint16 ? int8 : type;
    const encoding output{code, random_quant(random, code)};
    const auto scales = random_axis_quant(random, int32, extent, axis, output.quantization.scale);
    const auto sums = random_input(random, {int32}, shape);
    const auto bias =
        random_input(random, {int32}, axis == 0 ? extents{extent, 1, 1} : extents{extent});
    check(requantize(output, random.one_in(2) ? sums : arithmetic(sums, '+', bias), scales, mode));
  }
}

TEST_CASE("per-axis operators: a few elements after the axis, and a batch before it") {
  random_generator random(6);
  for (const std::int64_t inner : {2, 9, 25, 31, 33, 49, 100}) {
    for (const std::int64_t batch : {1, 2, 20}) {
      const extents shape{batch, (random.int_between(200, 20'000 / batch) / inner) + 30, inner};
      const auto parameters = random_axis_quant(random, int8, shape[1], 1);
      check(quantize(int8, random_input(random, {float32}, shape), parameters,
                     random_rounding(random)));
      check(dequantize(random_input(random, {int8}, shape), parameters));
    }
  }
}

TEST_CASE("requantize from int32: ties, and LiteRT's two roundings") {
  const auto sums = row({int32}, {2, 6, -2, -6, 5, -5});
  const axis_quant quarters{doubles(6, 0.25), std::vector(6, 0), 0};
  check_values(requantize({int8, {1, 0}}, sums, quarters), {1, 2, -1, -2, 1, -1});
  check_values(requantize({int8, {1, 1}}, sums, quarters, rounding::nearest_even),
               {1, 3, 1, -1, 2, 0});
  check_values(requantize({int8, {1, 0}}, sums, quarters, rounding::litert), {1, 2, -1, -2, 2, -1});
}

TEST_CASE("requantize from int32: extreme sums and ratios saturate") {
  const auto sums =
      input({int32}, {2, 3}, {2147483647, 2147483647, 1, -2147483648.0, -2147483648.0, -1});
  for (const auto mode : all_roundings) {
    check_values(requantize({int16, {1, 0}}, sums, {{0x1p-31, 4, 1e300}, {0, 0, 0}, 1}, mode),
                 {1, 32767, 32767, -1, -32768, -32768});
  }
}

TEST_CASE("requantize from int32: the sums on both sides of every rounding threshold") {
  random_generator random(2);
  for (std::int64_t i = 0; i < scale_case_count(120); ++i) {
    const encoding output{int8, {1, random_quant(random, int8).zero_point}};
    const double ratio = std::ldexp(random.real_between(1, 2), -static_cast<int>(1 + (i / 3 % 22)));
    const auto mode = all_roundings.at(reference::as_index(i % 3));
    // LiteRT's first rounding moves the thresholds towards zero.
    const double shift =
        mode == rounding::litert && ratio < 0.5 ? std::ldexp(1.0, std::ilogb(ratio)) : 0;
    doubles sums;
    for (int step = -255; step < 255; ++step) {
      // One candidate per group, so that no other lane sends it to the exact path.
      for (const int offset : {0, 1}) {
        sums.push_back(std::floor((step + 0.5 + (step < 0 ? shift : -shift)) / ratio) + offset);
        sums.insert(sums.end(), 31, 0.0);
      }
    }
    check(requantize(output, input({int32}, {1, std::ssize(sums)}, sums), {{ratio}, {0}, 0}, mode));
  }
}

TEST_CASE("axis_quant: a bad count, scale or zero point is rejected by its index") {
  const auto reals = zeros({float32}, {2, 3});
  const auto sums = zeros({int32}, {2, 3});
  CHECK_REJECTED(quantize(int8, reals, {{1, 1}, {0, 0}, 1}), "quantize", "2 scales", "axis 1",
                 "extent 3");
  CHECK_REJECTED(quantize(int8, reals, {{1, 1, 1}, {0, 0}, 1}), "3 scales", "2 zero points");
  CHECK_REJECTED(quantize(int8, reals, {{1, 1}, {0, 0}, 2}), "quantize", "axis 2");
  for (const double scale : {0.0, -1.0, infinity, not_a_number, 1e-40, 1e39}) {
    CHECK_REJECTED(quantize(int8, reals, {{1, 1, scale}, {0, 0, 0}, 1}), "scale", "index 2");
    CHECK_REJECTED(dequantize(sums, {{1, scale}, {0, 0}, 0}), "scale", "index 1");
  }
  CHECK_REJECTED(quantize(uint8, reals, {{1, 1}, {0, -1}, 0}), "zero point -1", "index 1");
  CHECK_REJECTED(dequantize(zeros({int8}, {1}), {{1}, {128}, 0}), "zero point 128", "index 0");
  CHECK_REJECTED(dequantize(sums, {{1, 1}, {0, 3}, 0}), "zero point 3", "index 1");
  CHECK_REJECTED(requantize({int8, {1, 0}}, sums, {{1, 1}, {0, 3}, 0}), "zero point 3", "index 1");
  CHECK_REJECTED(requantize({int8, {-1, 0}}, sums, {{1, 1}, {0, 0}, 0}), "requantize", "scale -1");
}

}  // namespace
}  // namespace harness
