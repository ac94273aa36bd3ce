// The C++ of docs/resizing.md, with checks of what its comments say.
#include <array>
#include <cstdint>

#include <tensorops/tensorops.hpp>

#include "snippets/expect.hpp"

namespace to = tensorops;

namespace {

using bytes = xt::xarray<std::uint8_t>;

void check_presets() {
  const bytes x{{0, 40, 200, 255, 90, 10}};
  const bytes small = to::resize(x, {1, 3}, to::preset::pillow_bicubic);  // {32, 207, 69}
  expect(small == bytes{{32, 207, 69}});
}

void check_options() {
  const bytes x{{0, 32, 64}};
  const to::resize_options linear{.filter = to::filter::linear, .coords = to::coords::half_pixel};
  const bytes to_size = to::resize(x, {1, 4}, linear);                      // {0, 20, 44, 64}
  const bytes by_scale = to::resize(x, to::scale_factors{1, 1.5}, linear);  // {0, 16, 37, 59}
  expect(to_size == bytes{{0, 20, 44, 64}});
  expect(by_scale == bytes{{0, 16, 37, 59}});
}

void check_letterbox() {
  const bytes frame = bytes::from_shape({1080, 1920, 3});
  const std::array<std::uint8_t, 3> color{124, 116, 104};
  const auto boxed = to::letterbox(frame, {640, 640}, color, {.stride = 32});  // [384, 640, 3]
  expect(boxed.shape() == to::dims{384, 640, 3});
}

}  // namespace

int main() {
  check_presets();
  check_options();
  check_letterbox();
}
