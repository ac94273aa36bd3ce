// Uses the library widely, and no standard library template of its own.
#include <tensorops/ops.hpp>

#include "builds/mixed_flags.hpp"

namespace to = tensorops;

namespace {

std::uint8_t pixels[20 * 30 * 3];
std::uint8_t codes[40 * 60 * 6];
std::uint64_t checksum = 0;

void add_to_checksum(const char* text) {
  for (; *text != 0; ++text) checksum = (checksum * 31) + static_cast<std::uint8_t>(*text);
}

void add_to_checksum(const to::view<std::uint8_t>& values) {
  for (to::index_t i = 0; i < to::element_count(values.shape()); ++i) {
    checksum = (checksum * 31) + values.data()[i];
  }
}

void evaluate(const auto& e) {
  const to::view<std::uint8_t> out(codes, e.shape());
  to::assign(out, e, [](std::size_t task_count, const auto& task) {
    while (task_count-- > 0) task(task_count);
  });
  add_to_checksum(out);
}

auto make_pipeline(const auto& input) {
  const auto image = to::quantized(input, to::quant::from_range<std::uint8_t>(-50, 77));
  const auto concatenated =
      to::concat(-1, to::quant{0.3F, 128}, to::upsample(image, {2, 2}, {0, 1}),
                 to::resize_bilinear(image, {40, 60}, to::coords::align_corners));
  const to::any_expression<float> real = to::dequantize(concatenated);
  return to::quantize<std::uint8_t>(to::prelu(real, 0.25F) + real, {0.2F, 50});
}

}  // namespace

unit_result UNIT_ENTRY() {
  for (std::uint8_t next = 0; std::uint8_t& value : pixels) value = next++;
  const to::view<std::uint8_t> image(pixels, {20, 30, 3});
  const to::view<const std::uint8_t> mirrored(&pixels[87], {20, 30, 3}, {90, -3, 1});
  const auto quantized = to::quantized(mirrored, {0.5F, 100});
  evaluate(make_pipeline(mirrored));
  evaluate(to::prelu(quantized, quantized, {0.7F, 3}, to::rounding::nearest_even));
  evaluate(to::reshape(to::transpose(to::letterbox(image, {9, 9}, 114), {2, 0, 1}), {-1}));
  evaluate(to::resize_antialiased(image, {4, 7}));
  evaluate(to::center_crop(to::resize(image, {12, 14}, to::preset::pillow_bicubic), {8, 8},
                           to::crop_offset::floor));
  evaluate(to::add(quantized, to::multiply(quantized, quantized, {9.0F, 7}), {4.0F, 1}));
  evaluate(to::pad(to::warp_affine(image, {1, 0.1, 2, 0, 1, 0}, {8, 8}, 0), {1, 1, 0}, {2, 0, 0},
                   to::pad_mode::reflect));
  evaluate(to::argmax<std::uint8_t>(to::space_to_depth(image, 2, to::depth_order::dcr, -1), -1));

  const to::view<std::uint8_t> out(codes, {40, 60, 6});
  to::plan plan = to::make_plan([](auto x) { return make_pipeline(x); }, out, image);
  plan.run(out, image);
  add_to_checksum(out);
  try {
    to::concat(0, quantized, to::quantized(to::flip(out, 0), {1.5F, 2}));
  } catch (const to::error& failure) {
    add_to_checksum(failure.what());
  }
  return {to::instruction_set, checksum};
}
