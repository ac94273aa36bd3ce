// One step of a quantized U-Net decoder, on int8 NHWC .npy files: resize the deep features to the
// skip connection's size, concatenate the two on the channel axis, and apply PReLU, all in one
// pass.
#include <cstdint>
#include <stdexcept>

#include <tensorops/tensorops.hpp>

#include "support/npy_file.hpp"
#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

// A converted model stores these with its weights.
constexpr to::quant deep_quant{0.125f, -10};
constexpr to::quant skip_quant{0.03125f, 5};
constexpr to::quant concatenated_quant{0.09375f, 0};
constexpr to::quant alpha_quant{0.0078125f, 0};
constexpr to::quant out_quant{0.0625f, -64};

auto make_decoder_step(const auto& deep, const auto& skip, const auto& alpha) {
  const auto resized = to::resize_bilinear(to::quantized(deep, deep_quant),
                                           {skip.shape(1), skip.shape(2)}, to::coords::half_pixel);
  const auto concatenated =
      to::concat(-1, concatenated_quant, resized, to::quantized(skip, skip_quant));
  return to::prelu(concatenated, to::quantized(alpha, alpha_quant), out_quant);
}

void decode(const example::arguments& args) {
  if (args.size() != 4) {
    throw std::invalid_argument("usage: decoder_step DEEP.npy SKIP.npy ALPHA.npy OUT.npy");
  }
  const auto deep = example::read_npy<std::int8_t>(args[0], 4);
  const auto skip = example::read_npy<std::int8_t>(args[1], 4);
  const auto alpha = example::read_npy<std::int8_t>(args[2], 1);
  example::write_npy(args[3], to::eval(make_decoder_step(deep, skip, alpha)));
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(decode, argc, argv); }
