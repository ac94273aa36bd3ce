#include "harness/checks.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

constexpr std::array all_pad_modes{pad_mode::edge, pad_mode::reflect, pad_mode::wrap};

TEST_CASE("pad: each mode, as in NumPy") {
  for (const auto type : all_elements) {
    const auto x = row({type}, {1, 2, 3, 4});
    check_values(pad(x, {2}, {1}, pad_mode::reflect), {3, 2, 1, 2, 3, 4, 3});
    check_values(pad(x, {2}, {1}, pad_mode::edge), {1, 1, 1, 2, 3, 4, 4});
    check_values(pad(x, {2}, {1}, pad_mode::wrap), {3, 4, 1, 2, 3, 4, 1});
  }
}

TEST_CASE("pad: amounts above the extent") {
  const auto x = row({uint8}, {1, 2, 3});
  check_values(pad(x, {5}, {6}, pad_mode::reflect), {2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2, 1});
  check_values(pad(x, {4}, {5}, pad_mode::wrap), {3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2});
  check_values(pad(row({uint8}, {7}), {2}, {1}, pad_mode::reflect), {7, 7, 7, 7});
  random_generator random(1);
  for (const auto mode : all_pad_modes) {
    for (const std::int64_t extent : {1, 2, 3, 17}) {
      const auto image = random_input(random, {int16}, {extent, extent, 3});
      check(pad(image, {40, 71, 0}, {9, 36, 0}, mode));
      check(pad(arithmetic(image, '+', 1), {40, 71, 4}, {9, 36, 0}, mode));
    }
  }
}

TEST_CASE("pad: every slice of a padded row") {
  for (const auto mode : all_pad_modes) {
    const auto padded = pad(row({int32}, {1, 2, 3, 4}), {8}, {8}, mode);
    for (std::int64_t begin = 0; begin < 20; ++begin) {
      for (auto end = begin + 1; end <= 20; ++end) {
        check(slice(padded, 0, begin, end));
      }
    }
  }
}

TEST_CASE("pad: a value for each channel") {
  const auto pixel = input({uint8}, {1, 1, 3}, {1, 2, 3});
  check_values(pad(pixel, {0, 1, 0}, {0, 1, 0}, row({uint8}, {7, 8, 9})),
               {7, 8, 9, 1, 2, 3, 7, 8, 9});
  const auto planes = input({float32}, {2, 1, 1}, {1, 2});
  check_values(pad(planes, {0, 0, 1}, {0, 0, 0}, input({float32}, {2, 1, 1}, {8, 9})),
               {8, 1, 9, 2});
  random_generator random(2);
  for (const auto& shape : get_image_shapes()) {
    const auto x = random_input(random, {uint8}, shape);
    check(pad(x, {1, 19, 0}, {2, 1, 0}, random_input(random, {uint8}, {shape[2]})));
  }
}

TEST_CASE("pad: an empty input") {
  check_values(pad(zeros({int8}, {0, 2}), {1, 0}, {1, 0}, row({int8}, {5, 6})), {5, 6, 5, 6});
  CHECK(pad(zeros({int8}, {0, 2}), {0, 1}, {0, 1}, pad_mode::wrap)->value.shape == extents{0, 4});
}

TEST_CASE("pad: invalid modes and values") {
  const auto x = zeros({uint8}, {2, 3});
  CHECK_REJECTED(pad(zeros({uint8}, {0, 3}), {1, 0}, {0, 0}, pad_mode::edge), "pad", "axis 0",
                 "empty");
  CHECK_REJECTED(pad(x, {1, 0}, {0, 0}, static_cast<pad_mode>(3)), "pad", "3 is not a pad_mode");
  CHECK_REJECTED(pad(x, {-1, 0}, {0, 0}, pad_mode::wrap), "pad", "negative");
  CHECK_REJECTED(pad(x, {1, 0}, {0, 0}, row({uint8}, {1, 2})), "pad", "[2]", "[3, 3]");
  CHECK_REJECTED(
      pad(zeros({uint8, {0.5F, 0}}, {2, 3}), {1, 0}, {0, 0}, zeros({uint8, {0.25F, 0}}, {3})),
      "pad", "quant");
}

}  // namespace
}  // namespace harness
