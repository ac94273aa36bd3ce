// Turns an image into a YOLO-style detector's 1x3x640x640 input in one pass, and maps boxes that
// the detector returns back to image coordinates.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <tensorops/tensorops.hpp>

#include "support/image_file.hpp"
#include "support/npy_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

constexpr int input_size = 640;
constexpr int padding_value = 114;  // Ultralytics' padding value

// Lazy: the frame is read once, when the result is assigned.
auto make_model_input(const to::view<const std::uint8_t>& bgr_frame) {
  const auto rgb = to::flip(bgr_frame, -1);
  const auto square = to::letterbox(rgb, {input_size, input_size}, padding_value);
  const auto normalized = to::cast<float>(square) * (1.0f / 255);
  return to::reshape(to::transpose(normalized, {2, 0, 1}), {1, 3, input_size, input_size});
}

struct box {
  double left = 0, top = 0, right = 0, bottom = 0;
};

box map_to_frame(const box& detection, int height, int width) {
  const auto geometry = to::letterbox_geometry({height, width}, {input_size, input_size});
  const auto [top, left] = geometry.to_source({detection.top, detection.left});
  const auto [bottom, right] = geometry.to_source({detection.bottom, detection.right});
  // A box may extend into the border, which is outside the frame.
  const auto clip = [](double position, double limit) { return std::clamp(position, 0.0, limit); };
  return {clip(left, width), clip(top, height), clip(right, width), clip(bottom, height)};
}

box parse_box(const std::string& text) {
  box parsed;
  std::istringstream fields(text);
  if (!(fields >> parsed.left >> parsed.top >> parsed.right >> parsed.bottom) || !fields.eof()) {
    throw std::invalid_argument("'" + text + "': a box is four numbers, 'LEFT TOP RIGHT BOTTOM'");
  }
  return parsed;
}

void preprocess(const example::arguments& args) {
  if (args.size() < 2) {
    throw std::invalid_argument("usage: detector_input IMAGE OUT.npy ['LEFT TOP RIGHT BOTTOM']...");
  }
  std::vector<box> boxes(args.size() - 2);
  std::transform(args.begin() + 2, args.end(), boxes.begin(), parse_box);

  const example::image frame = example::read_image(args[0]);
  const to::view<const std::uint8_t> pixels(frame.bgr.data(), {frame.height, frame.width, 3});
  example::write_npy(args[1], to::eval(make_model_input(pixels)));

  for (const box& detection : boxes) {
    const box mapped = map_to_frame(detection, frame.height, frame.width);
    std::printf("%.1f %.1f %.1f %.1f\n", mapped.left, mapped.top, mapped.right, mapped.bottom);
  }
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(preprocess, argc, argv); }
