// A camera frame to a detector's input.
#include <cstdint>
#include <tensorops/tensorops.hpp>

namespace to = tensorops;

void preprocess(const std::uint8_t* camera, float* model_input) {
  auto frame = to::view<const std::uint8_t>(camera, {1080, 1920, 3});
  auto rgb = to::letterbox(to::flip(frame, -1), {640, 640}, 114);
  auto chw = to::transpose(to::cast<float>(rgb) / 255.0F, {2, 0, 1});
  to::assign(to::view<float>(model_input, {3, 640, 640}), chw);
}
