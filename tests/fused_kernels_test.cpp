// Elementwise chains on 8-bit inputs, at sizes where evaluation selects a fused kernel.
#include <algorithm>
#include <iterator>

#include "harness/checks.hpp"

namespace harness {
namespace {

// Every code in every channel, 65 times over.
expression make_all_codes(const encoding& format, std::int64_t channels) {
  return broadcast_to(reshape(all_codes(format), {256, 1}), {65, 256, channels});
}

expression normalize(const expression& codes, const expression& mean, const expression& gain) {
  return arithmetic(arithmetic(cast(float32, codes), '-', mean), '*', gain);
}

TEST_CASE("fused kernels: bytes that are cast and scaled give the plain product or quotient") {
  random_generator random(6);
  for (const auto type : {uint8, int8}) {
    const auto values = cast(float32, broadcast_to(all_codes({type}), {17, 256}));
    doubles scalars{255, -127.5, 1 / 255.0, 3, 0, 1e-42, 3e38, infinity, not_a_number};
    std::generate_n(std::back_inserter(scalars), 20,
                    [&] { return random.real_between(-300, 300); });
    for (const double scalar : scalars) {
      check(arithmetic(values, '/', scalar));
      check(arithmetic(arithmetic(arithmetic(values, '/', scalar), '-', 0.5), '*', 2));
      check(arithmetic(arithmetic(arithmetic(values, '/', scalar), '-', 0.485), '/', 0.229));
      check(arithmetic(arithmetic(values, '-', scalar), '/', scalar));
      check(arithmetic(scalar, '*', values));
    }
    check(arithmetic(255, '/', values));
    check(arithmetic(values, '/', uniform_input(random, {float32}, {17, 1}, 1, 9)));
  }
}

TEST_CASE("fused kernels: normalizing and quantizing, with positive, negative and large gains") {
  random_generator random(1);
  for (std::int64_t i = 0; i < scale_case_count(24); ++i) {
    const auto channels = random.choose<std::int64_t>({1, 2, 3, 3, 4});
    const auto codes = make_all_codes({random.choose({uint8, int8})}, channels);
    const auto mean = uniform_input(random, {float32}, {channels}, -50, 200);
    const double max_gain = random.choose({0.001, 0.02, 0.05, 2.0});
    const auto values =
        normalize(codes, mean, uniform_input(random, {float32}, {channels}, -max_gain, max_gain));
    const encoding output{random.choose({uint8, int8}), {0.0187F, 14}};
    check(quantize(output, random.one_in(3) ? transpose(values, {2, 0, 1}) : values,
                   random_rounding(random)));
  }
}

TEST_CASE("fused kernels: channels that are constant, saturated, not finite or full of ties") {
  const auto codes = make_all_codes({uint8}, 2);
  for (const double gain : {0.0, 0.5, 63.9, 1e30, -infinity, not_a_number}) {
    const auto values = normalize(codes, row({float32}, {100, 7}), row({float32}, {1, gain}));
    check(quantize({int8, {1, -3}}, values));
    check(quantize({uint8, {1, 3}}, values, rounding::nearest_even));
  }
}

TEST_CASE("fused kernels: other 8-bit to 8-bit chains, affine and nonlinear") {
  random_generator random(2);
  const auto real = dequantize(make_all_codes({int8, {0.07F, -20}}, 1));
  const encoding output{uint8, {0.05F, 90}};
  const auto clamped = quantize(output, clamp(real, 0, 6));
  check(clamped);
  check(requantize({int8, {0.08F, 5}}, clamped));
  check(quantize(output, prelu(real, 0.2)));
  check(quantize(output, arithmetic(real, '*', real)));
  check(cast(int8, cast(int32, arithmetic(real, '*', 19))));
  check(quantize(output, arithmetic(real, '+', uniform_input(random, {float32}, {256, 1}, 0, 1))));
  check(quantize(output, arithmetic(real, '+', arithmetic(row({float32}, {0.3}), '*', 2))));
}

TEST_CASE("fused kernels: operands that vary along two axes") {
  const auto codes = broadcast_to(make_all_codes({uint8}, 2), {2, 65, 256, 2});
  const auto mean = input({float32}, {2, 1, 1, 1}, {100, 120});
  check(cast(uint8, normalize(codes, mean, row({float32}, {0.7, 0.9}))));
}

}  // namespace
}  // namespace harness
