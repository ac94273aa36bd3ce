// What the checked expressions cannot show: other element types, fusion, and exact buffer ends.
#include <algorithm>
#include <limits>

#include "harness/counting_op.hpp"
#include "harness/guarded_pages.hpp"

namespace harness {
namespace {

using byte_view = to::view<const std::uint8_t>;
constexpr auto bt601 = to::color_space::bt601_limited;

// The number of elements that `consume(image)` requests from a lazy image of `shape`.
std::int64_t count_requested_elements(const to::dims& shape, const auto& consume) {
  const std::uint8_t zero = 0;
  evaluation_counts counts;
  const byte_view image(&zero, shape, to::dims::filled(shape.size(), 0));
  to_vector(consume(count_evaluations(image, counts)));
  return counts.elements;
}

TEST_CASE("yuv_to_rgb: a camera buffer whose last chroma row is short") {
  for (const int width : {3, 131}) {
    const int stride = width + 3;
    const guarded_pages pages(1, 4096, std::byte{100});
    const auto* const end =
        reinterpret_cast<const std::uint8_t*>(std::to_address(pages.row(0).end()));
    const byte_view y(end - (3 * width), {3, width});
    const byte_view uv(end - stride - (width + 1), {2, (width + 1) / 2, 2}, {stride, 2, 1});
    bytes expected;
    for (int i = 0; i < 3 * width; ++i) {
      expected.insert(expected.end(), {53, 132, 41});  // 53.1, 131.5 and 41.3
    }
    const bytes actual = to_vector(to::yuv_to_rgb(y, uv, bt601));
    CHECK(std::ranges::equal(actual, expected, [](int a, int b) { return std::abs(a - b) <= 1; }));
  }
}

TEST_CASE("yuv_to_rgb: a resize converts only the rows that it reads") {
  const std::uint8_t grey = 128;
  const byte_view uv(&grey, {540, 960, 2}, {0, 0, 0});
  const auto count = count_requested_elements({1080, 1920}, [&](const auto& y) {
    return to::resize_bilinear(to::yuv_to_rgb(y, uv, bt601), {100, 224}, to::coords::half_pixel);
  });
  CHECK(count <= 2 * 100 * 1920);
  CHECK(count >= 100 * 224);
}

TEST_CASE("warp: a lazy image is computed in part, or once") {
  const auto crop = [](const floats& corners) {
    const to::view<const float> boxes(corners.data(), {std::ssize(corners) / 4, 4});
    return count_requested_elements(
        {400, 600, 1}, [&](const auto& x) { return to::crop_and_resize(x, boxes, {50, 50}, 0); });
  };
  CHECK(crop({10, 10, 60, 60, 300, 200, 350, 250}) <= 2 * 52 * 52);
  CHECK(crop({0, 0, 600, 400, 5, 5, 590, 390, 9, 9, 580, 380}) == 400 * 600);
  const auto rotate = [](const auto& x) {
    return to::warp_affine(x, {0.8, 0.6, -60, -0.6, 0.8, 220}, {400, 600}, 0);
  };
  CHECK(count_requested_elements({400, 600}, rotate) == 400 * 600);
}

TEST_CASE("argmax and pad compute a lazy input once") {
  for (const int axis : {0, 1, 2}) {
    CHECK(count_requested_elements({21, 300, 200}, [=](const auto& x) {
            return to::argmax<int>(x, axis);
          }) == 21 * 300 * 200);
  }
  const auto pad = [](const auto& x) { return to::pad(x, {3, 3}, {3, 3}, to::pad_mode::reflect); };
  CHECK(count_requested_elements({100, 200}, pad) == 100 * 200);
}

TEST_CASE("pad: a slice of a huge result") {
  constexpr std::int64_t amount = 3'000'000'000'000'000'000;
  const auto padded = to::pad(bytes{1, 2, 3}, {amount}, {amount}, to::pad_mode::wrap);
  CHECK(to_vector(to::slice(padded, 0, 1, 6)) == bytes{2, 3, 1, 2, 3});
  CHECK(to_vector(to::slice(padded, 0, -2, 2 * amount + 3)) == bytes{2, 3});
}

TEST_CASE_TEMPLATE("argmax: wide element types", T, double, std::uint32_t, unsigned long long) {
  std::vector<T> values(std::size_t{9} * 70, T{1});
  values[(4 * 70) + 66] = std::numeric_limits<T>::max();
  values[(7 * 70) + 66] = std::numeric_limits<T>::max() / 2;
  bytes rows(70);
  rows[66] = 4;
  CHECK(to_vector(to::argmax<std::uint8_t>(make_view(values, {9, 70}), 0)) == rows);
  CHECK(to_vector(to::argmax<std::uint8_t>(make_view(values, {9, 70}), 1)) ==
        bytes{0, 0, 0, 0, 66, 0, 0, 66, 0});
}

TEST_CASE("warp: an image beyond the size limit") {
  const std::uint8_t value = 0;
  const byte_view x(&value, {1, (std::int64_t{1} << 31) + 1}, {0, 0});
  CHECK_ERROR(to::warp_affine(x, {1, 0, 0, 0, 1, 0}, {1, 1}, 0), "warp_affine", "2147483648");
  CHECK_ERROR(to::warp_affine(byte_view(&value, {1, 1}), {1, 0, 0, 0, 1, 0}, {1, 1}, 256),
              "warp_affine", "256");
}

}  // namespace
}  // namespace harness
