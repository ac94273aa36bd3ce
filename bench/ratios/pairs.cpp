// Every composition of two operators, fused against unfused.
// Usage: pairs [TEXT], which times and lists only the pairs whose names contain TEXT.
#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../support/comparison.hpp"
#include "../support/stages.hpp"

namespace bench {
namespace {

struct timed_pair {
  std::string name;
  double fused;
  double staged;

  [[nodiscard]] double ratio() const { return fused / staged; }
};

template <class T>
timed_pair time_pair(const std::string& name, const stage<T>& outer, const stage<T>& inner,
                     const to::dims& shape) {
  arena memory;
  const to::any_expression<T> first = inner.apply(memory.input<T>(shape), memory);
  const to::view<T> intermediate = memory.allocate_output(first);
  arena fused_memory;  // both arenas give the same values
  arena staged_memory;
  const to::any_expression<T> fused = outer.apply(first, fused_memory);
  const to::any_expression<T> second = outer.apply(intermediate, staged_memory);
  const to::view<T> fused_out = memory.allocate_output(fused);
  const to::view<T> staged_out = memory.allocate_output(fused);
  const auto measure = [&](double seconds) {
    const auto run_staged = [&] {
      to::assign(intermediate, first);
      to::assign(staged_out, second);
    };
    return measure_min_times([&] { to::assign(fused_out, fused); }, run_staged, seconds);
  };
  auto [fused_time, staged_time] = measure(0.0003);
  // Such short samples are noisy, so a slow pair is timed again for longer.
  if (fused_time > 1.1 * staged_time) std::tie(fused_time, staged_time) = measure(0.003);
  require_equal(name, elements(fused_out), elements(staged_out));
  return {name, fused_time, staged_time};
}

// The image and quantized operators, wrapped so that they too map an image to one of its type.
template <class T>
std::vector<stage<T>> make_extended_stages() {
  using image = const to::any_expression<T>&;
  std::vector<stage<T>> stages{
      {"cubic",
       [](image x, arena&) {
         return to::resize(x, scale_size(x.shape(), 70), to::preset::pillow_bicubic, {0, 1});
       }},
      {"warp",
       [](image x, arena&) {
         return to::warp_affine(x, {0.9, 0.2, -3, -0.2, 0.9, 5}, scale_size(x.shape(), 90), T{0});
       }},
      {"reflect",
       [](image x, arena&) { return to::pad(x, {2, 2, 0}, {2, 2, 0}, to::pad_mode::reflect); }},
      {"space to depth",
       [](image x, arena&) {
         const to::dims& shape = x.shape();
         const auto even =
             to::slice(to::slice(x, 0, shape[0] % 2, shape[0]), 1, shape[1] % 2, shape[1]);
         return to::space_to_depth(even, 2, to::depth_order::crd, -1);
       }},
  };
  if constexpr (std::is_same_v<T, u8>) {
    stages.push_back(
        {"lookup", [](image x, arena& a) { return to::lookup(x, a.input<T>({256})); }});
    stages.push_back(
        {"argmax", [](image x, arena&) {
           const auto classes = to::slice(x, 2, 0, 256);  // as many as a byte can index
           return to::reshape(to::argmax<T>(classes, 2), {x.shape()[0], x.shape()[1], 1});
         }});
    stages.push_back({"quantized add", [](image x, arena& a) {
                        const auto other = a.codes<T>(x.shape(), quant_b);
                        return to::cast<T>(
                            to::dequantize(to::add(to::quantized(x, quant_a), other, quant_out)));
                      }});
  } else {
    stages.push_back({"per-axis round trip", [](image x, arena&) {
                        const to::axis_quant channels = make_axis_quant(x.shape(), 2);
                        return to::dequantize(to::quantize<i8>(x, channels), channels);
                      }});
  }
  return stages;
}

template <class T>
void time_pairs(const std::string& type, std::string_view name_filter,
                std::vector<timed_pair>& pairs) {
  constexpr double image_bytes = 400e3;
  using image = const to::any_expression<T>&;
  std::vector<stage<T>> outers = make_stages<T>();
  for (const stage<T>& extended : make_extended_stages<T>()) outers.push_back(extended);
  std::vector<stage<T>> inners = outers;
  outers.push_back({"to planar", [](image x, arena&) { return to::transpose(x, {2, 0, 1}); }});
  inners.push_back({"from planar", [](image x, arena& a) {
                      const to::dims& shape = x.shape();
                      return to::transpose(a.input<T>({shape[2], shape[0], shape[1]}), {1, 2, 0});
                    }});
  for (const i64 channels : {1, 3, 12, 32, 80}) {
    const double pixels = image_bytes / static_cast<double>(channels * to::size_of<T>);
    const auto rows = static_cast<i64>(std::sqrt(pixels * 0.75));
    for (const stage<T>& outer : outers) {
      for (const stage<T>& inner : inners) {
        const std::string name =
            outer.name + " of " + inner.name + ", " + type + " x " + std::to_string(channels) + ';';
        if (!name.contains(name_filter)) continue;
        pairs.push_back(time_pair(name, outer, inner, {rows, rows * 4 / 3, channels}));
      }
    }
  }
}

void report(std::vector<timed_pair> pairs, std::size_t max_row_count) {
  std::ranges::sort(pairs, std::greater{}, &timed_pair::ratio);
  const comparison table("The worst pairs", "fused", "unfused", 1.25);
  for (const timed_pair& pair : std::span(pairs).first(std::min(max_row_count, pairs.size()))) {
    table.print(pair.name, pair.fused, pair.staged);
  }
  double log_sum = 0;
  for (const timed_pair& pair : pairs) log_sum += std::log(pair.ratio());
  std::cout << pairs.size() << " pairs, mean ratio "
            << std::exp(log_sum / static_cast<double>(pairs.size())) << '\n';
  for (const double limit : {1.0, 1.1, 1.25, 1.5, 2.0}) {
    const auto above = [limit](const timed_pair& pair) { return pair.ratio() > limit; };
    std::cout << "  above " << limit << ": " << std::ranges::count_if(pairs, above) << '\n';
  }
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  return bench::run([&] {
    const std::string_view name_filter = count > 1 ? arguments[1] : "";
    std::vector<bench::timed_pair> pairs;
    bench::time_pairs<float>("float", name_filter, pairs);
    bench::time_pairs<bench::u8>("uint8", name_filter, pairs);
    bench::report(pairs, count > 1 ? pairs.size() : 20);
  });
}
