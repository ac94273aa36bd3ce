#include "harness/checks.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

constexpr std::array warp_elements{uint8, int8, int16, uint16, float32};
constexpr matrix identity{1, 0, 0, 0, 1, 0, 0, 0, 1};

matrix make_translation(double x, double y) { return {1, 0, x, 0, 1, y, 0, 0, 1}; }

warp_border draw_border(random_generator& random, element type, std::int64_t channels) {
  if (random.one_in(3)) {
    return pad_mode::edge;
  }
  if (random.one_in(2)) {
    return random_scalar(random, type);
  }
  return random_input(random, {type}, {channels});
}

TEST_CASE("warp_affine: the matrix maps the source to the destination") {
  for (const auto type : warp_elements) {
    const auto x = input({type}, {2, 2}, {10, 20, 30, 40});
    check_values(warp_affine(x, make_translation(1, 0), {2, 4}, 4.0), {4, 10, 20, 4, 4, 30, 40, 4});
    check_values(warp_affine(x, make_translation(0.5, 0), {1, 3}, 4.0), {7, 15, 12});
    check_values(warp_affine(x, make_translation(0.5, 0), {1, 3}, pad_mode::edge), {10, 15, 20});
    check_values(warp_affine(x, {0, -1, 1, 1, 0, 0}, {2, 2}, 0.0), {30, 10, 40, 20});
    check_values(warp_affine(x, {2, 0, 0, 0, 2, 0}, {2, 3}, 0.0), {10, 15, 20, 20, 25, 30});
    const auto pixel = input({type}, {1, 1, 3}, {10, 20, 30});
    check_values(warp_affine(pixel, make_translation(1.5, 0), {1, 2}, row({type}, {2, 4, 6})),
                 {2, 4, 6, 6, 12, 18});
  }
}

TEST_CASE("warp: the identity copies, whatever the neighbours and the border are") {
  random_generator random(1);
  for (const auto type : warp_elements) {
    for (const std::int64_t channels : {1, 2, 3, 4, 7}) {
      const auto x = uniform_input(random, {type}, {9, 70, channels}, 1, 127);
      check_values(warp_affine(x, identity, {9, 70}, pad_mode::edge), to_doubles(x->value));
    }
  }
  const doubles values{1, infinity, 0, not_a_number, 5, -infinity};
  check_values(warp_perspective(input({float32}, {2, 3}, values), identity, {2, 3}, not_a_number),
               values);
  check_values(
      warp_affine(input({float32}, {6, 1}, values), {0, 1, 0, 1, 0, 0}, {1, 6}, not_a_number),
      values);
  check_values(warp_affine(zeros({float32}, {2, 2}), make_translation(3, 0.5), {1, 3}, -infinity),
               {-infinity, -infinity, -infinity});
}

TEST_CASE("warp: a border of -0 does not depend on the tiles") {
  random_generator random(5);
  check(warp_affine(random_input(random, {float32}, {9, 9}), {1, 0.5, 20, 0, 1, 20}, {80, 150},
                    -0.0));
}

TEST_CASE("warp: random matrices, for every type and channel count") {
  random_generator random(2);
  for (std::int64_t i = 0; i < scale_case_count(300); ++i) {
    const auto type = warp_elements[random.index_below(warp_elements.size())];
    const auto channels = random.choose({1, 1, 2, 3, 3, 4, 5, 11});
    const extents shape{random.int_between(1, 90), random.int_between(1, 150), channels};
    const extents size{random.int_between(1, 40), random.int_between(1, 140)};
    const auto x = random_input(random, {type}, shape);
    const auto border = draw_border(random, type, channels);
    const bool is_perspective = random.one_in(2);
    const auto forward = draw_warp_matrix(random, shape, size, is_perspective);
    const auto result = (is_perspective ? warp_perspective : warp_affine)(x, forward, size, border);
    check(result);
    check(slice(result, 2, channels / 2, channels));
  }
}

TEST_CASE("warp: wide pixels of bytes give the results of each channel on its own") {
  random_generator random(6);
  for (const std::int64_t channels : {5, 6, 7, 8, 9, 16, 21, 128, 131}) {
    for (const matrix& forward :
         {matrix{0.3, 0, 1.2, 0, 1.4, -2.1}, matrix{0.9, 0.3, -1, -0.3, 0.9, 4}}) {
      const auto x = random_input(random, {random.choose({uint8, int8})}, {12, 70, channels});
      const auto result = warp_affine(x, forward, {11, random.int_between(17, 40)}, pad_mode::edge);
      check(result);
      check(slice(result, 2, channels - 1, channels));
    }
  }
}

