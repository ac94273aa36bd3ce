// Applies each operator family to a photograph, and writes the results side by side.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <tensorops/ops.hpp>

#include "support/image_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

using pixels = to::view<const std::uint8_t>;

constexpr int panel_height = 256, panel_width = 384, caption_height = 28, zoom = 8;

pixels make_view(const example::image& source) {
  return {source.bgr.data(), {source.height, source.width, 3}};
}

std::string format_shape(const to::dims& shape) {
  return std::to_string(shape[0]) + 'x' + std::to_string(shape[1]) + 'x' + std::to_string(shape[2]);
}

// Evaluates `result` into a new image, and prints its shapes and the minimum time of 10 runs.
example::image run_step(const char* name, const pixels& input, const auto& result) {
  const to::dims shape = result.shape();
  example::image out{static_cast<int>(shape[0]), static_cast<int>(shape[1]),
                     std::vector<std::uint8_t>(static_cast<std::size_t>(shape[0] * shape[1] * 3))};
  auto min_duration = std::chrono::duration<double, std::micro>::max();
  for (int run = 0; run < 10; ++run) {
    const auto start = std::chrono::steady_clock::now();
    to::assign(to::view<std::uint8_t>(out.bgr.data(), shape), result);
    min_duration =
        std::min<decltype(min_duration)>(min_duration, std::chrono::steady_clock::now() - start);
  }
  std::printf("%-28s %12s -> %-12s %8.1f us\n", name, format_shape(input.shape()).c_str(),
              format_shape(shape).c_str(), min_duration.count());
  return out;
}

// Values below mid-grey are the negative ones. Blue keeps its shadows and red has them inverted.
auto lift_shadows(const pixels& photo) {
  const auto centred = to::cast<float>(photo) - 128.0f;
  return to::cast<std::uint8_t>(to::prelu(centred, std::vector{1.0f, 0.4f, -0.5f}) + 128.0f);
}

auto rotate_channels(const pixels& photo) {
  const auto plane = [&](int channel) {
    return to::reshape(to::slice(photo, -1, channel, channel + 1), {panel_height, panel_width});
  };
  return to::stack(-1, plane(2), plane(0), plane(1));
}

// The same codes represent darker values on the left and brighter ones on the right.
auto concat_exposures(const pixels& photo) {
  const auto left = to::slice(photo, 1, 0, panel_width / 2);
  const auto right = to::slice(photo, 1, panel_width / 2, panel_width);
  return to::concat(1, to::quant{1.0f, 0}, to::quantized(left, to::quant{0.6f, 0}),
                    to::quantized(right, to::quant{1.5f, 0}));
}

// The photograph's green as luma, and every hue as chroma.
auto tint_with_chroma(const pixels& photo, std::vector<std::uint8_t>& chroma) {
  constexpr int rows = panel_height / 2, columns = panel_width / 2;
  for (int i = 0; i < rows * columns; ++i) {
    chroma.push_back(static_cast<std::uint8_t>(64 + i % columns * 128 / columns));
    chroma.push_back(static_cast<std::uint8_t>(64 + i / columns * 128 / rows));
  }
  const auto luma = to::reshape(to::slice(photo, -1, 1, 2), {panel_height, panel_width});
  const pixels uv(chroma.data(), {rows, columns, 2});
  return to::flip(to::yuv_to_rgb(luma, uv, to::color_space::bt601_full), -1);
}

// [rows * columns, h, w, 3] as one panel.
auto arrange_grid(const auto& images, int rows, int columns) {
  const auto grid = to::reshape(images, {rows, columns, images.shape()[1], images.shape()[2], 3});
  return to::reshape(to::transpose(grid, {0, 2, 1, 3, 4}), {panel_height, panel_width, 3});
}

// Six boxes. The fifth is reversed, and the sixth is partly outside the image.
auto crop_boxes(const pixels& photo) {
  static constexpr std::array<float, 24> corners{64,  0,  320, 256, 96.5f, 48.5f, 192.5f, 144.5f,
                                                 200, 60, 280, 140, 170,   150,   250,    230,
                                                 320, 0,  64,  256, -60,   -60,   200,    200};
  const to::view<const float> boxes(corners.data(), {6, 4});
  return arrange_grid(to::crop_and_resize(photo, boxes, {128, 128}, 114), 2, 3);
}

// Each pixel of a 2x2 block goes to its own quarter of the panel.
auto split_blocks(const pixels& photo) {
  const auto deep = to::space_to_depth(photo, 2, to::depth_order::dcr, -1);
  const auto phases = to::reshape(deep, {panel_height / 2, panel_width / 2, 4, 3});
  return arrange_grid(to::transpose(phases, {2, 0, 1, 3}), 2, 2);
}

