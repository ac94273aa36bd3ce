// All five operator families. with_xtensor.cpp is the same file without the library.
#include <cstdint>
#include <tensorops/tensorops.hpp>
#include <xtensor/containers/xarray.hpp>

namespace to = tensorops;
using floats = xt::xarray<float>;
using codes = xt::xarray<std::uint8_t>;

floats apply_prelu(const floats& x, const floats& alpha) { return to::prelu(x, alpha); }

floats concat_channels(const floats& a, const floats& b) { return to::concat(3, a, b); }

floats stack_channels(const floats& a, const floats& b) { return to::stack(3, a, b); }

codes concat_quantized(const codes& a, const codes& b) {
  return to::concat(3, to::quant{0.1F, 127}, to::quantized(a, to::quant{0.05F, 3}),
                    to::quantized(b, to::quant{0.2F, 90}));
}

floats upsample_2x(const floats& x) { return to::upsample(x, {2, 2}, {1, 2}); }

floats resize(const floats& x, std::size_t height, std::size_t width) {
  return to::resize_bilinear(x, {height, width}, to::coords::half_pixel);
}
