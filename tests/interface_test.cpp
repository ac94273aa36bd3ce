// The public types, the kinds of operand, and ownership.
#include <array>
#include <cmath>
#include <limits>
#include <list>
#include <optional>
#include <span>
#include <sstream>

#include "harness/direct.hpp"

namespace harness {
namespace {

static_assert(std::is_base_of_v<std::invalid_argument, to::error>);
static_assert(std::ranges::sized_range<to::dims>);
static_assert(!to::instruction_set.empty());

TEST_CASE("dims: from braces of any integer types, or from a range") {
  const to::dims mixed{std::size_t{4}, -2, std::int64_t{1} << 40, std::uint8_t{7}};
  CHECK(mixed.size() == 4);
  CHECK(mixed[1] == -2);
  CHECK(mixed[2] == std::int64_t{1} << 40);
  CHECK(to::dims(std::vector<std::size_t>{2, 3}) == to::dims{2, 3});
  CHECK(to::dims(std::list<int>{5}) == to::dims{5});
  CHECK(to::dims{2, 3} != to::dims{2, 3, 0});
  CHECK(to::dims{}.empty());
  CHECK(to::dims(std::array<int, 8>{}).size() == 8);
  CHECK_ERROR(to::dims(std::vector<int>(9, 1)), "8");
  CHECK_ERROR(to::dims(std::vector<std::uint64_t>{~std::uint64_t{0}}), "18446744073709551615");
}

TEST_CASE("view: row-major unless strides are given") {
  auto values = make_iota<float>(6);
  const to::view<const float> dense(values.data(), {2, 3});
  CHECK(dense.data() == values.data());
  CHECK(dense.shape() == to::dims{2, 3});
  CHECK(dense.strides() == to::dims{3, 1});
  CHECK(to_vector(to::view<float>(&values[4], {2, 2}, {-3, 0})) == floats{5, 5, 2, 2});
  CHECK(to_vector(to::view<float>(&values[2], {})) == floats{3});
  CHECK(to_vector(to::prelu(to::view<float>(nullptr, {4, 0}), 0.5F)).empty());
  CHECK_ERROR(to::view<float>(nullptr, {2}), "view", "null");
  CHECK_ERROR(to::view<float>(values.data(), {2, -3}), "view", "-3");
  CHECK_ERROR(to::view<float>(values.data(), {2, 3}, {1}), "view", "stride");
}

TEST_CASE("assign: writes only the elements of a strided destination") {
  floats six(6);
  to::assign(to::view<float>(six.data(), {2}, {3}), floats{7, 8});
  CHECK(six == floats{7, 0, 0, 8, 0, 0});
}

TEST_CASE("assign: a bad destination is rejected and left untouched") {
  floats buffer(40, 9);
  auto values = make_iota<float>(26);
  const auto e = to::prelu(make_view(values, {2, 13}), 0.5F);
  CHECK_ERROR(to::assign(make_view(buffer, {2, 17}), e), "assign", "13", "17");
  CHECK_ERROR(to::assign(make_view(buffer, {26}), e), "assign", "13", "26");
  CHECK_ERROR(to::assign(make_view(buffer, {1, 2, 13}), e), "assign");
  CHECK_ERROR(to::assign(make_view(buffer, {2, 13}), e, to::tuning{.tile_bytes = 0}), "tile_bytes");
  for (const auto& strides :
       {to::dims{0, 1}, to::dims{13, 0}, to::dims{12, 1}, to::dims{1, 1}, to::dims{-12, 1}}) {
    CHECK_ERROR(to::assign(to::view<float>(&buffer[12], {2, 13}, strides), e), "assign", "stride");
  }
  CHECK(buffer == floats(40, 9));
}

TEST_CASE("concat and stack: a pack may mix every kind of operand") {
  floats owned{1, 2};
  const std::array fixed{3.0F, 4.0F};
  const to::view<const float> backwards(&fixed[1], {2}, {-1});
  CHECK(to_vector(to::concat(0, owned, fixed, std::span(owned), backwards, backwards * 2,
                             floats{9})) == floats{1, 2, 3, 4, 1, 2, 4, 3, 8, 6, 9});
  CHECK(to_vector(to::stack(-1, owned, backwards, to::ones<float>({2}))) ==
        floats{1, 4, 1, 2, 3, 1});
  CHECK(to_vector(to::concat(0, backwards)) == floats{4, 3});

  const bytes codes{10, 20};
  const auto concatenated = to::concat(0, to::quant{1, 3}, to::quantized(codes, {0.5F, 0}),
                                       to::quantize<std::uint8_t>(owned, {0.25F, 1}),
                                       to::flip(to::quantized(codes, {1, 3}), 0));
  CHECK(to_vector(concatenated) == bytes{8, 13, 4, 5, 20, 10});
  CHECK(concatenated.quant() == to::quant{1, 3});
}

TEST_CASE("concat and stack: a list is any range, and not an empty one") {
  CHECK(to_vector(to::concat(0, std::vector<floats>{{1}, {2, 3}, {4}})) == floats{1, 2, 3, 4});
  auto values = make_iota<float>(2);
  const auto pair = make_view(values, {2});
  CHECK(to_vector(to::stack(1, std::list{pair, pair})) == floats{1, 1, 2, 2});
  CHECK(to_vector(to::concat(0, std::array{pair * 2, pair * 3})) == floats{2, 4, 3, 6});
  CHECK_ERROR(to::concat(0, std::vector<to::view<float>>{}), "concat");
  CHECK_ERROR(to::stack(0, std::vector<to::view<float>>{}), "stack");
}

template <std::size_t Size>
struct record {
  std::array<std::uint8_t, Size> fields;
  bool operator==(const record&) const = default;
};

TEST_CASE_TEMPLATE("ops that only move values take any trivially copyable type", T, record<3>,
                   record<8>, record<100>) {
  constexpr std::size_t count = 70;
  std::vector<T> values(count);
  std::vector<T> expected;
  for (std::size_t i = 0; i < count; ++i) {
    std::iota(values[i].fields.begin(), values[i].fields.end(), static_cast<std::uint8_t>(i));
  }
  for (std::size_t i = 0; i < count; ++i) {
    expected.insert(expected.end(), {values[i], values[i], values[count - 1 - i],
                                     values[count - 1 - i], values[5]});
  }
  const auto pairs = to::transpose(to::stack(0, values, to::flip(values, 0)), {1, 0});
  CHECK(to_vector(to::pad(to::upsample(pairs, {2}, {1}), {0, 0}, {0, 1}, values[5])) == expected);
}

TEST_CASE("a scalar that the element type cannot hold is rejected") {
  bytes codes{1, 2};
  const auto x = make_view(codes, {2, 1});
  CHECK(to_vector(x + 254) == bytes{255, 0});
  CHECK(to_vector(2.0 * x) == bytes{2, 4});
  CHECK_ERROR(x + 256, "256");
  CHECK_ERROR(-1 * x, "-1");
  CHECK_ERROR(x * 0.5, "0.5");
  CHECK_ERROR(to::pad(x, {1, 1}, {1, 1}, 300), "pad", "300");
  CHECK_ERROR(to::clamp(x, -1, 5), "clamp", "-1");
  CHECK_ERROR(to::letterbox(x, {4, 4}, 1000), "letterbox", "1000");
  CHECK_ERROR(to::prelu(std::vector<std::int32_t>{1}, 0.25), "prelu", "0.25");
  CHECK_ERROR(to::ones<std::int64_t>({1}) + 0x1p63, "e+18");
}

auto prelu_with_local_slope(const floats& x) {
  const float local = 0.5F;
  return to::prelu(x, local);
}

auto expression_of_temporaries() {
  const auto inner = to::prelu(floats{-4, 2}, floats{0.5F});
  std::vector<floats> list{{5}, {6}};
  return to::concat(0, inner, to::concat(0, std::move(list)));
}

TEST_CASE("an expression owns its scalars, sub-expressions and rvalue containers") {
  const floats x{-4, 2};
  const auto returned = prelu_with_local_slope(x);
  auto original = std::optional(expression_of_temporaries());
  const auto copy = *original;
  original.reset();
  // These allocations overwrite the freed memory.
  const std::vector<floats> heap_filler(16, floats{99, 99});
  CHECK(to_vector(returned) == floats{-2, 2});
  CHECK(to_vector(copy) == floats{-2, 2, 5, 6});
}

TEST_CASE("an expression borrows lvalue containers, and copies a list") {
  floats x{-4, 2};
  std::vector<floats> containers{{1}, {2}};
  std::vector views{make_view(x, {2}), make_view(x, {1})};
  const auto e = to::concat(0, to::prelu(x, 0.5F), to::concat(0, containers), to::concat(0, views));
  CHECK(to_vector(e) == floats{-2, 2, 1, 2, -4, 2, -4});
  views.assign(2, make_view(x, {0}));
  x[0] = -8;
  containers[1][0] = 7;
  CHECK(to_vector(e) == floats{-4, 2, 1, 7, -8, 2, -8});
}

TEST_CASE("letterbox_geometry: sizes round to even, and the odd padding goes last") {
  struct example {
    to::dims from, size, fitted, before, after;
  };
  for (const auto& [from, size, fitted, before, after] :
       {example{{1080, 1920}, {640, 640}, {360, 640}, {140, 0}, {140, 0}},
        example{{10, 5}, {5, 5}, {5, 2}, {0, 1}, {0, 2}},
        example{{10, 7}, {5, 9}, {5, 4}, {0, 2}, {0, 3}},
        example{{1, 1000}, {8, 8}, {1, 8}, {3, 0}, {4, 0}},
        example{{2, 3}, {40, 30}, {20, 30}, {10, 0}, {10, 0}}}) {
    const auto geometry = to::letterbox_geometry(from, size);
    CHECK(geometry.size == fitted);
    CHECK(geometry.before == before);
    CHECK(geometry.after == after);
  }
  CHECK_ERROR(to::letterbox_geometry({0, 4}, {4, 4}), "letterbox");
  CHECK_ERROR(to::letterbox_geometry({4, 4, 3}, {4, 4}), "letterbox");
}

TEST_CASE("letterbox_geometry: maps the content's corners to source coordinates") {
  const auto geometry = to::letterbox_geometry({1080, 1920}, {640, 640});
  CHECK(geometry.to_source({140.0, 0.0}) == std::array{0.0, 0.0});
  CHECK(geometry.to_source({500.0, 640.0}) == std::array{1080.0, 1920.0});
}

std::string print_to_string(const auto& value) {
  std::ostringstream stream;
  stream << value;
  return stream.str();
}

TEST_CASE("dims, views and expressions print with <<") {
  auto codes = make_iota<std::uint8_t>(2000, 0);
  CHECK(print_to_string(to::dims{2, -3}) == "[2, -3]");
  CHECK(print_to_string(make_view(codes, {2, 2})) == "{{0, 1},\n {2, 3}}");
  CHECK(print_to_string(to::prelu(floats{-3, 2}, 0.5F)) == "{-1.5, 2}");
  CHECK(print_to_string(to::quantized(make_view(codes, {}), {0.5F, 1})) == "0");
  CHECK(print_to_string(make_view(codes, {3, 0})) == "{}");
  CHECK(print_to_string(make_view(codes, {2000})) == "{0, 1, 2, ..., 205, 206, 207}");
  CHECK(print_to_string(to::ones<float>({std::int64_t{1} << 40}) * 2) == "{2, 2, 2, ..., 2, 2, 2}");
}

TEST_CASE("unary minus negates, and integers wrap") {
  floats values{1.5F, -2, 0};
  const auto negated = to_vector(-make_view(values, {3}));
  CHECK(negated == floats{-1.5F, 2, 0});
  CHECK(std::signbit(negated[2]));
  CHECK(to_vector(-to::flip(bytes{0, 1, 200}, 0)) == bytes{56, 255, 0});
}

TEST_CASE("quantize_value converts real bounds and fill values to codes") {
  using int8s = std::vector<std::int8_t>;
  const to::quant q{0.1F, -128};
  const auto codes = to::quantize<std::int8_t>(floats{0, 2.8F, 7.8F}, q);
  const auto to_code = [&](auto real) { return to::quantize_value<std::int8_t>(real, q); };
  CHECK(to_vector(to::clamp(codes, to_code(0.0F), to_code(6))) == int8s{-128, -100, -68});
  CHECK(to_vector(to::dequantize(to::pad(codes, {1}, {0}, to_code(0.0)))).front() == 0);
  CHECK(to_code(1e9F) == 127);
  CHECK(to_code(std::numeric_limits<float>::quiet_NaN()) == -128);
  CHECK(to::quantize_value<std::int16_t>(-5, {2, 1}) == -2);
  CHECK_ERROR(to::quantize_value<std::int8_t>(1, {0, 0}), "quantize_value", "scale");
}

}  // namespace
}  // namespace harness
