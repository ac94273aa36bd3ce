// All five operator families in plain xtensor. with_tensorops.cpp is the same file on the library.
#include <cstdint>
#include <xtensor/containers/xarray.hpp>

#include "../support/plain_xtensor.hpp"

using floats = xt::xarray<float>;
using codes = xt::xarray<std::uint8_t>;

floats apply_prelu(const floats& x, const floats& alpha) { return plain::prelu(x, alpha); }

floats concat_channels(const floats& a, const floats& b) {
  return xt::concatenate(xt::xtuple(a, b), 3);
}

floats stack_channels(const floats& a, const floats& b) { return xt::stack(xt::xtuple(a, b), 3); }

codes concat_quantized(const codes& a, const codes& b) {
  const codes left = plain::quantize<std::uint8_t>(plain::dequantize(a, 0.05F, 3), 0.1F, 127);
  const codes right = plain::quantize<std::uint8_t>(plain::dequantize(b, 0.2F, 90), 0.1F, 127);
  return xt::concatenate(xt::xtuple(left, right), 3);
}

floats upsample_2x(const floats& x) { return plain::upsample(x); }

floats resize(const floats& x, std::size_t height, std::size_t width) {
  return plain::resize_bilinear(x, height, width);
}
