// The README's examples.
#include <array>
#include <cstdint>
#include <random>
#include <vector>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/generators/xbuilder.hpp>

#include "../models/model_inputs.hpp"
#include "expect.hpp"

#include <tensorops/tensorops.hpp>
namespace to = tensorops;

// The input of timm's ResNet-18, equal in every bit to its Python preprocessing, in one pass.
void preprocess(to::view<const std::uint8_t> rgb, float* model_input) {
  const std::array mean{0.485F, 0.456F, 0.406F};
  const std::array deviation{0.229F, 0.224F, 0.225F};
  auto size = to::fit_shortest_edge({rgb.shape()[0], rgb.shape()[1]}, 235);
  auto resized = to::resize(rgb, size, to::preset::pillow_bicubic);
  auto crop = to::center_crop(resized, {224, 224}, to::crop_offset::nearest_even);
  auto normalized = (to::cast<float>(crop) / 255.0F - mean) / deviation;
  to::assign(to::view<float>(model_input, {3, 224, 224}), to::transpose(normalized, {2, 0, 1}));
}

namespace {

void check_preprocess() {
  std::vector<std::uint8_t> pixels(480 * 640 * 3);
  std::minstd_rand generator(1);  // NOLINT(bugprone-random-generator-seed): a reproducible image
  for (std::uint8_t& value : pixels) value = static_cast<std::uint8_t>(generator());
  const to::view<const std::uint8_t> rgb(pixels.data(), {480, 640, 3});
  auto planes = xt::xarray<float>::from_shape({3, 224, 224});
  preprocess(rgb, planes.data());
  expect(planes == to::eval(models::make_resnet18_input(rgb)));
}

void check_neck() {
  const xt::xarray<float> deep = -4 * xt::ones<float>({1, 20, 20, 64});
  const xt::xarray<float> skip = 3 * xt::ones<float>({1, 40, 40, 32});
  const xt::xarray<float> alpha = xt::ones<float>({96}) / 4;

  auto neck = to::concat(-1, to::upsample(deep, {2, 2}, {1, 2}), skip);  // lazy: nothing runs yet
  xt::xarray<float> y = to::prelu(neck, alpha);                          // xtensor in, xtensor out

  expect(to::dims(y.shape()) == to::dims{1, 40, 40, 96});
  expect(y(0, 39, 39, 63) == -1 && y(0, 39, 39, 64) == 3);
}

}  // namespace

int main() {
  check_preprocess();
  check_neck();
}
