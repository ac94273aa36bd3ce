// center_crop, and letterbox with options and per-channel values.
#include "harness/checks.hpp"
#include "resample/ops.hpp"

namespace harness {
namespace {

TEST_CASE("center_crop: an odd margin, and padding") {
  const auto five = input({int32}, {1, 5}, {1, 2, 3, 4, 5});
  check_values(center_crop(five, {1, 2}, crop_offset::floor), {2, 3});
  check_values(center_crop(five, {1, 2}, crop_offset::nearest_even), {3, 4});
  check_values(center_crop(five, {1, 4}, crop_offset::nearest_even), {1, 2, 3, 4});
  check_values(center_crop(input({float32}, {1, 3}, {1, 2, 3}), {1, 6}, crop_offset::floor),
               {0, 1, 2, 3, 0, 0});
  check_values(center_crop(input({int8, {0.5F, -7}}, {1, 2}, {1, 2}), {2, 1}, crop_offset::floor),
               {1, -7});
  check_values(center_crop(zeros({uint8}, {0, 2}), {1, 2}, crop_offset::floor), {0, 0});
  CHECK_REJECTED(center_crop(five, {1, -2}, crop_offset::floor), "center_crop", "-2");
  CHECK_REJECTED(center_crop(five, {1, 2}, static_cast<crop_offset>(2)), "crop_offset");
}

TEST_CASE("center_crop: of each kind of resize") {
  random_generator random(1);
  for (int i = 0; i < 60; ++i) {
    const auto image = random_input(random, {uint8}, {60, 90, 3});
    const extents size{random.int_between(10, 120), random.int_between(10, 120)};
    const auto resized =
        i % 4 == 0 ? resize_antialiased(image, size) : resize(image, size, draw_preset(random));
    check(center_crop(resized, {random.int_between(1, 50), random.int_between(1, 50)},
                      crop_offset::nearest_even));
  }
}

TEST_CASE("letterbox: stride, center and upscale") {
  const auto get_middle_column = [](const reference::letterbox_options& options) {
    const auto boxed = letterbox(input({uint8}, {1, 4}, {5, 5, 5, 5}), {8, 8},
                                 input({uint8}, {}, {114}), options, {0, 1});
    return slice(boxed, 1, 4, 5);
  };
  check_values(get_middle_column({.stride = 4}), {114, 5, 5, 114});
  check_values(get_middle_column({.center = false}), {5, 5, 114, 114, 114, 114, 114, 114});
  check_values(get_middle_column({.upscale = false}), {114, 114, 114, 5, 114, 114, 114, 114});
  CHECK_REJECTED(get_middle_column({.stride = -4}), "letterbox", "stride", "-4");
}

TEST_CASE("letterbox: a value for each channel, in both layouts") {
  random_generator random(2);
  for (int i = 0; i < 40; ++i) {
    const encoding format{random.choose({uint8, float32})};
    const extents from{random.int_between(1, 40), random.int_between(1, 40)};
    const extents size{random.int_between(1, 40), random.int_between(1, 40)};
    const reference::letterbox_options options{random.int_below(9), random.one_in(2),
                                               random.one_in(2)};
    check(letterbox(random_input(random, format, {from[0], from[1], 3}), size,
                    input(format, {3}, {1, 2, 3}), options, {0, 1}));
    check(letterbox(random_input(random, format, {3, from[0], from[1]}), size,
                    input(format, {3, 1, 1}, {1, 2, 3}), options, {1, 2}));
  }
  CHECK_REJECTED(letterbox(zeros({uint8}, {4, 4, 3}), {8, 8}, zeros({uint8}, {2}), {}, {0, 1}),
                 "letterbox", "broadcast");
}

}  // namespace
}  // namespace harness
