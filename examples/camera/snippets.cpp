// The code of docs/images.md, with checks of what the text says about it.
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include <tensorops/ops.hpp>

#include "snippets/expect.hpp"

namespace to = tensorops;

namespace {

template <class Expression>
bool has_values(const Expression& e, const std::vector<typename Expression::value_type>& expected) {
  std::vector<typename Expression::value_type> actual(
      static_cast<std::size_t>(to::element_count(e.shape())));
  to::assign(to::view(actual.data(), e.shape()), e);
  return actual == expected;
}

void convert_frames() {
  constexpr int height = 2, width = 2, stride = 4;
  const std::array<std::uint8_t, 8> packed{100, 90, 100, 200, 100, 90, 100, 200};
  const std::array<std::uint8_t, 6> luma{100, 100, 0, 0, 100, 100};
  const std::array<std::uint8_t, 2> chroma{90, 200};
  const auto *y_plane = luma.data(), *uv_plane = chroma.data(), *frame = packed.data();

  using bytes = to::view<const std::uint8_t>;
  const bytes y(y_plane, {height, width}, {stride, 1});
  const bytes uv(uv_plane, {(height + 1) / 2, (width + 1) / 2, 2}, {stride, 2, 1});
  auto from_nv12 = to::yuv_to_rgb(y, uv, to::color_space::bt601_limited);

  const bytes packed_y(frame, {height, width}, {stride, 2});
  const bytes packed_uv(frame + 1, {height, width / 2, 2}, {stride, 4, 2});
  auto from_yuyv = to::yuv_to_rgb(packed_y, packed_uv, to::color_space::bt601_limited);

  const std::vector<std::uint8_t> red{213, 54, 21, 213, 54, 21, 213, 54, 21, 213, 54, 21};
  expect(has_values(from_nv12, red) && has_values(from_yuyv, red));
}

void warp_images() {
  const std::array<float, 4> values{0, 10, 20, 30};
  const to::view<const float> row(values.data(), {1, 4, 1});
  const std::array<float, 4> corners{0, 0, 4, 1};
  const to::view<const float> boxes(corners.data(), {1, 4});

  // row is {0, 10, 20, 30}, and the one box is {0, 0, 4, 1}.
  auto shifted = to::warp_affine(row, {1, 0, 1.5, 0, 1, 0}, {1, 4}, 8);      // {8, 4, 5, 15}
  auto crops = to::crop_and_resize(row, boxes, {1, 2}, to::pad_mode::edge);  // {5, 25}

  expect(has_values(shifted, {8, 4, 5, 15}) && has_values(crops, {5, 25}));
}

void pad_rows() {
  const std::vector<int> x{1, 2, 3, 4};
  auto edge = to::pad(x, {2}, {1}, to::pad_mode::edge);        // {1, 1, 1, 2, 3, 4, 4}
  auto reflect = to::pad(x, {2}, {1}, to::pad_mode::reflect);  // {3, 2, 1, 2, 3, 4, 3}
  auto wrap = to::pad(x, {2}, {1}, to::pad_mode::wrap);        // {3, 4, 1, 2, 3, 4, 1}

  expect(has_values(edge, {1, 1, 1, 2, 3, 4, 4}) && has_values(reflect, {3, 2, 1, 2, 3, 4, 3}) &&
         has_values(wrap, {3, 4, 1, 2, 3, 4, 1}));
}

void move_blocks() {
  std::array<int, 8> values{};
  std::iota(values.begin(), values.end(), 0);
  const to::view<const int> x(values.data(), {8, 1, 1});

  // x has shape [8, 1, 1] and the values 0 to 7. Both results have shape [2, 2, 2].
  auto dcr = to::depth_to_space(x, 2, to::depth_order::dcr, 0);  // {0, 2, 4, 6, 1, 3, 5, 7}
  auto crd = to::depth_to_space(x, 2, to::depth_order::crd, 0);  // {0, 1, 2, 3, 4, 5, 6, 7}

  expect(has_values(dcr, {0, 2, 4, 6, 1, 3, 5, 7}) && has_values(crd, {0, 1, 2, 3, 4, 5, 6, 7}));
}

}  // namespace

int main() {
  convert_frames();
  warp_images();
  pad_rows();
  move_blocks();
}
