// Fused against unfused evaluation, and the cost of a channel flip.
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "../support/camera.hpp"
#include "../support/comparison.hpp"

namespace bench {
namespace {

constexpr auto half_pixel = to::coords::half_pixel;

// `pipeline(step)` builds an expression and passes each intermediate result through `step`, which
// either keeps it lazy or materializes it in a separate pass.
template <class Pipeline>
void compare_fusion(const comparison& table, const std::string& name, Pipeline pipeline) {
  arena memory;
  std::vector<timed_function> passes;
  const auto materialize = [&](const auto& expression) {
    const auto buffer = memory.allocate_output(expression);
    passes.emplace_back([=] { to::assign(buffer, expression); });
    using element = std::remove_pointer_t<decltype(buffer.data())>;
    const to::view<const element> values(buffer.data(), buffer.shape());
    if constexpr (requires { expression.quant(); }) {
      return to::quantized(values, expression.quant());
    } else {
      return values;
    }
  };
  const auto last = pipeline(materialize);
  const auto fused = pipeline([](const auto& expression) { return expression; });
  const auto staged_out = memory.allocate_output(last);
  const auto fused_out = memory.allocate_output(fused);
  table.row(
      name, [&] { to::assign(fused_out, fused); },
      [&] {
        for (const timed_function& pass : passes) {
          pass();
        }
        to::assign(staged_out, last);
      });
  require_equal(name, elements(fused_out), elements(staged_out));
}

void benchmark_camera_pipelines() {
  const comparison table("Camera frames", "fused", "unfused", 1);
  arena memory;
  const auto frame = memory.input<u8>({1080, 1920, 3});
  compare_fusion(table, "crop, flip, letterbox, normalize, CHW",
                 [&](auto step) { return make_model_input(frame, {640, 640}, step); });
  compare_fusion(table, "flip, letterbox, divide by 255, CHW", [&](auto step) {
    const auto letterboxed = step(to::letterbox(step(to::flip(frame, -1)), {640, 640}, 114));
    return to::transpose(step(step(to::cast<float>(letterboxed)) / 255.0F), {2, 0, 1});
  });
  compare_fusion(table, "the same, with mean and deviation", [&](auto step) {
    static constexpr std::array mean{0.485F, 0.456F, 0.406F};
    static constexpr std::array deviation{0.229F, 0.224F, 0.225F};
    const auto letterboxed = step(to::letterbox(step(to::flip(frame, -1)), {640, 640}, 114));
    const auto centered = step(step(step(to::cast<float>(letterboxed)) / 255.0F) -
                               to::view<const float>(mean.data(), {3}));
    return to::transpose(step(centered / to::view<const float>(deviation.data(), {3})), {2, 0, 1});
  });
  compare_fusion(table, "rotate 90, letterbox, normalize, CHW", [&](auto step) {
    const auto rotated = step(to::flip(to::transpose(frame, {1, 0, 2}), 1));
    const auto letterboxed = step(to::letterbox(rotated, {640, 640}, 114));
    return to::transpose(step(normalize(letterboxed, step)), {2, 0, 1});
  });
  compare_fusion(table, "letterbox, rotate 90, normalize, CHW", [&](auto step) {
    const auto letterboxed = step(to::letterbox(frame, {640, 640}, 114));
    const auto rotated = step(to::flip(to::transpose(letterboxed, {1, 0, 2}), 1));
    return to::transpose(step(normalize(rotated, step)), {2, 0, 1});
  });
  const auto rgba = memory.input<u8>({720, 1280, 4});
  compare_fusion(table, "drop alpha, letterbox, normalize, CHW", [&](auto step) {
    const auto letterboxed = step(to::letterbox(step(to::slice(rgba, -1, 0, 3)), {640, 640}, 114));
    return to::transpose(step(normalize(letterboxed, step)), {2, 0, 1});
  });
  compare_fusion(table, "resize, normalize, quantize", [&](auto step) {
    const auto small = step(to::resize_bilinear(frame, {320, 416}, half_pixel));
    return to::quantize<i8>(step(normalize(small, step)), quant_a);
  });
  compare_fusion(table, "antialiased, normalize, CHW", [&](auto step) {
    const auto small = step(to::resize_antialiased(frame, {224, 224}));
    return to::transpose(step(normalize(small, step)), {2, 0, 1});
  });
}

void benchmark_feature_maps() {
  const comparison table("Feature maps", "fused", "unfused", 1);
  arena memory;
  const auto deep = memory.input<float>({40, 40, 64});
  const auto skip = memory.input<float>({80, 80, 32});
  const auto alpha = memory.input<float>({96});
  const auto deep_codes = memory.codes<u8>({40, 40, 64}, quant_a);
  const auto skip_codes = memory.codes<u8>({80, 80, 32}, quant_b);
  const auto alpha_codes = memory.codes<u8>({96}, quant_alpha);
  const auto plane = memory.input<float>({200, 200});
  compare_fusion(table, "upsample, concat, prelu", [&](auto step) {
    const auto up = step(to::upsample(deep, {2, 2}, {0, 1}));
    return to::prelu(step(to::concat(-1, up, skip)), alpha);
  });
  compare_fusion(table, "u8 bilinear, requantizing concat, prelu", [&](auto step) {
    const auto up = step(to::resize_bilinear(deep_codes, {80, 80}, half_pixel));
    return to::prelu(step(to::concat(-1, quant_out, up, skip_codes)), alpha_codes, quant_a);
  });
  compare_fusion(table, "dequantize, clamp, quantize", [&](auto step) {
    const auto real = step(to::dequantize(skip_codes));
    return to::quantize<u8>(step(to::clamp(real, 0.0F, 6.0F)), quant_out);
  });
  compare_fusion(table, "narrow stack of lazy planes", [&](auto step) {
    return to::stack(-1, step(plane * 2.0F), step(plane * 3.0F), step(plane * 4.0F));
  });
  compare_fusion(table, "pad of prelu", [&](auto step) {
    return to::pad(step(to::prelu(skip, 0.1F)), {1, 1, 0}, {1, 1, 0}, 0.0F);
  });
  compare_fusion(table, "reshape of transpose", [&](auto step) {
    return to::reshape(step(to::transpose(skip, {2, 0, 1})), {-1, 100});
  });
}

void benchmark_reused_children() {
  const comparison table("Lazy children that are read more than once", "fused", "unfused", 1);
  arena memory;
  const auto image = memory.input<u8>({240, 320, 3});
  const auto map = memory.input<float>({60, 80, 32});
  const auto row = memory.input<float>({40, 32});
  for (const to::dims& size : {to::dims{150, 200}, to::dims{600, 800}}) {
    const std::string direction = size[0] < 240 ? "down" : "up";
    compare_fusion(table, "bilinear " + direction + " of normalize", [&](auto step) {
      return to::resize_bilinear(step(normalize(image, step)), size, half_pixel);
    });
    compare_fusion(table, "bilinear " + direction + " of bilinear", [&](auto step) {
      const auto first = step(to::resize_bilinear(image, {300, 400}, half_pixel));
      return to::resize_bilinear(first, size, half_pixel);
    });
    compare_fusion(table, "nearest " + direction + " of normalize", [&](auto step) {
      return to::resize_nearest(step(normalize(image, step)), size, half_pixel);
    });
  }
  compare_fusion(table, "antialiased of normalize", [&](auto step) {
    return to::resize_antialiased(step(normalize(image, step)), {60, 80});
  });
  compare_fusion(table, "upsample of prelu", [&](auto step) {
    return to::upsample(step(to::prelu(map, 0.1F)), {3, 3}, {0, 1});
  });
  const auto resized_row = to::resize_bilinear(row, {80, 32}, half_pixel);
  compare_fusion(table, "broadcast of bilinear",
                 [&](auto step) { return to::broadcast_to(step(resized_row), map.shape()); });
  compare_fusion(table, "product with a broadcast bilinear",
                 [&](auto step) { return map * step(resized_row); });
  const auto slopes = memory.codes<u8>({32}, quant_alpha);
  compare_fusion(table, "prelu with a dequantized alpha",
                 [&](auto step) { return to::prelu(map, step(to::dequantize(slopes))); });
  const auto mask = memory.input<u8>({15, 20, 1});
  compare_fusion(table, "product with a resized one-channel mask", [&](auto step) {
    return map * step(to::resize_bilinear(step(to::cast<float>(mask)), {60, 80}, half_pixel));
  });
}

void benchmark_channel_flips() {
  const comparison table("BGR to RGB", "with flip", "without", 1.1);
  arena memory;
  const auto frame = memory.input<u8>({1080, 1920, 3});
  const auto row = [&](const std::string& name, const auto& flipped, const auto& plain) {
    const auto out = memory.allocate_output(plain);
    table.row(name, [&] { to::assign(out, flipped); }, [&] { to::assign(out, plain); });
  };
  const auto resized = [](const auto& x) { return to::resize_bilinear(x, {360, 600}, half_pixel); };
  const auto planar = [](const auto& x) { return to::transpose(normalize(x), {2, 0, 1}); };
  row("before a resize", resized(to::flip(frame, -1)), resized(frame));
  row("after a resize", to::flip(resized(frame), -1), resized(frame));
  row("before resize, normalize, CHW", planar(resized(to::flip(frame, -1))),
      planar(resized(frame)));
  row("before normalize, CHW", planar(to::flip(frame, -1)), planar(frame));
  row("before an antialiased resize", to::resize_antialiased(to::flip(frame, -1), {224, 224}),
      to::resize_antialiased(frame, {224, 224}));
}

}  // namespace
}  // namespace bench

int main() {
  return bench::run([] {
    bench::benchmark_camera_pipelines();
    bench::benchmark_feature_maps();
    bench::benchmark_reused_children();
    bench::benchmark_channel_flips();
  });
}
