// Turns a segmentation model's logits into a coloured mask of the image's size, in one pass. The
// upscaled logits, which would take 4 bytes for each class and pixel, are never stored.
#include <array>
#include <cstdint>
#include <stdexcept>

#include <tensorops/tensorops.hpp>

#include "support/image_file.hpp"
#include "support/npy_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

// PASCAL VOC's colours: the bits of a class go to R, G and B in turn, from the top bit down.
std::array<std::uint8_t, 256 * 3> make_bgr_palette() {
  std::array<std::uint8_t, 256 * 3> palette{};
  for (unsigned label = 0; label < 256; ++label) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      palette[3 * label + 2 - bit % 3] |=
          static_cast<std::uint8_t>((label >> bit & 1) << (7 - bit / 3));
    }
  }
  return palette;
}

void draw_mask(const example::arguments& args) {
  if (args.size() != 3) {
    throw std::invalid_argument("usage: coloured_mask LOGITS.npy IMAGE OUT.png");
  }
  const auto logits = example::read_npy<float>(args[0], 3);  // [classes, height, width]
  example::image image = example::read_image(args[1]);
  const auto colours = make_bgr_palette();
  const to::view<const std::uint8_t> palette(colours.data(), {256, 3});
  const to::dims size{image.height, image.width};

  const auto upscaled = to::resize_bilinear(logits, size, to::coords::half_pixel, {1, 2});
  const auto mask = to::lookup(to::argmax<std::uint8_t>(upscaled, 0), palette);

  to::assign(to::view<std::uint8_t>(image.bgr.data(), mask.shape()), mask);
  example::write_png(args[2], image, {});
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(draw_mask, argc, argv); }
