// The preprocessing pipeline that several benchmarks share.
#pragma once

#include <array>
#include <functional>

#include "arena.hpp"

namespace bench {

// In both functions, `step` is applied to each intermediate result.
template <class Image, class Step = std::identity>
auto normalize(const Image& image, Step step = {}) {
  static constexpr std::array mean{123.7F, 116.3F, 103.5F};
  static constexpr std::array gain{0.0171F, 0.0175F, 0.0174F};
  const auto real = step(to::cast<float>(image));
  const auto centered = step(real - to::view<const float>(mean.data(), {3}));
  return centered * to::view<const float>(gain.data(), {3});
}

// Crop, BGR to RGB, letterbox, normalize, HWC to CHW.
template <class Step = std::identity>
auto make_model_input(const to::view<const u8>& frame, const to::dims& size, Step step = {}) {
  const auto crop = step(to::slice(frame, 1, 100, -100));
  const auto rgb = step(to::flip(crop, -1));
  const auto letterboxed = step(to::letterbox(rgb, size, u8{114}));
  return to::transpose(step(normalize(letterboxed, step)), {2, 0, 1});
}

}  // namespace bench
