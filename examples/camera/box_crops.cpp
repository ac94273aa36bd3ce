// Turns a detector's boxes into an Nx3x112x112 batch for a second model, in one pass.
#include <cstdint>
#include <stdexcept>

#include <tensorops/tensorops.hpp>

#include "support/image_file.hpp"
#include "support/npy_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

constexpr int crop_size = 112;

void crop_boxes(const example::arguments& args) {
  if (args.size() != 3) throw std::invalid_argument("usage: box_crops IMAGE BOXES.npy OUT.npy");
  const example::image frame = example::read_image(args[0]);
  const to::view<const std::uint8_t> bgr(frame.bgr.data(), {frame.height, frame.width, 3});
  // Rows of left, top, right and bottom. They need no clipping or other validation.
  const auto boxes = example::read_npy<float>(args[1], 2);

  const auto crops = to::crop_and_resize(bgr, boxes, {crop_size, crop_size}, 0);
  const auto rgb_planes = to::transpose(to::flip(crops, -1), {0, 3, 1, 2});
  const auto batch = to::cast<float>(rgb_planes) / 127.5f - 1.0f;

  example::write_npy(args[2], to::eval(batch));
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(crop_boxes, argc, argv); }
