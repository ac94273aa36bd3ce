// resize with resize_options and scale_factors, and uint16 in every resize.
#include "harness/checks.hpp"
#include "resample/ops.hpp"

namespace harness {
namespace {

using enum reference::coordinate_transform;
using enum reference::filter_type;

expression make_row_image(element type, const doubles& values) {
  return input({type}, {1, std::ssize(values)}, values);
}

// Only the extreme values of `type`, for which rounded weights and overshoot matter most.
expression make_extreme_image(random_generator& random, element type, const extents& shape) {
  doubles values(reference::as_index(reference::element_count(shape)));
  for (auto& value : values) {
    value =
        static_cast<double>(random.one_in(2) ? reference::lowest(type) : reference::highest(type));
  }
  return input({type}, shape, values);
}

TEST_CASE("options: positions use the scale factor, or the ratio of the extents") {
  const auto x = make_row_image(float32, {0, 30, 60});
  check_values(resize_by(x, {1, 1.5}, {linear}), {0, 15, 35, 55}, 1e-4);
  check_values(resize(x, {1, 4}, {linear}), {0, 18.75, 41.25, 60});
  check_values(resize_by(x, {1, 1.25}, {linear, asymmetric}), {0, 24, 48}, 1e-4);
  check_values(resize_by(x, {1, 1.5}, {linear, half_pixel_symmetric}), {0, 20, 40, 60}, 1e-4);
  check_values(resize(x, {1, 1}, {linear, pytorch_half_pixel}), {0});
  check_values(resize_by(x, {1, 0.25}, {cubic}), {});
}

TEST_CASE("options: nearest modes decide exact ties") {
  check_values(resize(make_row_image(int32, {10, 20, 30, 40, 50, 60}), {1, 3}, {nearest}),
               {10, 30, 50});
  check_values(
      resize(make_row_image(int32, {10, 20, 30}), {1, 6}, {.nearest = nearest_mode::floor}),
      {10, 10, 10, 20, 20, 30});
  random_generator random(1);
  for (std::int64_t length = 1; length <= 12; ++length) {
    const auto image = uniform_input(random, {int32}, {2, length}, 0, 1e6);
    for (int variant = 0; variant < 20; ++variant) {
      const resize_options options{.transform = static_cast<coordinate_transform>(variant / 4),
                                   .nearest = static_cast<nearest_mode>(variant % 4)};
      check(resize(image, {1, random.int_between(1, 12)}, options));
      check(resize_by(image, {1.5, random.choose({0.5, 0.75, 2.0, 2.5})}, options));
    }
  }
}

TEST_CASE("options: every filter and element type, at random sizes") {
  random_generator random(2);
  for (std::int64_t i = 0; i < scale_case_count(400); ++i) {
    const auto type = random.choose({float32, uint8, int8, int16, uint16});
    const extents shape{random.int_between(1, 40), random.int_between(1, 70),
                        random.int_between(1, 6)};
    const auto image = type == float32 ? random_input(random, {type}, shape)
                                       : make_extreme_image(random, type, shape);
    const auto options = draw_resize_options(random);
    const scale_pair scales{random.real_between(0.05, 2), random.real_between(0.05, 2)};
    const extents size{random.int_between(1, 40),
                       random.one_in(6) ? shape[1] : random.int_between(1, 70)};
    check(random.one_in(3) ? resize_by(image, scales, options) : resize(image, size, options));
  }
}

TEST_CASE("options: integers keep their precision at every filter length") {
  random_generator random(3);
  for (std::int64_t extent = 5; extent < 1200; extent += (extent / 2) + 1) {
    for (const auto type : {uint8, uint16}) {
      const auto filter = random.choose({linear, cubic, lanczos3, area});
      const resize_options options{
          .filter = filter, .antialias = true, .exclude_outside = random.one_in(2)};
      const auto highest = static_cast<double>(reference::highest(type));
      for (const auto& shape : {extents{extent, 9, 2}, extents{9, extent, 2}}) {
        check(resize(make_extreme_image(random, type, shape), {4, 4}, options));
        check(resize(uniform_input(random, {type}, shape, highest - 2, highest - 1), {4, 4},
                     options));
      }
    }
  }
}

TEST_CASE("options: the two-tap and prefix-sum fast paths") {
  random_generator random(4);
  for (const auto type : {uint8, int8, float32}) {
    const auto image = random_input(random, {type}, {44, 90, 3});
    check(resize(image, {22, 45}, {area}));
    check(resize(image, {44, 45}, {area}));
    check(resize(image, {50, 99}, {.filter = linear, .antialias = true}));
    check(resize(image, {9, 17}, {.filter = linear, .antialias = true, .exclude_outside = true}));
  }
}

TEST_CASE("options: a NaN reaches only the outputs that have it as a tap") {
  const auto x = make_row_image(float32, {1, not_a_number, 3});
  for (const auto filter : {cubic, lanczos3}) {
    const auto resized = to_doubles(resize(x, {2, 5}, {filter, align_corners})->value);
    CHECK(resized.at(0) == doctest::Approx(1));
    CHECK(std::isnan(resized.at(1)));
    CHECK(resized.at(4) == doctest::Approx(3));
  }
}

TEST_CASE("uint16: every resize") {
  const auto x = make_row_image(uint16, {1000, 65000});
  check_values(resize_bilinear(x, {1, 4}, coords::half_pixel), {1000, 17000, 49000, 65000});
  check_values(resize(x, {1, 4}, {linear}), {1000, 17000, 49000, 65000});
  random_generator random(5);
  for (const auto& shape : get_image_shapes()) {
    const auto image = random_input(random, {uint16}, shape);
    const extents size{random.int_between(1, 4), random.int_between(1, 2 * shape[1])};
    check(resize_bilinear(image, size, random_coords(random)));
    check(random.one_in(2) ? resize_antialiased(image, size) : letterbox(image, size, 60000));
  }
}

TEST_CASE("options: bad arguments are rejected") {
  const auto x = zeros({float32}, {3, 4, 2});
  CHECK_REJECTED(resize(x, {2, 2}, {area, align_corners}), "resize", "area", "half_pixel");
  CHECK_REJECTED(resize(x, {2, 2}, {static_cast<filter_type>(5)}), "resize", "5", "filter");
  CHECK_REJECTED(resize(x, {2, 2}, {cubic, static_cast<coordinate_transform>(5)}), "resize", "5");
  CHECK_REJECTED(resize(x, {2, 2}, {.nearest = static_cast<nearest_mode>(4)}), "nearest_mode");
  for (const double coefficient : {not_a_number, infinity, -4.5}) {
    CHECK_REJECTED(resize(x, {2, 2}, {.filter = cubic, .cubic_coefficient = coefficient}),
                   "cubic_coefficient");
  }
  for (const double scale : {0.0, -1.0, not_a_number, infinity, 1e30}) {
    CHECK_REJECTED(resize_by(x, {1, scale}, {linear}), "resize", "scale factor");
  }
}

}  // namespace
}  // namespace harness
