// What `map` and `map_simd` guarantee to a user's function, and what fuses.
#include <memory>
#include <numeric>

#include "harness/direct.hpp"

namespace harness {
namespace {

using ints = std::vector<std::int32_t>;

// Counts the values outside [1000, 1000000], which no operand in this file has.
struct value_checker {
  int* invalid_count;

  std::int32_t operator()(std::int32_t a, std::int32_t b) const {
    *invalid_count += std::min(a, b) < 1000 || std::max(a, b) > 1000000 ? 1 : 0;
    return b - a;
  }

  template <class Arch>
  auto operator()(xsimd::batch<std::int32_t, Arch> a, xsimd::batch<std::int32_t, Arch> b) const {
    *invalid_count += xsimd::any(xsimd::min(a, b) < 1000 || xsimd::max(a, b) > 1000000) ? 1 : 0;
    return b - a;
  }
};

// Calls `check(map)` for both operators, and checks that the function saw only valid values.
void check_both_maps(auto check) {
  int invalid_count = 0;
  const value_checker function{&invalid_count};
  check([&](const auto& a, const auto& b) { return to::map(function, a, b); });
  check([&](const auto& a, const auto& b) { return to::map_simd(function, a, b); });
  CHECK(invalid_count == 0);
}

TEST_CASE("map: no padding lanes, and no results fed back in place") {
  check_both_maps([](auto map) {
    for (std::int64_t length = 1; length < 140; ++length) {
      const auto count = static_cast<std::size_t>(length);
      ints a = make_iota<std::int32_t>(2 * count, 1000);
      ints b = make_iota<std::int32_t>(count, 1007);
      const auto rows = make_view(a, {2, length});
      to::assign(rows, map(rows, b));
      ints expected(count, 7);
      expected.resize(2 * count, 7 - static_cast<std::int32_t>(length));
      CHECK(a == expected);
      to::assign(make_view(b, {length}), map(make_iota<std::int32_t>(count, 1000), b));
      CHECK(b == ints(count, 7));
    }
  });
}

TEST_CASE("map: no elements that a slice skips, and no unused padding value") {
  check_both_maps([](auto map) {
    ints values(600, 0);
    for (std::size_t i = 0; i < values.size(); i += 2) {
      values[i] = 1000;
    }
    const ints limit{1005};
    CHECK(to_vector(map(to::slice(values, 0, 0, 600, 2), limit)) == ints(300, 5));
    CHECK(to_vector(map(to::slice(make_view(values, {600}) + 0, 0, 0, 600, 2), limit)) ==
          ints(300, 5));
    CHECK(to_vector(map(to::pad(ints(300, 1000), {0}, {0}, 0), limit)) == ints(300, 5));
    CHECK(to_vector(map(to::slice(to::pad(ints(300, 1000), {4}, {0}, 0), 0, 4, 304), limit)) ==
          ints(300, 5));
  });
}

TEST_CASE("map: a chain from bytes to bytes is not tabulated") {
  const bytes pixels(100000, 50);
  int invalid_count = 0;
  const auto divide = [&](float x) {
    invalid_count += x == 50 ? 0 : 1;
    return 1000 / x;
  };
  CHECK(to_vector(to::cast<std::uint8_t>(to::map(divide, to::cast<float>(pixels)))) ==
        bytes(100000, 20));
  CHECK(invalid_count == 0);
}

TEST_CASE("map: operands of different types broadcast, and the function gives the result type") {
  floats column{1, 2};
  const std::array<bool, 3> mask{true, false, true};
  const auto select = [](bool keep, float x, double fallback) {
    return keep ? double{x} : fallback;
  };
  const auto result = to::map(select, to::view<const bool>(mask.data(), {3}),
                              make_view(column, {2, 1}), std::vector{-1.0});
  CHECK(result.shape() == to::dims{2, 3});
  CHECK(to_vector(result) == std::vector<double>{1, -1, 1, 2, -1, 2});
  CHECK_ERROR(to::map(std::plus{}, floats(13), floats(17)), "map", "13", "17");
  CHECK_ERROR(to::map_simd(std::plus{}, floats(13), floats(17)), "map_simd", "13", "17");
}

TEST_CASE("map: the expression owns its function") {
  const auto make = [] {
    return to::map(
        [table = std::make_shared<ints>(ints{5, 6, 7})](std::uint8_t i) { return table->at(i); },
        bytes{2, 0});
  };
  CHECK(to_vector(make()) == ints{7, 5});
}

TEST_CASE("map_simd: the function may name xsimd's default batch") {
  const auto root = [](xsimd::batch<float> x) { return xsimd::sqrt(x); };
  CHECK(to_vector(to::map_simd(root, floats{4, 9, 16})) == floats{2, 3, 4});
}

TEST_CASE("fuse_bias: a plan adds the bias and requantizes in one kernel") {
  ints sums{900, -300, 9000, 700};
  std::vector<std::int8_t> codes(4);
  const auto build = [](auto x) {
    const to::axis_quant per_channel({0.001, 0.004}, {0, 0}, 1);
    return to::requantize<std::int8_t>(x + ints{100, 50}, per_channel, {0.1F, 0});
  };
  auto plan = to::make_plan(build, make_view(codes, {2, 2}), make_view(sums, {2, 2}));
  plan.run(make_view(codes, {2, 2}), make_view(sums, {2, 2}));
  CHECK(codes == std::vector<std::int8_t>{10, -10, 91, 30});
  CHECK(plan.describe().contains("fuse_bias"));
}

TEST_CASE("fold_slopes: a plan folds the constant slopes of a quantized prelu") {
  std::vector<std::int8_t> x{-100, -100, 30, -7};
  std::vector<std::int8_t> codes(4);
  const std::vector<std::int8_t> slopes{25, -50};
  const auto build = [&](auto input) {
    return to::prelu(to::quantized(input, {0.1F, 0}), to::quantized(slopes, {0.01F, 0}),
                     {0.07F, 0});
  };
  auto plan = to::make_plan(build, make_view(codes, {2, 2}), make_view(x, {2, 2}));
  plan.run(make_view(codes, {2, 2}), make_view(x, {2, 2}));
  CHECK(codes == std::vector<std::int8_t>{-36, 71, 43, 5});
  CHECK(plan.describe().contains("fold_slopes"));
}

TEST_CASE("fold_slopes: all 256 slopes have exact multipliers at ordinary scales") {
  std::vector<std::uint8_t> slopes(256);
  std::ranges::iota(slopes, std::uint8_t{0});
  std::vector<std::uint8_t> x(slopes.size() * 256);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = static_cast<std::uint8_t>(i / 256);
  }
  std::vector<std::uint8_t> codes(x.size());
  for (int k = 0; k < 20; ++k) {
    CAPTURE(k);
    const auto step = static_cast<float>(k);
    const to::quant input_quant{0.0311F + (0.00337F * step), 13 * k};
    const to::quant output_quant{0.0973F - (0.00319F * step), 250 - (12 * k)};
    const auto build = [&](auto input) {
      return to::prelu(to::quantized(input, input_quant), to::quantized(slopes, {0.0079F, 11 * k}),
                       output_quant);
    };
    auto plan = to::make_plan(build, make_view(codes, {256, 256}), make_view(x, {256, 256}));
    plan.run(make_view(codes, {256, 256}), make_view(x, {256, 256}));
    CHECK(plan.describe().contains("fold_slopes"));
    // `assign` does not fold so many slopes for so few elements.
    std::vector<std::uint8_t> expected(x.size());
    to::assign(make_view(expected, {256, 256}), build(make_view(x, {256, 256})));
    CHECK(codes == expected);
  }
}

}  // namespace
}  // namespace harness
