// Turns a camera's NV12 frame into a detector's 1x3x640x640 input, in one pass. The RGB image never
// exists: only the rows that the resize reads are converted.
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include <tensorops/tensorops.hpp>

#include "support/npy_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

constexpr int input_size = 640;
constexpr int padding_value = 114;  // Ultralytics' padding value

// The chroma plane follows the luma plane, and rows of both are `stride` bytes apart.
struct frame_format {
  std::int64_t width;
  std::int64_t height;
  std::int64_t stride;

  [[nodiscard]] to::dims get_chroma_shape() const { return {(height + 1) / 2, (width + 1) / 2, 2}; }

  // The last row needs no padding.
  [[nodiscard]] std::int64_t get_min_size() const {
    return (height + get_chroma_shape()[0] - 1) * stride + 2 * get_chroma_shape()[1];
  }
};

auto make_model_input(const std::uint8_t* frame, const frame_format& format) {
  const to::view<const std::uint8_t> y(frame, {format.height, format.width}, {format.stride, 1});
  const to::view<const std::uint8_t> uv(frame + format.height * format.stride,
                                        format.get_chroma_shape(), {format.stride, 2, 1});
  const auto rgb = to::yuv_to_rgb(y, uv, to::color_space::bt601_limited);
  const auto square = to::letterbox(rgb, {input_size, input_size}, padding_value);
  const auto normalized = to::cast<float>(square) * (1.0f / 255);
  return to::reshape(to::transpose(normalized, {2, 0, 1}), {1, 3, input_size, input_size});
}

std::int64_t parse_extent(const char* name, const std::string& text) {
  std::int32_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [parsed_end, status] = std::from_chars(text.data(), end, value);
  if (status != std::errc() || parsed_end != end || value < 1) {
    throw std::invalid_argument(std::string(name) + " is '" + text +
                                "', but must be a positive 32-bit integer");
  }
  return value;
}

std::vector<std::uint8_t> read_frame(const std::string& path, const frame_format& format) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::vector<std::uint8_t> frame(std::istreambuf_iterator<char>(file), {});
  if (std::ssize(frame) < format.get_min_size()) {
    throw std::runtime_error(path + " has " + std::to_string(frame.size()) +
                             " bytes, but the frame requires " +
                             std::to_string(format.get_min_size()));
  }
  return frame;
}

void preprocess(const example::arguments& args) {
  if (args.size() != 5) {
    throw std::invalid_argument("usage: nv12_input FRAME.nv12 WIDTH HEIGHT STRIDE OUT.npy");
  }
  const frame_format format{parse_extent("WIDTH", args[1]), parse_extent("HEIGHT", args[2]),
                            parse_extent("STRIDE", args[3])};
  if (format.stride < 2 * format.get_chroma_shape()[1]) {
    throw std::invalid_argument("STRIDE must be at least WIDTH, rounded up to an even number");
  }
  const std::vector<std::uint8_t> frame = read_frame(args[0], format);
  example::write_npy(args[4], to::eval(make_model_input(frame.data(), format)));
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(preprocess, argc, argv); }
