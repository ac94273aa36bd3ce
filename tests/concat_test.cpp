// concat and stack, plain and requantizing.
#include <algorithm>

#include "harness/checks.hpp"

namespace harness {
namespace {

struct stack_counts {
  int stacked = 0;
  int rejected = 0;
};

void check_stack_case(random_generator& random, const encoding& format, const extents& shape,
                      std::int64_t axis, std::int64_t count, stack_counts& totals) {
  expressions inputs;
  while (std::ssize(inputs) < count) {
    inputs.push_back(format.is_quantized()
                         ? quantize(format, uniform_input(random, {float32}, shape, -1, 1))
                         : uniform_input(random, format, shape, -1, 1));
  }
  if (axis > std::ssize(shape)) {
    CHECK_REJECTED(stack(axis, inputs), "stack", "axis");
    ++totals.rejected;
    return;
  }
  check(stack(axis, inputs));
  check(stack(axis - std::ssize(shape) - 1, inputs));
  ++totals.stacked;
}

TEST_CASE("stack: the 468 cases of TensorFlow Lite") {
  struct family {
    encoding format;
    extents first_shape;
    extents counts;
  };
  const std::vector<family> families{
      {{float32}, {3, 4, 3}, {1, 2, 3, 4, 5, 6}},
      {{int32}, {3, 4, 3}, {6}},
      {{int64}, {3, 4, 3}, {5}},
      {{uint8, quant_from_range(uint8, -1, 1)}, {1, 4, 3}, {2, 3, 4, 5, 6}}};
  random_generator random(1);
  stack_counts totals;
  for (const auto& [format, first_shape, counts] : families) {
    for (const auto& base : {first_shape, extents{3, 4}, extents{5}}) {
      for (std::size_t axis = 0; axis <= 3; ++axis) {
        for (const std::int64_t added : {1, 2, 3}) {
          auto shape = base;
          if (axis < shape.size()) {
            shape[axis] += added;
          }
          for (const auto count : counts) {
            check_stack_case(random, format, shape, static_cast<std::int64_t>(axis), count, totals);
          }
        }
      }
    }
  }
  CHECK(totals.stacked == 351);
  CHECK(totals.rejected == 117);
}

TEST_CASE("concat: one input") {
  check_values(concat(0, {row({float32}, {5})}), {5});
  check_values(concat(0, {input({float32}, {2, 3}, {1, 2, 3, 4, 5, 6})}), {1, 2, 3, 4, 5, 6});
  check_values(concat(1, {input({float32}, {2, 1, 2}, {1, 3, 4, 7})}), {1, 3, 4, 7});
}

TEST_CASE("concat: two inputs on each axis") {
  for (const auto type : all_elements) {
    const expressions inputs{input({type}, {2, 3}, {1, 2, 3, 4, 5, 6}),
                             input({type}, {2, 3}, {7, 8, 9, 10, 11, 12})};
    for (const auto axis : {0, -2}) {
      check_values(concat(axis, inputs), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
    }
    for (const auto axis : {1, -1}) {
      check_values(concat(axis, inputs), {1, 2, 3, 7, 8, 9, 4, 5, 6, 10, 11, 12});
    }
  }
}

TEST_CASE("concat: the four inputs of TensorFlow Lite") {
  using ranges = std::vector<std::pair<float, float>>;
  expressions inputs;
  for (const double added : {0.0, 0.1, 0.2, 0.3}) {
    inputs.push_back(input({float32}, {2, 1, 2}, {1 + added, 3 + added, 4 + added, 7 + added}));
  }
  const auto concat_quantized = [&](const ranges& input_ranges, float min, float max) {
    expressions codes;
    for (const auto& [input_min, input_max] : input_ranges) {
      codes.push_back(quantize({uint8, quant_from_range(uint8, input_min, input_max)},
                               inputs.at(codes.size())));
    }
    return concat(2, quant_from_range(uint8, min, max), codes);
  };
  const doubles expected{1, 3, 1.1, 3.1, 1.2, 3.2, 1.3, 3.3, 4, 7, 4.1, 7.1, 4.2, 7.2, 4.3, 7.3};
  check_values(concat(2, inputs), expected);

  const ranges mixed{{-10.7F, 10.8F}, {0.0F, 12.8F}, {-11.0F, 11.8F}, {0.0F, 7.4F}};
  for (const auto& input_ranges : {ranges(4, {-12.7F, 12.8F}), mixed}) {
    const auto codes = concat_quantized(input_ranges, -12.7F, 12.8F);
    check_values(codes,
                 {137, 157, 138, 158, 139, 159, 140, 160, 167, 197, 168, 198, 169, 199, 170, 200});
    check_values(dequantize(codes), expected, 1e-5);
  }

  inputs[0] = input({float32}, {2, 1, 2}, {1, -3, -4, -7});
  inputs[2] = input({float32}, {2, 1, 2}, {1.2, -3.2, -4.2, 7.2});
  const auto clamped = concat_quantized(mixed, -1, 1);
  check_values(clamped, {255, 0, 255, 255, 255, 0, 255, 255, 0, 0, 255, 255, 0, 255, 255, 255});
  check_values(dequantize(clamped), {1, -1, 1, 1, 1, -1, 1, 1, -1, -1, 1, 1, -1, 1, 1, 1}, 4e-3);
}

TEST_CASE("concat and stack: run-time lists, negative axes and empty inputs") {
  for (const auto type : all_elements) {
    check_values(concat(0, {row({type}, {1}), row({type}, {2, 3}), row({type}, {4})}),
                 {1, 2, 3, 4});
    const expressions pair{row({type}, {1, 2}), row({type}, {3, 4})};
    check_values(concat(-1, pair), {1, 2, 3, 4});
    check_values(stack(-1, pair), {1, 3, 2, 4});
    CHECK(stack(-1, pair)->value.shape == extents{2, 2});
    check_values(concat(1, {zeros({type}, {2, 0}), input({type}, {2, 1}, {5, 6})}), {5, 6});
    check_values(stack(1, {zeros({type}, {0, 3}), zeros({type}, {0, 3})}), {});
    check_values(stack(0, {input({type}, {}, {8}), input({type}, {}, {9})}), {8, 9});
  }
}

TEST_CASE("concat: int8 inputs of different scales") {
  check_values(
      concat(0, quant{1, -1}, {row({int8, {0.5F, 0}}, {10, -20}), row({int8, {2, 2}}, {6, 100})}),
      {4, -11, 7, 127});
}

TEST_CASE("concat: many rows of up to 12 segments of about a vector") {
  random_generator random(7);
  for (std::int64_t count = 2; count <= 12; ++count) {
    for (const std::int64_t max_channels : {4, 8, 8, 20}) {
      const auto rows = random.int_between(70, 400);
      expressions inputs;
      while (std::ssize(inputs) < count) {
        inputs.push_back(
            random_input(random, {int32}, {rows, random.int_between(2, max_channels)}));
      }
      check(concat(1, inputs));
    }
  }
}

TEST_CASE("stack: up to 17 columns of bytes and words, at every remainder of a vector") {
  random_generator random(8);
  for (std::int64_t count = 5; count <= 17; ++count) {
    for (std::int64_t rows = 64; rows <= 128; rows += rows < 67 ? 1 : 7) {
      for (const auto type : {uint8, int16}) {
        expressions inputs;
        while (std::ssize(inputs) < count) inputs.push_back(random_input(random, {type}, {rows}));
        check(stack(1, inputs));
      }
    }
  }
}

TEST_CASE("concat: every channel count, with narrow and wide inputs") {
  random_generator random(2);
  for (const auto& shape : get_image_shapes()) {
    const auto make_inputs = [&](element type, bool as_codes) {
      expressions inputs;
      for (const auto channels :
           {shape[2], random.int_between(1, 4), random.choose<std::int64_t>({0, 0, 1, 16, 35})}) {
        const quant quantization = as_codes ? random_quant(random, type) : quant{};
        inputs.push_back(
            random_input(random, {type, quantization}, {shape[0], shape[1], channels}));
      }
      std::rotate(inputs.begin(), inputs.begin() + random.int_below(3), inputs.end());
      return inputs;
    };
    for (const auto type : {uint8, float32, random.choose({int16, int64})}) {
      check(concat(-1, make_inputs(type, false)));
    }
    const auto type = random.choose({uint8, int8, int16});
    const auto output = random_quant(random, type);
    check(concat(-1, output, make_inputs(type, true)));
  }
}

TEST_CASE("stack: 1 to 67 inputs on each axis") {
  random_generator random(3);
  for (const auto& shape : get_image_shapes()) {
    const auto code_type = random.choose({uint8, int8});
    for (const encoding format :
         {encoding{uint8}, {float32}, {random.choose({int16, int64})}, {code_type, {0.5F, 1}}}) {
      expressions inputs;
      while (std::ssize(inputs) < shape[2]) {
        const quant quantization =
            format.is_quantized() ? random_quant(random, code_type) : quant{};
        inputs.push_back(random_input(random, {format.type, quantization}, {shape[0], shape[1]}));
      }
      const auto axis = random.choose({-1, -1, -1, 1, 0});
      check(format.is_quantized() ? stack(axis, format.quantization, inputs) : stack(axis, inputs));
    }
  }
}

TEST_CASE("concat and stack: bad axes and shapes are rejected") {
  const expressions pair{zeros({float32}, {2}), zeros({float32}, {2})};
  CHECK_REJECTED(concat(1, pair), "concat", "axis", "1");
  CHECK_REJECTED(concat(-2, pair), "concat", "axis", "-2");
  CHECK_REJECTED(stack(2, pair), "stack", "axis", "2");
  CHECK_REJECTED(stack(-3, pair), "stack", "axis", "-3");
  CHECK_REJECTED(concat(0, {zeros({float32}, {}), zeros({float32}, {})}), "concat", "axis");
  CHECK_REJECTED(stack(0, {zeros({float32}, {2}), zeros({float32}, {3})}), "stack", "input 1", "2",
                 "3");
  const auto valid = zeros({float32}, {4, 13});
  CHECK_REJECTED(concat(0, {valid, valid, zeros({float32}, {4, 17})}), "concat", "input 2", "13",
                 "17");
  CHECK_REJECTED(concat(0, {valid, zeros({float32}, {0, 17})}), "concat", "input 1", "13", "17");
  CHECK_REJECTED(concat(0, {valid, zeros({float32}, {4, 13, 1})}), "concat", "input 1");
  CHECK_REJECTED(stack(0, {zeros({float32}, extents(8, 1))}), "stack", "8");
}

TEST_CASE("concat and stack: differing quants need an output quant") {
  const auto first = zeros({uint8, {0.1F, 0}}, {2});
  CHECK_REJECTED(concat(0, {first, zeros({uint8, {1, 0}}, {2})}), "concat", "input 1", "0.1");
  CHECK_REJECTED(stack(0, {first, first, zeros({uint8, {0.1F, 77}}, {2})}), "stack", "input 2",
                 "77");
  CHECK_REJECTED(concat(0, quant{-1, 0}, {first, first}), "concat", "scale");
  CHECK_REJECTED(stack(0, quant{1, -1}, {first, first}), "stack", "zero point");
}

}  // namespace
}  // namespace harness
