#include "harness/checks.hpp"
#include "runtime/ops.hpp"

namespace harness {
namespace {

void check_all_pairs(const encoding& left, char operation, const encoding& right, quant output,
                     rounding mode) {
  // Building the expression compares it with the reference.
  CHECK_NOTHROW(combine_quantized(input(reference::reshape(all_codes(left)->value, {256, 1})),
                                  operation, all_codes(right), output, mode));
}

TEST_CASE("add and multiply: all 65,536 pairs of codes, for ratios of every size") {
  random_generator random(1);
  for (std::int64_t i = 0; i < scale_case_count(150); ++i) {
    const auto type = random.choose({uint8, int8});
    const bool is_dyadic = random.one_in(4);
    const auto draw_quant = [&](int min_exponent, int max_exponent) {
      const auto factor =
          static_cast<float>(is_dyadic ? random.choose({1.0, 1.5}) : random.real_between(1, 2));
      const float scale =
          std::ldexp(factor, static_cast<int>(random.int_between(min_exponent, max_exponent)));
      return quant{scale, random_quant(random, type).zero_point};
    };
    const encoding left{type, draw_quant(-2, 0)};
    const encoding right{type, random.one_in(4) ? left.quantization : draw_quant(-5, 0)};
    const auto mode = all_roundings.at(reference::as_index(i % 3));
    check_all_pairs(left, '+', right, i % 2 == 0 ? draw_quant(-1, 1) : draw_quant(-12, 3), mode);
    check_all_pairs(left, '*', right, draw_quant(-5, 14), mode);
  }
}

TEST_CASE("multiply: the largest products, with a ratio just below a power of two") {
  for (int exponent = -18; exponent < -5; ++exponent) {
    check_all_pairs({uint8, {1.999F, 0}}, '*', {uint8, {std::ldexp(1.0F, exponent), 0}}, {1, 0},
                    rounding::nearest);
  }
}

TEST_CASE("add: large terms that cancel") {
  const auto left = row({int8, {1e30F, 0}}, {100, 5, -5});
  const auto right = row({int8, {1e30F, 0}}, {-100, -4, 4});
  check_values(combine_quantized(left, '+', right, {1e-30F, 7}), {7, 127, -128});
}

TEST_CASE("add and multiply: true ties follow the rounding") {
  const auto x = row({int8, {0.05F, 0}}, {1, 3, 5, -1, -3, -5});
  const auto zero = row({int8, {0.05F, 9}}, {9});
  check_values(combine_quantized(x, '+', zero, {0.1F, 1}), {2, 3, 4, 0, -1, -2});
  check_values(combine_quantized(x, '+', zero, {0.1F, 1}, rounding::nearest_even),
               {1, 3, 3, 1, -1, -1});
  const auto two = row({int8, {0.25F, 0}}, {2});
  check_values(combine_quantized(x, '*', two, {0.05F, 1}), {2, 3, 4, 0, -1, -2});
  check_values(combine_quantized(x, '*', two, {0.05F, 1}, rounding::nearest_even),
               {1, 3, 3, 1, -1, -1});
}

TEST_CASE("add, multiply and map_quantized: every channel count, with broadcasting") {
  random_generator random(2);
  for (const auto& shape : get_image_shapes()) {
    const auto type = random.choose({uint8, int8});
    const auto mode = random_rounding(random);
    const auto x = random_input(random, {type, {0.04F, 100}}, shape);
    const auto y =
        random_input(random, {type, {0.03F, 7}}, random.one_in(2) ? shape : extents{shape[2]});
    check(combine_quantized(x, '+', y, {0.06F, 50}, mode));
    check(combine_quantized(y, '*', x, {0.2F, 50}, mode));
    check(map_hard_swish(x, {0.03F, 20}, mode));
  }
}

TEST_CASE("add and multiply: bad shapes and output quants are rejected") {
  const auto x = zeros({uint8, {1, 0}}, {13});
  CHECK_REJECTED(combine_quantized(x, '+', zeros({uint8, {1, 0}}, {17}), {1, 0}), "add", "13",
                 "17");
  CHECK_REJECTED(combine_quantized(x, '*', x, {0, 0}), "multiply", "scale");
  CHECK_REJECTED(map_hard_swish(x, {1, 256}, rounding::nearest), "map_quantized", "256");
}

}  // namespace
}  // namespace harness