TEST_CASE("warp: positions keep their precision in a wide image") {
  random_generator random(3);
  for (const auto type : {uint8, uint16}) {
    const auto x = random_input(random, {type}, {2, 600'000});
    check(warp_affine(x, {1.37, 0, -821'000.3, 0, 1, 0.2}, {2, 1000}, 0.0));
    check(warp_affine(x, {1e-4, 0, 0.3, 0, 1, -0.2}, {2, 64}, pad_mode::edge));
  }
}

TEST_CASE("warp: positions that are huge or not finite") {
  const auto x = input({uint8}, {2, 2}, {10, 20, 30, 40});
  // The denominator of the inverse is 1 - x, and the source column is x / (1 - x).
  const matrix horizon{1, 0, 0, 0, 1, 0, 1, 0, 1};
  check_values(warp_perspective(x, horizon, {2, 2}, 7.0), {10, 7, 30, 7});
  check_values(warp_perspective(x, horizon, {2, 2}, pad_mode::edge), {10, 10, 30, 10});
  // The source column is 1e308 x.
  const matrix overflow{1e-308, 0, 0, 0, 1, 0};
  check_values(warp_affine(x, overflow, {2, 3}, 7.0), {10, 7, 7, 30, 7, 7});
  check_values(warp_affine(x, overflow, {2, 3}, pad_mode::edge), {10, 20, 10, 30, 40, 10});
  check_values(warp_affine(x, make_translation(-1e300, 0), {2, 1}, pad_mode::edge), {20, 40});
  check_values(warp_perspective(x, {1e200, 0, 0, 0, 1e200, 0, 0, 0, 1e200}, {2, 2}, 7.0),
               {10, 20, 30, 40});
}

TEST_CASE("crop_and_resize: pixel i covers [i, i + 1)") {
  const auto x = input({float32}, {1, 4, 1}, {0, 10, 20, 30});
  const auto crop = [&](const doubles& box, std::int64_t width, const warp_border& border) {
    return crop_and_resize(x, input({float32}, {1, 4}, box), {1, width}, border);
  };
  check_values(crop({1, 0, 3, 1}, 2, 0.0), {10, 20});
  check_values(crop({3, 0, 1, 1}, 2, 0.0), {20, 10});
  check_values(crop({0, 0, 4, 1}, 2, 0.0), {5, 25});
  check_values(crop({2, 0, 2, 1}, 2, 0.0), {15, 15});
  check_values(crop({3, 0, 4, 1}, 2, 2.0), {27.5, 23});
  check_values(crop({3, 0, 4, 1}, 2, pad_mode::edge), {27.5, 30});
  for (const double corner : {not_a_number, infinity, -infinity}) {
    check_values(crop({1, 0, 3, corner}, 2, 2.0), {2, 2});
    check_values(crop({corner, 0, 3, 1}, 2, pad_mode::edge), {0, 0});
  }
  check_values(crop({-3e38, 0, 3e38, 1}, 2, pad_mode::edge), {0, 30});
}

TEST_CASE("crop_and_resize: random boxes, for every type and channel count") {
  random_generator random(4);
  for (std::int64_t i = 0; i < scale_case_count(150); ++i) {
    const auto type = warp_elements[random.index_below(warp_elements.size())];
    const extents shape{random.int_between(1, 60), random.int_between(1, 150),
                        random.choose({1, 2, 3, 3, 4, 6})};
    const extents size{random.int_between(1, 36), random.int_between(1, 80)};
    const auto x = random_input(random, {type}, shape);
    const auto boxes = draw_boxes(random, 3, shape);
    const auto crops = crop_and_resize(x, boxes, size, draw_border(random, type, shape[2]));
    check(crops);
    check(transpose(crops, {0, 3, 1, 2}));
  }
}

TEST_CASE("warp: empty images and results") {
  const auto x = zeros({uint8}, {2, 2, 3});
  CHECK(crop_and_resize(x, zeros({float32}, {0, 4}), {5, 6}, 0.0)->value.shape ==
        extents{0, 5, 6, 3});
  CHECK(warp_affine(x, identity, {0, 6}, pad_mode::edge)->value.shape == extents{0, 6, 3});
  check_values(warp_affine(zeros({uint8}, {0, 2}), identity, {1, 2}, 9.0), {9, 9});
  check_values(warp_affine(zeros({uint8}, {2, 0, 2}), identity, {1, 2}, row({uint8}, {1, 2})),
               {1, 2, 1, 2});
}

TEST_CASE("warp: invalid arguments") {
  const auto x = zeros({uint8}, {4, 4, 3});
  const auto boxes = zeros({float32}, {1, 4});
  CHECK_REJECTED(warp_affine(x, {0.1, 0.2, 5, 0.3, 0.6, 7}, {2, 2}, 0.0), "warp_affine",
                 "singular");
  CHECK_REJECTED(warp_perspective(x, {1, 2, 3, 4, 5, 6, 7, 8, 9}, {2, 2}, 0.0), "warp_perspective",
                 "singular");
  CHECK_REJECTED(warp_perspective(x, {}, {2, 2}, 0.0), "singular");
  CHECK_REJECTED(warp_affine(x, {1e-310, 0, 0, 0, 1, 0}, {2, 2}, 0.0), "overflows");
  CHECK_REJECTED(warp_affine(x, make_translation(not_a_number, 0), {2, 2}, 0.0), "matrix[2]",
                 "finite");
  CHECK_REJECTED(warp_affine(x, identity, {2, -1}, 0.0), "size [2, -1]");
  CHECK_REJECTED(warp_affine(x, identity, {2}, 0.0), "size [2]");
  CHECK_REJECTED(warp_affine(zeros({uint8}, {1, 4, 4, 3}), identity, {2, 2}, 0.0), "[1, 4, 4, 3]");
  CHECK_REJECTED(warp_affine(x, identity, {2, 2}, pad_mode::wrap), "border", "pad_mode::edge");
  CHECK_REJECTED(warp_affine(x, identity, {2, 2}, row({uint8}, {1, 2})), "border has shape [2]",
                 "[3]");
  CHECK_REJECTED(warp_affine(zeros({uint8}, {0, 4}), identity, {2, 2}, pad_mode::edge),
                 "requires a pixel");
  CHECK_REJECTED(crop_and_resize(x, zeros({float32}, {4}), {2, 2}, 0.0), "boxes has shape [4]");
  CHECK_REJECTED(crop_and_resize(x, zeros({float32}, {2, 5}), {2, 2}, 0.0),
                 "boxes has shape [2, 5]");
  CHECK_REJECTED(crop_and_resize(zeros({uint8}, {4, 4}), boxes, {2, 2}, 0.0), "crop_and_resize",
                 "[4, 4]");
}

}  // namespace
}  // namespace harness
