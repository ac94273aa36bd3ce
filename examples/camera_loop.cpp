// A camera loop with rotating buffers. The plan is made once; each run only takes new addresses.
#include <array>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <tensorops/ops.hpp>

#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

constexpr int height = 360, width = 640, side = 320;

// Stands in for a driver that fills three buffers in turn.
class camera {
 public:
  to::view<const std::uint8_t> capture() {
    std::vector<std::uint8_t>& buffer = buffers_.at(frame_count_++ % buffers_.size());
    buffer.resize(std::size_t{height} * width * 3);
    std::iota(buffer.begin(), buffer.end(), static_cast<std::uint8_t>(frame_count_));
    return {buffer.data(), {height, width, 3}};
  }

 private:
  std::array<std::vector<std::uint8_t>, 3> buffers_;
  std::size_t frame_count_ = 0;
};

void run_camera_loop(const example::arguments& /*args*/) {
  camera source;
  std::vector<float> buffer(std::size_t{3} * side * side);
  std::vector<float> expected(buffer.size());
  const to::view<float> output(buffer.data(), {3, side, side});

  const auto preprocess = [](auto frame) {
    auto rgb = to::letterbox(to::flip(frame, -1), {side, side}, 114);
    return to::transpose(to::cast<float>(rgb) / 255.0F, {2, 0, 1});
  };
  to::plan plan = to::make_plan(preprocess, output, source.capture());  // reads nothing yet
  for (int i = 0; i < 6; ++i) {
    const auto frame = source.capture();  // another address, with the same shape and strides
    plan.run(output, frame);              // no set-up and no allocation

    to::assign(to::view<float>(expected.data(), output.shape()), preprocess(frame));
    if (buffer != expected) throw std::runtime_error("the plan and assign differ");
  }
  std::cout << plan.describe();
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(run_camera_loop, argc, argv); }
