// resize_bilinear, resize_nearest, resize_antialiased and letterbox.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/checks.hpp"

namespace harness {
namespace {

using enum reference::coords;

expression make_row_image(element type, const doubles& values) {
  return input({type}, {1, std::ssize(values)}, values);
}

expression make_index_image(std::size_t length) {
  doubles indices(length);
  std::iota(indices.begin(), indices.end(), 0);
  return make_row_image(int32, indices);
}

// Exponentially distributed, with 90% of draws at or below `percentile_90`.
std::int64_t draw_extent(random_generator& random, double percentile_90, std::int64_t max_extent) {
  const double drawn = std::log10(1 - random.real_between(0, 1)) * -percentile_90;
  return std::min(max_extent, 1 + static_cast<std::int64_t>(drawn));
}

void check_mean_error(random_generator& random, element type, bool is_2x, double bound) {
  const extents shape{draw_extent(random, 3, 20), draw_extent(random, 20, 200),
                      draw_extent(random, 20, 200), draw_extent(random, 6, 50)};
  const auto size = is_2x ? extents{2 * shape[1], 2 * shape[2]}
                          : extents{draw_extent(random, 20, 200), draw_extent(random, 20, 200)};
  const auto x = uniform_input(random, {type}, shape, 0, 255);
  const auto resized = resize_bilinear(x, size, asymmetric);
  const auto actual = to_doubles(resized->value);
  const auto real = reference::resize_bilinear(x->value, size, asymmetric, {}).values;
  double total_error = 0;
  double max_expected = 0;
  for (std::size_t i = 0; i < real.size(); ++i) {
    const double expected = type == uint8 ? std::floor(real[i] + 0.5) : real[i];
    total_error += std::abs(actual[i] - expected);
    max_expected = std::max(max_expected, expected);
  }
  const double mean_error = total_error / static_cast<double>(real.size());
  REQUIRE_MESSAGE((mean_error == 0 || mean_error / max_expected < bound),
                  resized->text << " has mean error " << mean_error);
}

void check_tensorflow_lite_cases(std::int64_t count) {
  random_generator random(1);
  for (std::int64_t i = 0; i < count; ++i) {
    check_mean_error(random, float32, false, 1e-5);
    check_mean_error(random, float32, true, 1e-5);
    check_mean_error(random, uint8, false, 0.025);
    check_mean_error(random, uint8, true, 1e-5);
  }
}

TEST_CASE("bilinear: a subset of the random cases of TensorFlow Lite") {
  check_tensorflow_lite_cases(scale_case_count(1500));
}

TEST_CASE("bilinear: all 4 x 100,000 random cases of TensorFlow Lite" *
          doctest::test_suite("exhaustive")) {
  check_tensorflow_lite_cases(100'000);
}

TEST_CASE("bilinear: coordinate modes") {
  for (const auto type : {float32, uint8, int8, int16}) {
    const double tolerance = type == float32 ? 12e-6 : 0;
    check_values(resize_bilinear(make_row_image(type, {0, 12}), {1, 4}, half_pixel), {0, 3, 9, 12});
    check_values(resize_bilinear(make_row_image(type, {0, 12}), {1, 4}, asymmetric),
                 {0, 6, 12, 12});
    check_values(resize_bilinear(make_row_image(type, {0, 12}), {1, 4}, align_corners),
                 {0, 4, 8, 12}, tolerance);
    check_values(resize_bilinear(make_row_image(type, {2, 4, 12, 20}), {1, 1}, half_pixel), {8});
    check_values(resize_bilinear(make_row_image(type, {2, 4, 12, 20}), {1, 1}, align_corners), {2});
  }
}

TEST_CASE("bilinear: integers round to nearest, with ties up") {
  check_values(resize_bilinear(make_row_image(uint8, {10, 11}), {1, 4}, align_corners),
               {10, 10, 11, 11});
  check_values(resize_bilinear(make_row_image(uint8, {10, 11}), {1, 3}, align_corners),
               {10, 11, 11});
  for (const auto type : {int8, int16}) {
    check_values(resize_bilinear(make_row_image(type, {-11, -10}), {1, 3}, align_corners),
                 {-11, -10, -10});
  }
}

TEST_CASE("bilinear: positions do not drift along a long row") {
  doubles alternating;
  while (alternating.size() < 640) {
    alternating.insert(alternating.end(), {-128, 127});
  }
  const auto resized = resize_bilinear(make_row_image(int8, alternating), {1, 1920}, half_pixel);
  check(resized);
  CHECK(resized->value.elements.at(1908) == -43);
}

TEST_CASE("resize: one pixel in a buffer of its own size") {
  const auto pixel = input({uint8}, {1, 1, 3}, {1, 2, 3});
  const doubles four_copies{1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3};
  for (const auto mode : all_coords) {
    check_values(resize_bilinear(pixel, {2, 2}, mode), four_copies);
    check_values(resize_nearest(pixel, {2, 2}, mode), four_copies);
  }
  check_values(resize_antialiased(pixel, {2, 2}), four_copies);
}

TEST_CASE("bilinear: a constant image stays constant, and the same size is a copy") {
  for (const auto mode : all_coords) {
    for (const double level : {0.1, -1234.567, 1e38, 1e-38}) {
      check_values(
          resize_bilinear(input({float32}, {5, 7, 3}, doubles(105, level)), {11, 23}, mode),
          doubles(759, level));
    }
    const doubles special_values{infinity, 1, not_a_number, -0.0, 3e38, -3e38, 1e-45};
    check_values(resize_bilinear(make_row_image(float32, special_values), {1, 7}, mode),
                 special_values);
  }
}

TEST_CASE("bilinear: taps up to 1e38 do not overflow, and one of weight 0 has no effect") {
  random_generator random(3);
  for (const auto mode : all_coords) {
    check(
        resize_bilinear(uniform_input(random, {float32}, {6, 37, 3}, -1e38, 1e38), {13, 50}, mode));
  }
  for (const double extreme : {infinity, not_a_number, -3.4e38}) {
    const auto image =
        input({float32}, {3, 3}, {1e38, extreme, 2, extreme, extreme, extreme, 3, extreme, 4});
    check_values(resize_bilinear(image, {2, 2}, align_corners), {1e38, 2, 3, 4});
    check(resize_bilinear(image, {6, 6}, asymmetric));
    check(resize_bilinear(image, {9, 9}, half_pixel));
    for (const std::int64_t channels : {3, 9, 16}) {
      const auto pixels = broadcast_to(reshape(image, {3, 3, 1}), {3, 3, channels});
      check(resize_bilinear(pixels, {5, 9}, align_corners));
      check(resize_bilinear(pixels, {6, 6}, asymmetric));
    }
  }
}

TEST_CASE("bilinear: int8 gives the uint8 result minus 128") {
  random_generator random(4);
  for (const auto& shape : get_image_shapes()) {
    const auto image = random_input(random, {uint8}, shape);
    const auto to_int8 = [](tensor x) {
      x.format.type = int8;
      std::ranges::for_each(x.elements, [](auto& code) { code -= 128; });
      return x;
    };
    const extents size{random.int_between(1, 4), random.int_between(1, 2 * shape[1])};
    const auto mode = random_coords(random);
    REQUIRE(resize_bilinear(input(to_int8(image->value)), size, mode)->value.elements ==
            to_int8(resize_bilinear(image, size, mode)->value).elements);
  }
}

TEST_CASE("resize: every channel count, upscaling, downscaling and at 2x") {
  random_generator random(5);
  for (const auto& shape : get_image_shapes()) {
    for (const auto type : {float32, uint8, random.choose({int8, int16})}) {
      const auto image = random_input(random, {type}, shape);
      const auto draw_size = [&] {
        const auto max_extent =
            random.choose<std::int64_t>({1 + (shape[1] / 4), shape[1], (2 * shape[1]) + 9});
        return extents{random.int_between(1, 4), random.int_between(1, max_extent)};
      };
      const auto mode = random_coords(random);
      check(resize_bilinear(
          image, random.one_in(3) ? extents{2 * shape[0], 2 * shape[1]} : draw_size(), mode));
      check(resize_nearest(image, draw_size(), mode));
      check(resize_antialiased(image, draw_size()));
    }
  }
}

TEST_CASE("bilinear: narrow pixels at every ratio, from one window of the source to four") {
  random_generator random(13);
  for (const auto type : {uint8, int16}) {
    for (std::int64_t channels = 1; channels <= 5; ++channels) {
      for (std::int64_t width = 20; width < 400; width += random.int_between(5, 25)) {
        const auto image = random_input(random, {type}, {2, width, channels});
        check(resize_bilinear(random.one_in(3) ? flip(image, -1) : image,
                              {2, random.int_between(50, 70)}, random_coords(random)));
      }
    }
  }
}

TEST_CASE(
    "bilinear: byte pixels at ratios whose weights are multiples of 1/128, and adjacent ratios") {
  random_generator random(15);
  for (const auto type : {uint8, int8}) {
    for (std::int64_t channels = 1; channels <= 5; ++channels) {
      for (const std::int64_t width : {8, 33, 80, 128, 161, 192, 240, 352, 480}) {
        const auto image = random_input(random, {type}, {3, width, channels});
        for (const auto columns : {64, 128}) {
          check(resize_bilinear(random.one_in(2) ? flip(image, -1) : image, {2, columns},
                                random_coords(random)));
        }
      }
    }
  }
}

TEST_CASE("bilinear: float pixels of up to 16 bytes, over several bands of rows") {
  random_generator random(14);
  for (std::int64_t channels = 2; channels <= 4; ++channels) {
    for (std::int64_t width = 1; width < 60; width += random.int_between(1, 9)) {
      const auto image = random_input(random, {float32}, {45, width, channels});
      const extents size{random.int_between(9, 89), random.int_between(1, 30)};
      check(resize_bilinear(image, size, random_coords(random)));
      // The last output column does not read the last source pixels.
      check(resize_bilinear(image, {size[0], 8}, asymmetric));
    }
  }
}

TEST_CASE("bilinear: pixels of whole 16-byte chunks, with one to many output rows per source row") {
  random_generator random(16);
  for (const auto type : {uint8, int8, int16, float32}) {
    for (const std::int64_t channels : {16, 32, 48, 64}) {
      for (const std::int64_t height : {2, 5, 9, 12, 17, 70}) {
        const auto image = random_input(random, {type}, {6, 5, channels});
        const extents size{height, random.choose<std::int64_t>({3, 7, 10})};
        check(resize_bilinear(image, size, random_coords(random)));
      }
    }
  }
}

TEST_CASE("resize: rows of up to a few vectors, over several bands of rows") {
  random_generator random(21);
  for (std::int64_t width = 1; width <= 280; width += 1 + (width / 12)) {
    const extents size{random.int_between(140, 200), width};
    const auto type = random.choose({uint8, uint8, float32});
    const auto image = random_input(random, {type}, {60, 1 + (width / 2), 1});
    check(resize_nearest(image, size, coords::half_pixel));
    check(resize_bilinear(image, size, coords::half_pixel));
  }
}

TEST_CASE("resize: any two axes, in either order") {
  random_generator random(6);
  for (std::int64_t first = 0; first < 4; ++first) {
    for (std::int64_t second = -4; second < 0; ++second) {
      for (const auto type : {float32, uint8}) {
        if (second + 4 != first) {
          const auto x = random_input(random, {type}, {3, 6, 21, 5});
          check(resize_bilinear(x, {9, 4}, random_coords(random), {first, second}));
          check(resize_nearest(x, {9, 4}, random_coords(random), {first, second}));
          check(resize_antialiased(x, {9, 4}, {first, second}));
          check(letterbox(x, {9, 4}, 7, {first, second}));
        }
      }
    }
  }
}

TEST_CASE("resize: very thin and very wide images") {
  random_generator random(7);
  const std::vector<std::pair<extents, extents>> cases{
      {{2, 40'001, 1}, {3, 70'003}}, {{9001, 2, 3}, {4000, 1}}, {{2, 30'011, 3}, {2, 5}},
      {{1, 2, 3}, {2, 20'011}},      {{2, 2, 9001}, {3, 3}},    {{3, 5000, 4}, {5, 1777}}};
  for (const auto& [shape, size] : cases) {
    for (const auto type : {float32, uint8}) {
      const auto image = random_input(random, {type}, shape);
      check(resize_bilinear(image, size, random_coords(random)));
      check(resize_nearest(image, size, random_coords(random)));
      check(resize_antialiased(image, size));
    }
  }
}

TEST_CASE("nearest: indices come from exact ratios") {
  CHECK(resize_nearest(make_index_image(14), {1, 23}, half_pixel)->value.elements.at(11) == 7);
  check_values(resize_nearest(make_index_image(4), {1, 3}, half_pixel), {0, 2, 3});
  check_values(resize_nearest(make_index_image(4), {1, 3}, asymmetric), {0, 1, 2});
  check_values(resize_nearest(make_index_image(4), {1, 3}, align_corners), {0, 2, 3});
  check_values(resize_nearest(make_index_image(4), {1, 1}, align_corners), {0});
  for (std::size_t length = 1; length <= 24; ++length) {
    for (std::int64_t resized = 1; resized <= 24; ++resized) {
      for (const auto mode : all_coords) {
        check(resize_nearest(make_index_image(length), {1, resized}, mode));
      }
    }
  }
}

TEST_CASE("antialiased: weights are normalized over the indices that exist") {
  // At 4 to 2 the weights are 3, 3 and 1 sevenths.
  check_values(resize_antialiased(make_row_image(uint8, {0, 7, 14, 70}), {1, 2}), {5, 37});
  check_values(resize_antialiased(make_row_image(float32, {0, 12}), {1, 4}), {0, 3, 9, 12}, 12e-5);
}

TEST_CASE("antialiased: long filters keep their precision") {
  random_generator random(8);
  for (const auto& [shape, size] :
       {std::pair<extents, extents>{{2, 4000}, {2, 8}}, {{4000, 2}, {8, 2}}}) {
    check(resize_antialiased(uniform_input(random, {uint8}, shape, 250, 255), size));
    check(resize_antialiased(random_input(random, {int8}, shape), size));
  }
  for (const auto& shape : {extents{1, 1'000'000}, extents{1'000'000, 1}}) {
    const auto image = uniform_input(random, {float32}, shape, 0.1, 0.1001);
    CHECK(to_doubles(resize_antialiased(image, {1, 1})->value).at(0) ==
          doctest::Approx(0.10005).epsilon(2e-6));
    CHECK(resize_antialiased(uniform_input(random, {uint8}, shape, 255, 255), {1, 1})
              ->value.elements.at(0) == 255);
  }
}

TEST_CASE("antialiased: bytes keep their precision at every filter length") {
  random_generator random(10);
  for (std::int64_t tenths = 5; tenths < 350; tenths += random.int_between(1, 19)) {
    const extents shape{(4 * tenths / 10) + 1, (5 * tenths / 10) + 1, 3};
    for (const double lowest : {0, 254}) {
      check(resize_antialiased(uniform_input(random, {uint8}, shape, lowest, 255), {4, 5}));
    }
    check(resize_antialiased(random_input(random, {int8}, shape), {4, 5}));
  }
}

TEST_CASE("antialiased: bytes keep their precision at hard edges, over several blocks of rows") {
  random_generator random(12);
  for (const std::int64_t height : {141, 152, 333, 490, 577, 1119}) {
    doubles stripes;
    for (double level = 0; std::ssize(stripes) < height * 21; level = 255 - level) {
      stripes.insert(stripes.end(), reference::as_index(21 * random.int_between(1, 30)), level);
    }
    stripes.resize(reference::as_index(height * 21));
    check(resize_antialiased(input({uint8}, {height, 7, 3}, stripes), {35, 5}));
  }
}

TEST_CASE("antialiased: a long filter reads a lazy input in any number of bands") {
  random_generator random(11);
  for (const auto type : {uint8, float32}) {
    for (const std::int64_t height : {70, 200, 500}) {
      const auto half = uniform_input(random, {type}, {height, 13, 3}, 0, 255);
      CHECK_NOTHROW(verify(resize_antialiased(concat(1, {half, half}), {7, 3}), random, 12));
    }
  }
}

TEST_CASE("letterbox: the content is centered, with the odd padding last") {
  check_values(letterbox(make_row_image(uint8, {1, 2}), {4, 2}, 9), {9, 9, 1, 2, 9, 9, 9, 9});
  check_values(letterbox(input({int8, {0.5F, 3}}, {2, 1}, {1, 2}), {2, 2}, -7), {1, -7, 2, -7});
  random_generator random(9);
  for (const auto type : {float32, uint8, int8, int16}) {
    check(letterbox(random_input(random, {type}, {2, 27, 48, 3}), {40, 40}, 114));
    check(letterbox(random_input(random, {type}, {100, 1, 3}), {10, 10}, 114));
  }
}

TEST_CASE("resize: an output size of 0 gives an empty result") {
  for (const auto& x : {zeros({float32}, {3, 4, 2}), zeros({uint8}, {0, 4, 2})}) {
    check_values(resize_bilinear(x, {0, 5}, half_pixel), {});
    check_values(resize_nearest(x, {0, 5}, align_corners), {});
    check_values(resize_antialiased(x, {0, 5}), {});
  }
  check_values(letterbox(zeros({float32}, {3, 4, 2}), {0, 5}, 1), {});
  check_values(resize_bilinear(zeros({uint8}, {3, 4, 0}), {5, 5}, asymmetric), {});
}

TEST_CASE("resize: bad sizes and axes are rejected") {
  const auto check_rejections = [](const char* name, const auto& resize) {
    const auto image = zeros({float32}, {3, 4, 2});
    CHECK_REJECTED(resize(image, {-7, 4}, {}), name, "-7");
    CHECK_REJECTED(resize(image, {4}, {}), name);
    CHECK_REJECTED(resize(image, {4, 4, 4}, {0, 1, 2}), name);
    CHECK_REJECTED(resize(image, {4, 4}, {0}), name);
    CHECK_REJECTED(resize(image, {4, 4}, {0, 3}), name, "axis", "3");
    CHECK_REJECTED(resize(image, {4, 4}, {1, -2}), name, "ax");
    CHECK_REJECTED(resize(zeros({float32}, {3}), {4, 4}, {}), name);
    CHECK_REJECTED(resize(zeros({float32}, {0, 4}), {4, 4}, {}), name);
  };
  using image = const expression&;
  using pair = const extents&;
  check_rejections("resize_bilinear", [](image x, pair size, pair axes) {
    resize_bilinear(x, size, half_pixel, axes);
  });
  check_rejections("resize_nearest", [](image x, pair size, pair axes) {
    resize_nearest(x, size, half_pixel, axes);
  });
  check_rejections("resize_antialiased",
                   [](image x, pair size, pair axes) { resize_antialiased(x, size, axes); });
  check_rejections("letterbox", [](image x, pair size, pair axes) { letterbox(x, size, 0, axes); });
}

}  // namespace
}  // namespace harness
