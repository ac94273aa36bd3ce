// Written once, and compiled for each instruction set.
#include "preprocess.hpp"

#include <tensorops/ops.hpp>

namespace to = tensorops;

std::string_view TENSOROPS_VARIANT::preprocess(to::view<const std::uint8_t> frame,
                                               to::view<std::int8_t> model_input) {
  const to::dims size{model_input.shape()[1], model_input.shape()[2]};
  const auto rgb = to::letterbox(to::flip(frame, -1), size, 114);
  const auto codes = to::quantize<std::int8_t>(to::cast<float>(rgb) / 255.0F, {1.0F / 255, -128});
  to::assign(model_input, to::transpose(codes, {2, 0, 1}));
  return to::instruction_set;
}
