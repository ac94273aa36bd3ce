// Writes an image classifier's input directly into ONNX Runtime's own buffer: centre crop, BGR to
// RGB, antialiased resize, ImageNet normalization and HWC to CHW, with no intermediate tensor.
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <span>
#include <stdexcept>

#include <tensorops/ops.hpp>

#include "support/image_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

constexpr std::int64_t input_size = 224;
constexpr std::array<std::int64_t, 4> input_shape{1, 3, input_size, input_size};
constexpr std::array imagenet_mean{123.675f, 116.28f, 103.53f};
constexpr std::array imagenet_deviation{58.395f, 57.12f, 57.375f};

auto make_model_input(const example::image& frame) {
  const to::view<const std::uint8_t> bgr(frame.bgr.data(), {frame.height, frame.width, 3});
  const int crop = std::min(frame.height, frame.width);
  const int top = (frame.height - crop) / 2, left = (frame.width - crop) / 2;
  const auto square = to::slice(to::slice(bgr, 0, top, top + crop), 1, left, left + crop);
  const auto resized = to::resize_antialiased(to::flip(square, -1), {input_size, input_size});
  const auto normalized = (to::cast<float>(resized) - imagenet_mean) / imagenet_deviation;
  return to::reshape(to::transpose(normalized, {2, 0, 1}), input_shape);
}

void classify(const example::arguments& args) {
  if (args.size() != 2) throw std::invalid_argument("usage: onnxruntime_input MODEL.onnx IMAGE");
  const example::image frame = example::read_image(args[1]);
  const Ort::Env environment;
  Ort::Session session(environment, args[0].c_str(), Ort::SessionOptions());
  const Ort::AllocatorWithDefaultOptions allocator;

  auto input = Ort::Value::CreateTensor<float>(allocator, input_shape.data(), input_shape.size());
  to::assign(to::view<float>(input.GetTensorMutableData<float>(), input_shape),
             make_model_input(frame));

  const auto input_name = session.GetInputNameAllocated(0, allocator);
  const auto output_name = session.GetOutputNameAllocated(0, allocator);
  const std::array<const char*, 2> names{input_name.get(), output_name.get()};
  const auto outputs = session.Run(Ort::RunOptions(), &names[0], &input, 1, &names[1], 1);
  const std::span scores(outputs[0].GetTensorData<float>(),
                         outputs[0].GetTensorTypeAndShapeInfo().GetElementCount());
  for (const float score : scores) std::printf("%.4f\n", static_cast<double>(score));
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(classify, argc, argv); }
