// float16, bfloat16 and bool in casts, and uint16 as codes.
#include <bit>
#include <cmath>
#include <limits>

#include "harness/direct.hpp"
#include "harness/random_generator.hpp"
#include "runtime/reference.hpp"

namespace harness {
namespace {

using reference::storage_type;

template <class Half>
constexpr auto storage_type_of =
    to::is_float16<Half> ? storage_type::float16 : storage_type::bfloat16;

bool is_same_float(float a, float b) {
  return std::isnan(a) ? std::isnan(b)
                       : std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

// Evaluates in two steps, so that the 16-bit values pass through memory.
template <class Half, class T>
void check_narrowing(const std::vector<T>& values) {
  const floats actual = to_vector(to::cast<float>(to_vector(to::cast<Half>(values))));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float expected =
        reference::round_to(storage_type_of<Half>, static_cast<long double>(values[i]));
    if (!is_same_float(actual[i], expected)) {
      FAIL(values[i] << " gives " << actual[i] << ", expected " << expected);
    }
  }
  CHECK(actual.size() == values.size());
}

template <class Half>
float decode(std::uint32_t bits) {
  if (to::is_bfloat16<Half>) {
    return std::bit_cast<float>(bits << 16U);
  }
  const auto exponent = static_cast<int>((bits >> 10U) & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  const float special = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
  const float magnitude = exponent == 31 ? special
                                         : std::ldexp(fraction + (exponent > 0 ? 1024.0F : 0.0F),
                                                      std::max(exponent, 1) - 25);
  return bits >= 0x8000 ? -magnitude : magnitude;
}

template <class Half>
void check_half_type() {
  std::vector<Half> all(65536);
  std::memcpy(all.data(), make_iota<std::uint16_t>(all.size(), 0).data(), 2 * all.size());
  const floats widened = to_vector(to::cast<float>(all));
  floats near_ties{std::numeric_limits<float>::max(), 65519.99F, 65520, 1e-45F};
  std::vector<double> wide_near_ties{1e300, -1e300, 1e-300, -1e-300};
  std::size_t mismatch_count = 0;
  for (std::uint32_t bits = 0; bits < all.size(); ++bits) {
    mismatch_count += is_same_float(widened[bits], decode<Half>(bits)) ? 0U : 1U;
    if (bits % 7 != 0 && bits % 1024 > 1 && bits % 1024 < 1022) {
      continue;
    }
    const float tie = (decode<Half>(bits) / 2) + (decode<Half>(bits + 1) / 2);
    near_ties.insert(near_ties.end(),
                     {widened[bits], tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)});
    // Through a float that is rounded to nearest, these would become ties.
    wide_near_ties.insert(wide_near_ties.end(),
                          {double{tie}, double{tie} * (1 + 0x1p-40), double{tie} * (1 - 0x1p-40)});
  }
  CHECK(mismatch_count == 0);
  check_narrowing<Half>(near_ties);
  check_narrowing<Half>(wide_near_ties);

  std::vector<std::int64_t> integers{std::numeric_limits<std::int64_t>::min(),
                                     std::numeric_limits<std::int64_t>::max()};
  for (int shift = 0; shift < 55; ++shift) {
    for (const std::int64_t tie : {257, 259, -257, -259}) {
      integers.insert(integers.end(), {(tie << shift) - 1, tie << shift, (tie << shift) + 1});
    }
  }
  check_narrowing<Half>(integers);
  check_narrowing<Half>(to_vector(to::cast<std::int32_t>(integers)));
  check_narrowing<Half>(make_iota<std::uint16_t>(5000, 60536));

  const auto halves = to::cast<Half>(floats{-300, -2.5F, 0.5F, 200, std::nanf("")});
  CHECK(to_vector(to::cast<std::int8_t>(halves)) == std::vector<std::int8_t>{-128, -2, 0, 127, 0});
  CHECK(to_vector(to::cast<std::int64_t>(halves)) ==
        std::vector<std::int64_t>{-300, -2, 0, 200, 0});
}

TEST_CASE("cast: every float16, and the values around its ties") { check_half_type<_Float16>(); }
TEST_CASE("cast: every bfloat16, and the values around its ties") { check_half_type<__bf16>(); }

TEST_CASE("cast: between float16 and bfloat16") {
  const auto x = to::cast<_Float16>(floats{257, 259, 65504});
  CHECK(to_vector(to::cast<float>(to::cast<__bf16>(x))) == floats{256, 260, 65536});
}

TEST_CASE("cast: to bool is a comparison with zero") {
  const auto through_bool = [](const auto& x) {
    return to_vector(to::cast<std::uint8_t>(to::cast<bool>(x)));
  };
  CHECK(through_bool(floats{0, 0.25F, -3, std::nanf(""), -0.0F, 1e-45F}) ==
        bytes{0, 1, 1, 1, 0, 1});
  CHECK(through_bool(std::vector{-0.0, 1e-300}) == bytes{0, 1});
  CHECK(through_bool(std::vector<std::int32_t>{0, 256, 65536, -2147483647 - 1}) ==
        bytes{0, 1, 1, 1});
  CHECK(through_bool(std::vector<std::uint64_t>{0, 1ULL << 63U}) == bytes{0, 1});
  CHECK(through_bool(bytes{0, 128, 255}) == bytes{0, 1, 1});
  CHECK(through_bool(to::cast<_Float16>(floats{-0.0F, 1e-7F})) == bytes{0, 1});

  std::array<bool, 3> flags{};
  const to::view<bool> view(flags.data(), {3});
  to::assign(view, to::cast<bool>(floats{7, 0, -1}));
  CHECK(flags == std::array{true, false, true});
  CHECK(to_vector(to::cast<float>(to::cast<_Float16>(view))) == floats{1, 0, 1});
}

TEST_CASE("uint16 codes: quantize, dequantize and concat") {
  using words = std::vector<std::uint16_t>;
  const auto codes = to::quantize<std::uint16_t>(floats{-100, 1.25F, 20000, 40000}, {0.5F, 100},
                                                 to::rounding::nearest_even);
  CHECK(to_vector(codes) == words{0, 102, 40100, 65535});
  CHECK(to_vector(to::dequantize(codes)) == floats{-50, 1, 20000, 32717.5F});
  CHECK(to_vector(to::concat(0, to::quant{2, 0}, codes, to::quantized(words{65535}, {1, 0}))) ==
        words{0, 1, 10000, 16359, 32768});
}

TEST_CASE("uint16 codes: requantize agrees with the reference on every code") {
  using reference::element;
  random_generator random(1);
  const auto codes = make_iota<std::uint16_t>(65536, 0);
  for (const int mode : {0, 1, 2}) {
    const auto scale = static_cast<float>(random.real_between(0.5, 2));
    const auto zero_point = static_cast<std::int32_t>(random.int_below(65536));
    const auto actual =
        to_vector(to::requantize<std::uint16_t>(to::quantized(codes, {scale, zero_point}),
                                                {1.25F, 40000}, static_cast<to::rounding>(mode)));
    const auto expected = reference::requantize(
        {element::uint16, {1.25F, 40000}},
        {{element::uint16, {scale, zero_point}}, {65536}, {codes.begin(), codes.end()}},
        static_cast<reference::rounding>(mode));
    CHECK(std::ranges::equal(actual, expected.elements));
  }
}

}  // namespace
}  // namespace harness
