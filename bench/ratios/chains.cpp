// Deep and shared graphs, and random chains of operators, against their layers run one at a time.
// Usage: chains [SEED [COUNT]]
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "../support/comparison.hpp"
#include "../support/stages.hpp"

namespace bench {
namespace {

// The seconds of the fused expression, and of its layers assigned to buffers that exist already.
template <class T>
std::pair<double, double> time_layers(const std::string& name, const to::dims& shape,
                                      const std::vector<stage<T>>& layers) {
  arena memory;
  arena fused_operands;  // both arenas give the same values
  arena staged_operands;
  const auto input = memory.input<T>(shape);
  to::any_expression<T> fused = input;
  std::vector<to::any_expression<T>> steps;
  std::vector<to::view<T>> outputs;
  for (const stage<T>& layer : layers) {
    fused = layer.apply(fused, fused_operands);
    steps.push_back(layer.apply(outputs.empty() ? input : outputs.back(), staged_operands));
    outputs.push_back(memory.allocate_output(steps.back()));
  }
  const auto output = memory.allocate_output(fused);
  const auto run_staged = [&] {
    for (std::size_t i = 0; i < steps.size(); ++i) to::assign(outputs[i], steps[i]);
  };
  const auto times = measure_min_times([&] { to::assign(output, fused); }, run_staged, 0.002);
  require_equal(name, std::as_bytes(elements(output)), std::as_bytes(elements(outputs.back())));
  return times;
}

template <class T>
void compare_graph(const comparison& table, const std::string& name, const to::dims& shape,
                   std::size_t depth, auto apply_layer) {
  const stage<T> layer{name,
                       [&](const to::any_expression<T>& x, arena&) { return apply_layer(x); }};
  const auto [fused, staged] = time_layers(name, shape, std::vector(depth, layer));
  table.print(name + " x " + std::to_string(depth), fused, staged);
}

void benchmark_deep_graphs() {
  const comparison table("Deep and shared graphs", "fused", "one at a time", 1.25);
  const to::dims frame{1080, 1920, 3};
  compare_graph<float>(table, "residual", {1, 56, 56, 64}, 12,
                       [](const auto& e) { return e + to::prelu(e, 0.5F); });
  compare_graph<float>(table, "e + e, 12 floats", {12}, 20, [](const auto& e) { return e + e; });
  compare_graph<float>(table, "transpose, reshape, prelu", {600, 1000}, 4, [](const auto& e) {
    return to::prelu(to::reshape(to::transpose(e, {1, 0}), {600, 1000}), 0.5F);
  });
  compare_graph<u8>(table, "antialiased, transpose", frame, 6, [](const auto& e) {
    return to::transpose(to::resize_antialiased(e, scale_size(e.shape(), 90)), {1, 0, 2});
  });
  compare_graph<u8>(table, "bilinear, flip", frame, 16, [](const auto& e) {
    return to::flip(to::resize_bilinear(e, scale_size(e.shape(), 90), half_pixel), 0);
  });
  compare_graph<float>(table, "channel shuffle", {1, 56, 56, 116}, 16, [](const auto& e) {
    const auto groups = to::reshape(e, {1, 56, 56, 2, 58});
    return to::reshape(to::transpose(groups, {0, 1, 2, 4, 3}), e.shape());
  });
  for (const i64 length : {12, 4096}) {
    compare_graph<float>(table, "flip and add, " + std::to_string(length) + " floats", {length},
                         10'000, [](const auto& e) { return to::flip(e, 0) + 1.0F; });
  }
}

// Draws 3 to 16 layers whose results stay between 20 KB and 6 MB.
template <class T>
double time_random_chain(const comparison& table, std::mt19937_64& random) {
  const std::vector<stage<T>> candidates = make_stages<T>();
  const auto draw = [&](i64 min, i64 max) {
    return min + static_cast<i64>(random() % static_cast<std::uint64_t>(max - min + 1));
  };
  const i64 channels = std::array{1, 3, 3, 4, 12, 32, 80}.at(random() % 7);
  const i64 pixel_count = draw(100'000, 2'000'000) / (channels * to::size_of<T>);
  const auto pixels = static_cast<double>(pixel_count);
  const auto rows = static_cast<i64>(std::sqrt(pixels)) * draw(7, 14) / 10;
  const to::dims shape{rows, static_cast<i64>(pixels) / rows, channels};
  std::string name = std::to_string(sizeof(T)) + "-byte " + std::to_string(shape[0]) + 'x' +
                     std::to_string(shape[1]) + 'x' + std::to_string(channels);
  arena memory;
  to::any_expression<T> chain = memory.input<T>(shape);
  std::vector<stage<T>> layers;
  for (const i64 depth = draw(3, 16); std::ssize(layers) < depth;) {
    const stage<T>& layer = candidates[random() % candidates.size()];
    const to::any_expression<T> extended = layer.apply(chain, memory);
    const i64 bytes = to::element_count(extended.shape()) * to::size_of<T>;
    if (bytes < 20'000 || bytes > 6'000'000) continue;
    chain = extended;
    layers.push_back(layer);
    name += ", " + layer.name;
  }
  const auto [fused, staged] = time_layers(name, shape, layers);
  if (fused > 1.25 * staged) table.print(name, fused, staged);
  return fused / staged;
}

void benchmark_random_chains(std::uint64_t seed, int count) {
  const comparison table("Random chains above the target", "fused", "one at a time", 1.25);
  std::mt19937_64 random(seed);
  std::vector<double> ratios;
  double log_sum = 0;
  for (int i = 0; i < count; ++i) {
    ratios.push_back(i % 2 == 0 ? time_random_chain<u8>(table, random)
                                : time_random_chain<float>(table, random));
    log_sum += std::log(ratios.back());
  }
  std::cout << count << " chains, mean ratio " << std::exp(log_sum / count) << ", worst "
            << std::ranges::max(ratios) << ", above 1.25: "
            << std::ranges::count_if(ratios, [](double ratio) { return ratio > 1.25; }) << '\n';
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  return bench::run([&] {
    bench::benchmark_deep_graphs();
    bench::benchmark_random_chains(count > 1 ? std::stoull(arguments[1]) : 1,
                                   std::max(count > 2 ? std::stoi(arguments[2]) : 200, 1));
  });
}
