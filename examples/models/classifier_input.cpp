// Turns an image file into the input tensor of timm's ResNet-18, and saves it for NumPy.
#include <cstdint>
#include <fstream>
#include <stdexcept>

#include <tensorops/tensorops.hpp>
#include <xtensor/io/xnpy.hpp>

#include "models/model_inputs.hpp"
#include "support/image_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

void write_classifier_input(const example::arguments& args) {
  if (args.size() != 2) throw std::invalid_argument("usage: classifier_input IMAGE OUTPUT.npy");
  const example::image image = example::read_image(args[0]);
  const to::view<const std::uint8_t> bgr(image.bgr.data(), {image.height, image.width, 3});
  const xt::xarray<float> batch =
      to::reshape(models::make_resnet18_input(to::flip(bgr, -1)), {1, 3, 224, 224});

  std::ofstream file(args[1], std::ios::binary);
  file << xt::dump_npy(batch);
  file.close();
  if (!file) throw std::runtime_error(args[1] + ": cannot be written");
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(write_classifier_input, argc, argv); }
