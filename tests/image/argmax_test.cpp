#include "harness/checks.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

TEST_CASE("argmax: the first largest element, on either axis") {
  for (const auto type : all_elements) {
    const auto x = input({type}, {2, 3}, {1, 5, 5, 4, 5, 9});
    check_values(argmax(int64, x, 1), {1, 2});
    check_values(argmax(uint8, x, -2), {1, 0, 1});
    CHECK(argmax(int32, row({type}, {3}), 0)->value.shape.empty());
  }
}

TEST_CASE("argmax: NaN is the largest, and the zeros are equal") {
  for (const std::size_t length : {4U, 21U, 64U, 150U}) {
    for (std::size_t first = 0; first + 1 < length; first += 1 + (length / 10)) {
      const auto check_first = [&](double background, double value, double later) {
        doubles values(length, background);
        values[first] = value;
        values.back() = later;
        const auto x = row({float32}, values);
        check_values(argmax(int32, x, 0), {static_cast<double>(first)});
        const auto columns = broadcast_to(reshape(x, {-1, 1}), {std::ssize(values), 70});
        check_values(argmax(int32, input(columns->value), 0),
                     doubles(70, static_cast<double>(first)));
      };
      check_first(infinity, not_a_number, not_a_number);
      check_first(1, -not_a_number, infinity);
      check_first(-infinity, -0.0, 0.0);
    }
  }
}

TEST_CASE("argmax: every type, axis and length") {
  random_generator random(1);
  for (const auto type : all_elements) {
    for (const std::int64_t length : {1, 2, 7, 8, 9, 21, 33, 64, 65, 256, 257, 600}) {
      for (const std::int64_t count : {1, 5, 67, 131}) {
        // A narrow range makes ties.
        const auto x = random.one_in(2) ? random_input(random, {type}, {length, count})
                                        : uniform_input(random, {type}, {length, count}, 0, 100);
        check(argmax(length <= 256 ? uint8 : int16, x, 0));
        check(argmax(int64, input(reference::transpose(x->value, {1, 0})), 1));
      }
    }
  }
}

TEST_CASE("argmax: indices beyond the range of the element type") {
  for (const auto type : {uint8, int16}) {
    const std::int64_t length = type == uint8 ? 1000 : 65'600;
    const std::int64_t count = type == uint8 ? 64 : 32;
    tensor x{{type}, {length, count}, extents(reference::as_index(length * count))};
    doubles expected;
    for (std::int64_t column = 0; column < count; ++column) {
      const auto index = length - 1 - (5 * column);
      x.elements[reference::as_index((index * count) + column)] = 1;
      expected.push_back(static_cast<double>(index));
    }
    CHECK(to_doubles(argmax(int32, input(x), 0)->value) == expected);
  }
}

TEST_CASE("argmax: of upscaled logits, in both layouts") {
  random_generator random(2);
  for (const encoding format : {encoding{float32}, encoding{int8, {0.1F, 3}}}) {
    const auto planar = random_input(random, format, {21, 9, 11});
    check(argmax(uint8, resize_bilinear(planar, {65, 81}, coords::half_pixel, {1, 2}), 0));
    const auto interleaved = random_input(random, format, {9, 11, 21});
    check(argmax(uint8, resize_bilinear(interleaved, {65, 81}, coords::align_corners), -1));
  }
}

TEST_CASE("argmax: invalid arguments") {
  CHECK_REJECTED(argmax(int32, zeros({float32}, {2, 0}), 1), "argmax", "axis 1", "empty");
  CHECK_REJECTED(argmax(uint8, zeros({float32}, {257}), 0), "argmax", "[257]", "255");
  CHECK_REJECTED(argmax(int32, zeros({float32}, {2, 2}), 2), "argmax", "axis 2");
  CHECK_REJECTED(argmax(int32, zeros({float32}, {}), 0), "argmax", "axis 0");
  CHECK(argmax(int32, zeros({float32}, {2, 0}), 0)->value.shape == extents{0});
}

}  // namespace
}  // namespace harness
