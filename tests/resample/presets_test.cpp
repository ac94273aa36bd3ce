// resize with presets.
#include <algorithm>
#include <fstream>
#include <numeric>

#include "harness/checks.hpp"
#include "resample/ops.hpp"

namespace harness {
namespace {

using enum reference::preset;

constexpr std::array byte_exact_presets{pillow_bilinear, pillow_bicubic, pillow_lanczos,
                                        torchvision_bilinear, torchvision_bicubic};

doubles read_values(std::istream& file, std::int64_t count) {
  doubles values(reference::as_index(count));
  for (auto& value : values) {
    file >> value;
  }
  return values;
}

TEST_CASE("presets: the recorded results of Pillow, PyTorch and OpenCV") {
  std::ifstream file(TENSOROPS_VECTORS_DIR "/presets.txt");
  std::string name;
  std::getline(file, name);  // the versions
  int case_count = 0;
  for (extents shape(3), size(2); file >> shape[0] >> shape[1] >> shape[2] >> size[0] >> size[1];) {
    const auto image = input({uint8}, shape, read_values(file, reference::element_count(shape)));
    for (; file >> name && name != "end"; ++case_count) {
      const auto* const found = std::ranges::find(reference::preset_names, name);
      const auto method = static_cast<preset>(found - reference::preset_names.data());
      check_values(resize(image, size, method), read_values(file, size[0] * size[1] * shape[2]),
                   method >= opencv_linear ? 1 : 0);
    }
  }
  CHECK(case_count >= 70);
}

TEST_CASE("presets: bicubic, and area") {
  check_values(resize(input({uint8}, {1, 6}, {0, 40, 200, 255, 90, 10}), {1, 3}, pillow_bicubic),
               {32, 207, 69});
  const auto ramp = input({uint8}, {1, 6}, {0, 30, 90, 200, 100, 0});
  check_values(resize(ramp, {1, 2}, opencv_area), {40, 100});
  check_values(resize(ramp, {1, 4}, opencv_area), {10, 70, 167, 33});
}

TEST_CASE("presets: every channel count, with widths around each vector size") {
  random_generator random(1);
  for (const auto& shape : get_image_shapes()) {
    const auto image = random_input(random, {uint8}, shape);
    const extents size{random.int_between(1, 5), random.int_between(1, (2 * shape[1]) + 9)};
    check(resize(random.one_in(3) ? flip(image, -1) : image, size,
                 byte_exact_presets.at(random.index_below(5))));
    const auto type = random.choose({float32, uint8, int8, int16, uint16});
    const auto other = random_input(random, {type}, shape);
    check(resize(other, size, draw_preset(random)));
  }
}

TEST_CASE("presets: several blocks of rows and panels of columns, up and down") {
  random_generator random(2);
  for (const std::int64_t channels : {1, 2, 3, 4, 5}) {
    const auto image = random_input(random, {uint8}, {75, 263, channels});
    for (const auto name : {pillow_bicubic, torchvision_bilinear, opencv_cubic}) {
      check(resize(image, {random.int_between(3, 74), random.int_between(3, 262)}, name));
      check(resize(flip(image, -1), {random.int_between(76, 230), random.int_between(264, 330)},
                   name));
    }
  }
}

TEST_CASE("presets: bilinear upscaling, on both sides of the limits of its two-tap kernel") {
  random_generator random(6);
  for (const auto name : {pillow_bilinear, torchvision_bilinear}) {
    for (std::int64_t width = 1; width < 150; width += random.int_between(1, 9)) {
      const auto image = random_input(random, {uint8}, {7, width, random.int_between(1, 5)});
      const extents size{random.int_between(7, 40), random.int_between(width, 3 * width)};
      check(resize(random.one_in(3) ? flip(image, -1) : image, size, name));
    }
    for (const std::int64_t width : {8191, 8192, 16384}) {
      check(resize(random_input(random, {uint8}, {2, 8001}), {3, width}, name));
    }
    // Planes that are interleaved in the output become wide pixels.
    check(transpose(resize(random_input(random, {uint8}, {24, 5, 9}), {11, 20}, name, {1, 2}),
                    {1, 2, 0}));
  }
}

TEST_CASE("presets: extreme ratios, on both sides of Pillow's change of pass order") {
  random_generator random(3);
  const std::vector<std::pair<extents, extents>> cases{
      {{300, 3, 3}, {7, 5}},    {{301, 3, 3}, {7, 5}},  {{301, 3, 1}, {302, 5}},
      {{2, 9001, 3}, {3, 1}},   {{9001, 2, 1}, {1, 3}}, {{1, 1, 4}, {40, 700}},
      {{2, 3, 1}, {17'001, 2}}, {{2, 2, 701}, {3, 3}}};
  for (const auto& [shape, size] : cases) {
    const auto image = random_input(random, {uint8}, shape);
    for (const auto name : byte_exact_presets) {
      check(resize(image, size, name));
    }
  }
}

TEST_CASE("presets: the second of the axes is filtered first") {
  random_generator random(4);
  const auto image = random_input(random, {uint8}, {23, 31, 3});
  const auto swapped = resize(image, {17, 9}, pillow_bicubic, {1, 0});
  check(swapped);
  CHECK(swapped->value.elements != resize(image, {9, 17}, pillow_bicubic, {0, 1})->value.elements);
}

TEST_CASE("presets: PyTorch's precision comes from the whole axis, also under a crop") {
  random_generator random(5);
  for (std::int64_t width = 90; width < 700; width += random.int_between(5, 40)) {
    const auto image = random_input(random, {uint8}, {2, width, 3});
    for (const auto name : {torchvision_bilinear, torchvision_bicubic}) {
      check(center_crop(resize(image, {2, 120}, name), {2, 20}, crop_offset::floor));
    }
  }
}

TEST_CASE("presets: nearest indices have the frameworks' rounding errors, for any element type") {
  for (std::int64_t length = 1; length <= 130; length += 3) {
    doubles indices(reference::as_index(length));
    std::ranges::iota(indices, 0);
    const auto image = input({int32}, {1, length}, indices);
    for (const std::int64_t width : {1, 6, 14, 23, 44, 82}) {
      for (const auto name : {pillow_nearest, pytorch_nearest, opencv_nearest}) {
        check(resize(image, {1, width}, name));
      }
    }
  }
}

TEST_CASE("presets: bad arguments are rejected") {
  const auto image = zeros({uint8}, {3, 4, 2});
  CHECK_REJECTED(resize(image, {2, 2}, static_cast<preset>(11)), "resize", "11", "preset");
  CHECK_REJECTED(resize(image, {-7, 2}, pillow_bicubic), "resize", "-7");
  CHECK_REJECTED(resize(image, {2, 2}, pillow_bicubic, {1, 1}), "resize", "ax");
  CHECK_REJECTED(resize(image, {2, (1 << 30) + 1}, pillow_bicubic), "resize", "1073741825");
  CHECK_REJECTED(resize(zeros({uint8}, {0, 4}), {2, 2}, pillow_bicubic), "resize", "empty");
  CHECK_REJECTED(resize(zeros({int32}, {3, 4}), {2, 2}, pillow_bicubic), "resize", "cast<T>");
  check_values(resize(image, {0, 5}, pillow_bicubic), {});
}

}  // namespace
}  // namespace harness
