// + - * /, cast and clamp.
#include "harness/checks.hpp"

namespace harness {
namespace {

TEST_CASE("arithmetic: both sides broadcast") {
  for (const auto type : all_elements) {
    const auto column = input({type}, {2, 1}, {10, 20});
    const auto row_vector = row({type}, {1, 2, 5});
    check_values(arithmetic(column, '+', row_vector), {11, 12, 15, 21, 22, 25});
    check_values(arithmetic(column, '-', row_vector), {9, 8, 5, 19, 18, 15});
    check_values(arithmetic(row_vector, '*', column), {10, 20, 50, 20, 40, 100});
    check_values(arithmetic(30, '-', column), {20, 10});
    check_values(arithmetic(column, '+', ones(type, {2})), {11, 11, 21, 21});
    check_values(arithmetic(column, '+', zeros({type}, {0})), {});
  }
  check_values(arithmetic(row({float32}, {1, -1, 0, 6}), '/', row({float32}, {0, 0, 0, 4})),
               {infinity, -infinity, not_a_number, 1.5});
}

TEST_CASE("arithmetic: integers wrap") {
  check_values(arithmetic(row({uint8}, {250, 3}), '+', 10), {4, 13});
  check_values(arithmetic(row({uint8}, {250, 3}), '-', 10), {240, 249});
  check_values(arithmetic(row({int16}, {300, -32768}), '*', 300), {24464, 0});
  check_values(arithmetic(row({int32}, {2147483647}), '+', 1), {-2147483648.0});
  check_values(arithmetic(row({int64}, {0x1p62}), '*', 2), {-0x1p63});
}

TEST_CASE("arithmetic: a product is rounded before the addition") {
  // Fused into one operation, this would give 2^-24.
  const auto x = input({float32}, {100}, doubles(100, 1 + 0x1p-12));
  check_values(arithmetic(arithmetic(x, '*', x), '-', 1 + 0x1p-11), doubles(100, 0));
}

TEST_CASE("arithmetic: an operand per channel, per pixel or per element, for every channel count") {
  random_generator random(1);
  for (const auto& shape : get_image_shapes()) {
    for (const auto type : {float32, random.choose({int32, int64, uint8, int8, int16})}) {
      const auto x = random_input(random, {type}, shape);
      for (const auto& other_shape :
           {extents{shape[2]}, random.choose({extents{shape[1], 1}, shape})}) {
        const auto other = random_input(random, {type}, other_shape);
        const char operation =
            type == float32 && random.one_in(4) ? '/' : random.choose({'+', '-', '*'});
        check(random.one_in(3) ? arithmetic(other, operation, x) : arithmetic(x, operation, other));
      }
    }
  }
}

TEST_CASE("arithmetic: shapes that do not broadcast are rejected") {
  CHECK_REJECTED(arithmetic(zeros({float32}, {2, 13}), '+', zeros({float32}, {17})), "13", "17");
  CHECK_REJECTED(arithmetic(zeros({int32}, {13}), '*', zeros({int32}, {0})), "13", "0");
  CHECK_REJECTED(times_ones(zeros({float32}, {13}), {17}), "13", "17");
  CHECK_REJECTED(ones(float32, {2, -3}), "ones", "-3");
}

TEST_CASE("cast: truncates and saturates, and NaN gives 0") {
  const auto x =
      row({float32}, {1.9, -1.9, 300, -300, infinity, -infinity, not_a_number, 0x1p31, 0x1p63});
  check_values(cast(uint8, x), {1, 0, 255, 0, 255, 0, 0, 255, 255});
  check_values(cast(int8, x), {1, -1, 127, -128, 127, -128, 0, 127, 127});
  check_values(cast(int32, x), {1, -1, 300, -300, 0x1p31 - 1, -0x1p31, 0, 0x1p31 - 1, 0x1p31 - 1});
  CHECK(cast(int64, x)->value.elements.back() == reference::highest(int64));
  check_values(cast(uint8, row({int64}, {-1, 256, 0x1p40, 7})), {0, 255, 255, 7});
  check_values(cast(int8, row({uint8}, {127, 128, 255})), {127, 127, 127});
}

TEST_CASE("cast: every pair of types") {
  random_generator random(2);
  for (const auto from : all_elements) {
    for (const auto type : all_elements) {
      for (std::int64_t length = 1; length <= 140; length += random.int_between(1, 4)) {
        check(cast(type, random_input(random, {from}, {2, length})));
      }
    }
  }
}

TEST_CASE("clamp: values and codes") {
  check_values(clamp(row({float32}, {-infinity, -1, 3, 7, infinity, not_a_number}), 0, 6),
               {0, 0, 3, 6, 6, not_a_number});
  check_values(clamp(row({float32}, {-5, 1e30}), 0, infinity), {0, 1e30});
  check_values(clamp(row({uint8, {0.5F, 100}}, {0, 110, 255}), 100, 112), {100, 110, 112});
  random_generator random(3);
  for (const auto type : all_elements) {
    for (std::int64_t length = 1; length <= 140; ++length) {
      check(clamp(random_input(random, {type}, {length}), 3, 100));
    }
  }
}

TEST_CASE("clamp: reversed bounds are rejected") {
  CHECK_REJECTED(clamp(zeros({int32}, {2}), 17, 13), "clamp", "17", "13");
  CHECK_REJECTED(clamp(zeros({float32}, {2}), not_a_number, 1), "clamp");
}

}  // namespace
}  // namespace harness
