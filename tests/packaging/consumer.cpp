// Shared by every consumer project. It compiles only if the package propagates its dependencies.
#include <tensorops/tensorops.hpp>
#include <xtensor/containers/xarray.hpp>

int main() {
  const xt::xarray<float> x{-4.0f, 2.0f};
  const xt::xarray<float> y = tensorops::prelu(x, 0.5f);
  return y(0) == -2.0f && y(1) == 2.0f ? 0 : 1;
}
