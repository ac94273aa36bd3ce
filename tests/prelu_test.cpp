#include "harness/checks.hpp"

namespace harness {
namespace {

// Every shape of the same rank that has 1 on some of the axes.
std::vector<extents> broadcast_patterns(const extents& shape) {
  std::vector<extents> patterns;
  for (unsigned shared = 0; shared < 1U << shape.size(); ++shared) {
    auto& pattern = patterns.emplace_back(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      pattern[axis] = ((shared >> axis) & 1U) != 0 ? 1 : shape[axis];
    }
  }
  return patterns;
}

expression random_quantized_prelu(random_generator& random, element type, const extents& shape,
                                  const extents& alpha_shape) {
  const auto x =
      random_input(random, {type, {0.08F, random_quant(random, type).zero_point}}, shape);
  const auto alpha =
      random_input(random, {type, {0.01F, random_quant(random, type).zero_point}}, alpha_shape);
  const quant output{static_cast<float>(random.real_between(0.05, 0.2)), type == uint8 ? 128 : 0};
  return prelu(x, alpha, output, random_rounding(random));
}

TEST_CASE("prelu: the cases of TensorFlow Lite") {
  random_generator random(1);
  const std::vector<std::pair<extents, extents>> cases{{{1, 10, 10, 3}, {1, 1, 3}},
                                                       {{1, 10, 10, 3}, {1, 10, 3}},
                                                       {{3, 3, 3, 3}, {1, 1, 3}},
                                                       {{3, 3, 3, 3}, {1, 3, 3}},
                                                       {{20, 20}, {1}},
                                                       {{20, 20, 20}, {1, 20}}};
  for (const auto& [shape, alpha_shape] : cases) {
    const auto x = uniform_input(random, {float32}, shape, -10, 10);
    const auto alpha = uniform_input(random, {float32}, alpha_shape, -5, 5);
    check(prelu(x, alpha));
    for (const auto type : {uint8, int8}) {
      check(prelu(quantize({type, quant_from_range(type, -10, 10)}, x),
                  quantize({type, quant_from_range(type, -5, 5)}, alpha),
                  quant_from_range(type, -50, 50)));
    }
  }
}

TEST_CASE("prelu: infinities, NaN and -0") {
  check_values(prelu(row({float32}, {infinity, -infinity, -8}), 0.125), {infinity, -infinity, -1});
  check_values(prelu(row({float32}, {not_a_number, -0.0, infinity, 0}), -2),
               {not_a_number, -0.0, infinity, 0});
  check_values(prelu(row({float32}, {3, -0.0, -3}), not_a_number), {3, -0.0, not_a_number});
  check_values(prelu(row({float32}, {infinity, 1}), 0), {infinity, 1});
}

TEST_CASE("prelu: alpha is aligned with the last axes") {
  check_values(prelu(input({float32}, {1, 2, 1, 2}, {-4, -4, -4, -4}), row({float32}, {0.5, 2})),
               {-2, -8, -2, -8});
}

TEST_CASE("prelu: integer products wrap") {
  check_values(prelu(row({int8}, {-128, -100, 100}), 3), {-128, -44, 100});
  check_values(prelu(row({int32}, {-2147483648.0, -5, 7}), -1), {-2147483648.0, 5, 7});
}

TEST_CASE("prelu: positive codes are rescaled too") {
  check_values(prelu(row({int8, {0.5F, 0}}, {40, -40}), row({int8, {0.25F, 0}}, {1}), {1, 0}),
               {20, -5});
}

TEST_CASE("prelu: true ties follow the rounding, also where the multiplier is inexact") {
  // 1/6 has no exact Q31 form, and every product here is an odd multiple of 3.
  const auto x = row({int8, {1, 0}}, {-1, -3, -5, -7, 3, 9, 15});
  const auto alpha = row({int8, {1, 0}}, {3});
  check_values(prelu(x, alpha, {6, 0}), {-1, -2, -3, -4, 1, 2, 3});
  check_values(prelu(x, alpha, {6, 0}, rounding::nearest_even), {0, -2, -2, -4, 0, 2, 2});
}

TEST_CASE("prelu: all 65,536 pairs of codes") {
  random_generator random(2);
  for (std::int64_t i = 0; i < scale_case_count(90); ++i) {
    const auto type = random.choose({uint8, int8});
    const auto x =
        reference::broadcast_to(all_codes({type, random_quant(random, type)})->value, {256, 256});
    const auto alpha = all_codes({type, random_quant(random, type)})->value;
    auto output = random_quant(random, type);
    if (const float product = x.format.quantization.scale * alpha.format.quantization.scale;
        i % 2 == 0 && product > 1e-9F && product < 1e9F) {
      output.scale =
          product * static_cast<float>(random.int_between(1, 200));  // few results saturate
    }
    const auto mode = all_roundings.at(reference::as_index(i % 3));
    check(random.one_in(2)
              ? prelu(input(x), input(reference::reshape(alpha, {256, 1})), output, mode)
              : prelu(input(reference::transpose(x, {1, 0})), input(alpha), output, mode));
  }
}

TEST_CASE("prelu: every code under a few slopes, in tensors large enough to fold the slopes") {
  random_generator random(5);
  for (std::int64_t i = 0; i < scale_case_count(40); ++i) {
    const auto type = random.choose({uint8, int8});
    const auto draw_quant = [&](double max_scale) {
      const auto scale = static_cast<float>(
          random.one_in(4) ? max_scale / 4 : random.real_between(max_scale / 8, max_scale));
      return quant{scale, random_quant(random, type).zero_point};
    };
    const auto codes = reference::reshape(all_codes({type, draw_quant(1)})->value, {256, 1});
    const auto x = input(reference::broadcast_to(codes, {2, 4, 256, 3}));
    const encoding alpha_format{type, draw_quant(1.0 / 64)};
    const auto alpha =
        random_input(random, alpha_format, random.choose<extents>({{3}, {2, 1, 1, 1}, {}}));
    const quant output = draw_quant(i % 4 == 0 ? 0.125 : 1);
    check(prelu(x, alpha, output, random_rounding(random)));
  }
}

TEST_CASE("prelu: every broadcast pattern") {
  random_generator random(3);
  for (const auto& shape :
       {extents{2, 5, 19, 3}, extents{2, 3, 4, 70}, extents{3, 2, 130, 1}, extents{2, 37, 90, 3}}) {
    for (const auto& alpha_shape : broadcast_patterns(shape)) {
      for (const auto type : {float32, int32, int64, int8, int16}) {
        const auto x = random_input(random, {type}, shape);
        check(prelu(x, random_input(random, {type}, alpha_shape)));
      }
      for (const auto type : {uint8, int8}) {
        check(random_quantized_prelu(random, type, shape, alpha_shape));
      }
    }
  }
}

TEST_CASE("prelu: a slope per channel, for every channel count") {
  random_generator random(4);
  for (const auto& shape : get_image_shapes()) {
    for (const auto type : {float32, random.choose({int32, int64, int8, int16})}) {
      const auto x = random_input(random, {type}, shape);
      check(prelu(x, random_input(random, {type}, {shape[2]})));
    }
    check(random_quantized_prelu(random, random.choose({uint8, int8}), shape, {shape[2]}));
  }
}

TEST_CASE("prelu: an alpha that does not fit, or would enlarge x, is rejected") {
  CHECK_REJECTED(prelu(zeros({float32}, {2, 13}), zeros({float32}, {17})), "prelu", "13", "17");
  CHECK_REJECTED(prelu(zeros({float32}, {13, 1}), zeros({float32}, {17})), "prelu", "13", "17");
  CHECK_REJECTED(prelu(zeros({float32}, {3}), zeros({float32}, {1, 3})), "prelu");
  const auto codes = zeros({uint8, {1, 0}}, {13});
  CHECK_REJECTED(prelu(codes, zeros({uint8, {1, 0}}, {17}), {1, 0}), "prelu", "13", "17");
  CHECK_REJECTED(prelu(codes, codes, {0, 0}), "prelu", "scale");
  CHECK_REJECTED(prelu(codes, codes, {1, 256}), "prelu", "256");
}

}  // namespace
}  // namespace harness