// Three classes, whose logits are lines in the thumbnail's green: dark, medium and bright.
auto segment_by_brightness(const pixels& thumbnail) {
  static constexpr std::array<std::uint8_t, 9> colours{84, 1, 68, 140, 145, 33, 37, 231, 253};
  const auto palette = to::pad(pixels(colours.data(), {3, 3}), {0, 0}, {253, 0}, 0);
  const auto green = to::cast<float>(to::slice(thumbnail, -1, 1, 2));
  const auto logits = green * std::vector{-1.0f, 0.0f, 1.0f} + std::vector{90.0f, 0.0f, -125.0f};
  const auto upscaled =
      to::resize_bilinear(logits, {panel_height, panel_width}, to::coords::half_pixel);
  return to::lookup(to::argmax<std::uint8_t>(upscaled, -1), palette);
}

void demo(const example::arguments& args) {
  if (args.size() != 2) throw std::invalid_argument("usage: demo IMAGE OUT.png");
  const example::image file = example::read_image(args[0]);
  std::printf("Instruction set: %s\n", std::string(to::instruction_set).c_str());

  constexpr int columns = 4;
  std::vector<example::image> panels;
  std::vector<example::caption> captions;
  const auto add_panel = [&](const char* name, const pixels& input, const auto& result) {
    const int index = static_cast<int>(panels.size());
    captions.push_back({name, index % columns * panel_width + 8,
                        index / columns * (panel_height + caption_height) + caption_height - 8});
    panels.push_back(run_step(name, input, result));
    return make_view(panels.back());
  };

  const to::dims panel_size{panel_height, panel_width};
  const pixels photo =
      add_panel("letterbox", make_view(file), to::letterbox(make_view(file), panel_size, 114));
  const example::image thumbnail =
      run_step("resize_antialiased", photo,
               to::resize_antialiased(photo, {panel_height / zoom, panel_width / zoom}));
  const pixels thumbnail_view = make_view(thumbnail);
  add_panel("upsample", thumbnail_view, to::upsample(thumbnail_view, {zoom, zoom}, {0, 1}));
  add_panel("resize_bilinear", thumbnail_view,
            to::resize_bilinear(thumbnail_view, panel_size, to::coords::half_pixel));
  add_panel("pillow_lanczos", thumbnail_view,
            to::resize(thumbnail_view, panel_size, to::preset::pillow_lanczos));
  add_panel("prelu", photo, lift_shadows(photo));
  add_panel("stack", photo, rotate_channels(photo));
  add_panel("requantizing concat", photo, concat_exposures(photo));
  std::vector<std::uint8_t> chroma;
  add_panel("yuv_to_rgb", photo, tint_with_chroma(photo, chroma));
  const std::array<std::uint8_t, 3> blue{140, 80, 30};
  add_panel("warp_affine", photo,
            to::warp_affine(photo, {0.7, 0.3, 20, -0.3, 0.7, 96}, panel_size, blue));
  add_panel(
      "warp_perspective", photo,
      to::warp_perspective(photo, {1.4, 0, 30, 0.4, 0.9, 12, 0.0025, 0, 1}, panel_size, blue));
  add_panel("crop_and_resize", photo, crop_boxes(photo));
  const auto enlarged =
      to::resize(photo, {2 * panel_height, 2 * panel_width}, to::preset::pillow_bicubic);
  add_panel("pillow_bicubic, center_crop", photo,
            to::center_crop(enlarged, panel_size, to::crop_offset::floor));
  const auto centre =
      to::center_crop(photo, {panel_height / 2, panel_width / 2}, to::crop_offset::floor);
  const to::dims margins{panel_height / 4, panel_width / 4, 0};
  add_panel("pad, reflected", photo, to::pad(centre, margins, margins, to::pad_mode::reflect));
  add_panel("space_to_depth", photo, split_blocks(photo));
  add_panel("argmax, lookup", thumbnail_view, segment_by_brightness(thumbnail_view));
  std::array<std::uint8_t, 256> steps;
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = static_cast<std::uint8_t>(i / 64 * 85);
  add_panel("lookup", photo, to::lookup(photo, steps));

  const auto pad_panel = [&](std::size_t index) {
    return to::pad(make_view(panels[index]), {caption_height, 0, 0}, {0, 0, 0}, 32);
  };
  const auto concat_row = [&](std::size_t row) {
    const std::size_t first = row * columns;
    return to::concat(1, pad_panel(first), pad_panel(first + 1), pad_panel(first + 2),
                      pad_panel(first + 3));
  };
  const example::image montage = run_step(
      "concat", photo, to::concat(0, concat_row(0), concat_row(1), concat_row(2), concat_row(3)));
  example::write_png(args[1], montage, captions);
  std::printf("Wrote %s\n", args[1].c_str());
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(demo, argc, argv); }
