// The preprocessing of five vision models, with the tensors of transformers and timm. Each function
// takes a uint8 RGB image of shape [height, width, 3], and returns a float CHW expression.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <tensorops/ops.hpp>

namespace models {

namespace to = tensorops;

inline constexpr std::array imagenet_mean{0.485F, 0.456F, 0.406F};
inline constexpr std::array imagenet_deviation{0.229F, 0.224F, 0.225F};

to::dims get_size(const auto& rgb) { return {rgb.shape()[0], rgb.shape()[1]}; }

// transformers folds the division by 255 into the mean and the deviation.
auto normalize_as_transformers(auto pixels) {
  constexpr std::array mean{0.485F * 255, 0.456F * 255, 0.406F * 255};
  constexpr std::array deviation{0.229F * 255, 0.224F * 255, 0.225F * 255};
  return to::transpose((to::cast<float>(pixels) - auto(mean)) / auto(deviation), {2, 0, 1});
}

// microsoft/resnet-50 and facebook/dinov2-small
auto make_resnet50_input(const auto& rgb) {
  const auto size = to::fit_shortest_edge(get_size(rgb), 256);
  const auto resized = to::resize(rgb, size, to::preset::torchvision_bicubic, {0, 1});
  return normalize_as_transformers(to::center_crop(resized, {224, 224}, to::crop_offset::floor));
}

// google/vit-base-patch16-224
auto make_vit_input(const auto& rgb) {
  const auto resized = to::resize(rgb, {224, 224}, to::preset::torchvision_bilinear, {0, 1});
  return to::transpose((to::cast<float>(resized) - 127.5F) / 127.5F, {2, 0, 1});
}

// The shorter side becomes 800, unless the longer side would then exceed 1333.
inline to::dims get_detr_size(const to::dims& size) {
  const auto shorter = static_cast<double>(std::min(size[0], size[1]));
  const auto longer = static_cast<double>(std::max(size[0], size[1]));
  if (longer / shorter * 800 <= 1333) return to::fit_shortest_edge(size, 800);
  const double edge = 1333 * shorter / longer;
  if (std::rint(edge) == shorter) return size;
  const to::dims wide{std::llrint(edge), static_cast<to::index_t>(edge * longer / shorter)};
  return size[0] < size[1] ? wide : to::dims{wide[1], wide[0]};
}

// facebook/detr-resnet-50
auto make_detr_input(const auto& rgb) {
  const auto size = get_detr_size(get_size(rgb));
  return normalize_as_transformers(to::resize(rgb, size, to::preset::torchvision_bilinear, {0, 1}));
}

// timm/resnet18.a1_in1k
auto make_resnet18_input(const auto& rgb) {
  const auto size = to::fit_shortest_edge(get_size(rgb), 235);
  const auto resized = to::resize(rgb, size, to::preset::pillow_bicubic, {0, 1});
  const auto crop = to::center_crop(resized, {224, 224}, to::crop_offset::nearest_even);
  const auto scaled = to::cast<float>(crop) / 255.0F;
  return to::transpose((scaled - imagenet_mean) / imagenet_deviation, {2, 0, 1});
}

}  // namespace models
