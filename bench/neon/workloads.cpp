// Runs a plan for each hot loop between two calls of `mark_trace`, for estimate.py. It prints the
// name and the number of output elements of each.
#include <iostream>
#include <string_view>

#include "../support/camera.hpp"

extern "C" [[gnu::noinline]] void mark_trace() { __asm__ volatile(""); }

namespace bench {
namespace {

constexpr auto half_pixel = to::coords::half_pixel;

void trace_plan(std::string_view name, auto build, auto... inputs) {
  arena memory;
  const auto out = memory.allocate_output(build(inputs...));
  to::plan prepared = to::make_plan(build, out, inputs...);
  prepared.run(out, inputs...);  // builds the tables
  mark_trace();
  prepared.run(out, inputs...);
  mark_trace();
  std::cout << to::element_count(out.shape()) << ' ' << name << '\n';
}

void trace_elementwise(arena& memory) {
  const auto floats = memory.input<float>({256, 32});
  const auto codes = memory.input<u8>({256, 32});
  const auto slopes = memory.input<float>({32});
  const auto slope_codes = memory.codes<u8>({32}, quant_alpha);
  const auto label = [](const auto& x) { return to::quantized(x, quant_a); };
  trace_plan("prelu, float", [&](auto x) { return to::prelu(x, slopes); }, floats);
  trace_plan(
      "prelu, uint8", [&](auto x) { return to::prelu(label(x), slope_codes, quant_out); }, codes);
  trace_plan("quantize", [](auto x) { return to::quantize<u8>(x, quant_out); }, floats);
  trace_plan("dequantize", [&](auto x) { return to::dequantize(label(x)); }, codes);
  trace_plan("requantize", [&](auto x) { return to::requantize<u8>(label(x), quant_out); }, codes);
  trace_plan(
      "add, uint8", [&](auto x) { return to::add(label(x), to::quantized(x, quant_b), quant_out); },
      codes);
  trace_plan(
      "multiply, uint8",
      [&](auto x) { return to::multiply(label(x), to::quantized(x, quant_alpha), quant_out); },
      codes);
  const to::axis_quant channels = make_axis_quant({256, 32}, 1, 1e-6);
  trace_plan(
      "requantize, int32", [&](auto x) { return to::requantize<u8>(x, channels, quant_out); },
      memory.input<i32>({256, 32}));
  const auto table = memory.input<u8>({256});
  trace_plan("lookup", [&](auto x) { return to::lookup(x, table); }, codes);
}

void trace_movement(arena& memory) {
  const auto image = memory.input<u8>({16, 160, 3});
  trace_plan(
      "stack 3 planes", [](auto x) { return to::stack(2, x, x, x); }, memory.input<u8>({16, 160}));
  trace_plan("HWC to CHW", [](auto x) { return to::transpose(x, {2, 0, 1}); }, image);
  trace_plan(
      "transpose, float", [](auto x) { return to::transpose(x, {1, 0}); },
      memory.input<float>({32, 160}));
  trace_plan("upsample RGB 2x", [](auto x) { return to::upsample(x, {2, 2}, {0, 1}); }, image);
}

template <class T>
void trace_bilinear(arena& memory, std::string_view name, const to::dims& shape,
                    const to::dims& size) {
  trace_plan(
      name, [&](auto x) { return to::resize_bilinear(x, size, half_pixel); },
      memory.input<T>(shape));
}

void trace_images(arena& memory) {
  trace_bilinear<u8>(memory, "bilinear RGB, down", {34, 360, 3}, {16, 160});
  trace_bilinear<u8>(memory, "bilinear RGB, up", {30, 55, 3}, {64, 128});
  trace_bilinear<u8>(memory, "bilinear 64 bytes, 2x", {12, 8, 64}, {24, 16});
  trace_bilinear<float>(memory, "bilinear 3 floats, down", {19, 220, 3}, {12, 160});
  trace_bilinear<float>(memory, "bilinear float plane, up", {24, 50, 1}, {64, 128});
  const auto image = memory.input<u8>({34, 360, 3});
  trace_plan(
      "pillow_bicubic, down",
      [](auto x) { return to::resize(x, {16, 160}, to::preset::pillow_bicubic); }, image);
  trace_plan(
      "antialiased, down", [](auto x) { return to::resize_antialiased(x, {16, 160}); }, image);
  trace_plan(
      "warp_affine RGB",
      [](auto x) { return to::warp_affine(x, {0.9, 0.1, -9, -0.1, 0.9, -9}, {16, 160}, 0); },
      image);
  trace_plan(
      "NV12 to RGB",
      [](auto y, auto uv) { return to::yuv_to_rgb(y, uv, to::color_space::bt601_limited); },
      memory.input<u8>({32, 320}), memory.input<u8>({16, 160, 2}));
  trace_plan(
      "normalize to CHW", [](auto x) { return to::transpose(normalize(x), {2, 0, 1}); },
      memory.input<u8>({16, 160, 3}));
  trace_plan(
      "argmax of 21 planes", [](auto x) { return to::argmax<u8>(x, 0); },
      memory.input<float>({21, 8, 160}));
}

}  // namespace
}  // namespace bench

int main() try {
  bench::arena memory;
  bench::trace_elementwise(memory);
  bench::trace_movement(memory);
  bench::trace_images(memory);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
