#include "harness/checks.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

using enum reference::color_space;

TEST_CASE("yuv_to_rgb: limited and full range") {
  const auto y = input({uint8}, {1, 1}, {100});
  const auto uv = input({uint8}, {1, 1, 2}, {90, 200});
  check_values(yuv_to_rgb(y, uv, bt601_limited), {213, 54, 21});
  check_values(yuv_to_rgb(y, uv, bt601_full), {201, 62, 33});
  const auto grey = input({uint8}, {1, 2, 2}, {128, 128, 128, 128});
  check_values(yuv_to_rgb(input({uint8}, {1, 2}, {16, 235}), grey, bt709_limited),
               {0, 0, 0, 255, 255, 255});
}

// All 65,536 chroma pairs, with a 2x2 block of luma each.
void check_all_chroma(color_space space,
                      const std::function<std::int64_t(std::int64_t)>& get_luma) {
  tensor uv{{uint8}, {256, 256, 2}, {}};
  tensor y{{uint8}, {512, 512}, {}};
  for (std::int64_t i = 0; i < 256 * 256; ++i) {
    uv.elements.insert(uv.elements.end(), {i / 256, i % 256});
  }
  for (std::int64_t i = 0; i < 512 * 512; ++i) {
    y.elements.push_back(get_luma((i / 512 % 2 * 2) + (i % 2)));
  }
  CHECK_NOTHROW(yuv_to_rgb(input(y), input(uv), space));
}

TEST_CASE("yuv_to_rgb: every chroma pair") {
  random_generator random(1);
  for (const auto space : {bt601_limited, bt601_full, bt709_limited, bt709_full}) {
    check_all_chroma(space, [&](std::int64_t corner) {
      return corner < 2 ? 255 * corner : random.int_below(256);
    });
  }
}

TEST_CASE("yuv_to_rgb: every colour" * doctest::test_suite("exhaustive")) {
  for (const auto space : {bt601_limited, bt601_full, bt709_limited, bt709_full}) {
    for (std::int64_t first = 0; first < 256; first += 4) {
      check_all_chroma(space, [=](std::int64_t corner) { return first + corner; });
    }
  }
}

TEST_CASE("yuv_to_rgb: every chroma layout, width, crop and output layout") {
  random_generator random(2);
  for (const std::int64_t width : {1, 2, 3, 15, 16, 17, 32, 33, 35, 63, 64, 66, 131}) {
    const auto height = random.int_between(1, 5) + (width < 64 ? random.choose({0, 6, 70}) : 0);
    const auto draw = [&](const extents& shape) { return random_input(random, {uint8}, shape); };
    const auto y = draw({height, width});
    const extents half{(height + 1) / 2, (width + 1) / 2};
    const auto nv12 = draw({half[0], half[1], 2});
    const auto u = draw(half);
    const auto planar = transpose(draw({2, half[0], half[1]}), {1, 2, 0});
    const auto planar_444 = transpose(draw({2, height, width}), {1, 2, 0});
    const auto packed = draw({height, 4 * half[1]});
    const auto get_luma = [&](std::int64_t first) { return slice(packed, 1, first, 2 * width, 2); };
    const auto get_chroma = [&](std::int64_t first) {
      return slice(reshape(packed, {height, half[1], 4}), 2, first, 4, 2);
    };
    const std::vector<std::pair<expression, expression>> frames{
        {y, nv12},
        {y, flip(nv12, -1)},
        {y, stack(-1, {u, draw(half)})},
        {y, planar},
        {y, planar_444},
        {y, draw({height, half[1], 2})},
        {y, draw({half[0], width, 2})},
        {get_luma(0), get_chroma(1)},
        {get_luma(0), flip(get_chroma(1), -1)},
        {get_luma(1), get_chroma(0)}};
    for (const auto& [luma, chroma] : frames) {
      const auto rgb = yuv_to_rgb(luma, chroma, bt709_limited);
      check(rgb);
      check(flip(rgb, -1));
      check(transpose(rgb, {2, 0, 1}));
      check(slice(slice(rgb, 1, 1, width), 0, 1, height));
      check(slice(rgb, 2, 1, 2));
      check(resize_bilinear(rgb, {2, 21}, coords::half_pixel));
    }
  }
}

TEST_CASE("yuv_to_rgb: narrow crops of many rows, at even and odd offsets") {
  random_generator random(3);
  const auto rgb = yuv_to_rgb(random_input(random, {uint8}, {301, 41}),
                              random_input(random, {uint8}, {151, 21, 2}), bt709_limited);
  for (std::int64_t width = 1; width <= 34; ++width) {
    const auto left = random.int_below(42 - width);
    const auto crop = slice(slice(rgb, 1, left, left + width), 0, random.int_below(2), 301);
    check(crop);
    check(random.one_in(2) ? flip(crop, -1) : transpose(crop, {2, 0, 1}));
  }
}

TEST_CASE("yuv_to_rgb: invalid arguments") {
  const auto y = zeros({uint8}, {4, 6});
  CHECK_REJECTED(yuv_to_rgb(y, zeros({uint8}, {2, 2, 2}), bt601_full), "yuv_to_rgb", "[2, 2, 2]",
                 "[4 or 2, 6 or 3, 2]");
  CHECK_REJECTED(yuv_to_rgb(y, zeros({uint8}, {2, 6}), bt601_full), "uv has shape [2, 6]");
  CHECK_REJECTED(yuv_to_rgb(y, zeros({uint8}, {2, 3, 3}), bt601_full), "uv has shape [2, 3, 3]");
  CHECK_REJECTED(yuv_to_rgb(zeros({uint8}, {4, 6, 1}), y, bt601_full), "y has shape [4, 6, 1]");
  CHECK_REJECTED(yuv_to_rgb(y, zeros({uint8}, {2, 3, 2}), static_cast<color_space>(4)),
                 "4 is not a color_space");
}

}  // namespace
}  // namespace harness
