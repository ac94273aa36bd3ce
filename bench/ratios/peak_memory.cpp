// The increase in peak resident memory from fused pipelines on a 6000x6000 image.
#include <sys/resource.h>

#include <iomanip>
#include <iostream>
#include <string_view>

#include "../support/camera.hpp"
#include "../support/comparison.hpp"

namespace bench {
namespace {

double get_peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;  // Linux counts in KiB
}

void benchmark_peak_memory() {
  constexpr i64 side = 6000;
  constexpr double limit = 4;
  arena memory;
  const auto frame = memory.input<u8>({side, side, 3});
  float* const buffer = memory.output<float>({3, side, side}).data();
  const double before = get_peak_megabytes();
  std::cout << "\nPeak memory added so far (target: under " << limit << " MB)\n";
  const auto row = [&](std::string_view name, const auto& expression) {
    to::assign(to::view<float>(buffer, expression.shape()), expression);
    const double added = get_peak_megabytes() - before;
    std::cout << "  " << std::left << std::setw(44) << name << std::fixed << std::setprecision(2)
              << added << (added < limit ? " MB\n" : " MB  MISSED\n");
  };
  row("crop, flip, letterbox, normalize, CHW", make_model_input(frame, {side, side}));
  row("the same, to 640x640", make_model_input(frame, {640, 640}));
  row("bilinear of normalize",
      to::resize_bilinear(normalize(frame), {5000, 5000}, to::coords::half_pixel));
  row("antialiased of normalize, to 224x224", to::resize_antialiased(normalize(frame), {224, 224}));
}

}  // namespace
}  // namespace bench

int main() { return bench::run(bench::benchmark_peak_memory); }
