// Each operator through each interface, from tiny inputs to inputs beyond the cache.
// Usage: interfaces [OPERATOR_NAME_SUBSTRING]
#include <array>
#include <iomanip>
#include <iostream>
#include <string>
#include <string_view>
#include <tensorops/tensorops.hpp>
#include <xtensor/containers/xarray.hpp>

#include "../support/comparison.hpp"

namespace bench {
namespace {

constexpr int name_width = 34;
constexpr int column_width = 12;

class interface_table {
 public:
  explicit interface_table(std::string_view name_filter) : name_filter_(name_filter) {
    std::cout << std::fixed << std::left << std::setw(name_width) << "Time relative to assign"
              << std::right;
    for (const char* title : {"assign, us", "plan", "xarray", "erased"}) {
      std::cout << std::setw(column_width) << title;
    }
    std::cout << '\n';
  }

  // `build(x)` applies the operator to an image of rows, columns and 4 channels. All interfaces but
  // the plan build the expression in each call, and all of them use the same memory.
  template <class T>
  void add_rows(std::string_view name, auto build) const {
    if (!name.contains(name_filter_)) return;
    for (const i64 side : {4, 32, 256, sizeof(T) == 1 ? 3072 : 1536}) {
      arena memory;
      const xt::xarray<T> array = to::eval(memory.input<T>({side, side, 4}));
      auto result = to::eval(build(array));
      const auto expected = result;
      const auto in = to::view_of(array);
      const auto out = to::view_of(result);
      to::plan prepared = to::make_plan(build, out, in);
      const std::array<timed_function, 4> calls{
          [&] { to::assign(out, build(in)); }, [&] { prepared.run(out, in); },
          [&] { to::assign(result, build(array)); },
          [&] { to::assign(out, build(to::any_expression<T>(in))); }};
      const std::string label = std::string(name) + ", " + std::to_string(side);
      for (const timed_function& call : calls) {
        result.fill(0);
        call();
        require_equal(label, result, expected);
      }
      print_row(label, calls);
    }
  }

 private:
  static void print_row(const std::string& label, const std::array<timed_function, 4>& calls) {
    std::array<double, 4> times;
    for (int round_index = 0; round_index < 2; ++round_index) {
      for (std::size_t i = 0; i < calls.size(); ++i) {
        const double time = measure_min_time(calls[i], 0.002);
        times[i] = round_index == 0 ? time : std::min(times[i], time);
      }
    }
    std::cout << std::left << std::setw(name_width) << label << std::right << std::setprecision(2)
              << std::setw(column_width) << times[0] * 1e6;
    for (std::size_t i = 1; i < times.size(); ++i) {
      std::cout << std::setw(column_width) << times[i] / times[0];
    }
    std::cout << '\n' << std::flush;
  }

  std::string_view name_filter_;
};

to::dims scale_size(const auto& x, i64 percent) {
  const auto side = static_cast<i64>(x.shape()[0]) * percent / 100;
  return {side, side};
}

void add_movement_rows(const interface_table& table) {
  table.add_rows<u8>("concat", [](const auto& x) { return to::concat(2, x, x); });
  table.add_rows<u8>("stack", [](const auto& x) { return to::stack(2, x, x, x); });
  table.add_rows<u8>("upsample", [](const auto& x) { return to::upsample(x, {2, 2}, {0, 1}); });
  table.add_rows<u8>("transpose", [](const auto& x) { return to::transpose(x, {2, 0, 1}); });
  table.add_rows<u8>("flip", [](const auto& x) { return to::flip(x, 1); });
  table.add_rows<u8>("slice", [](const auto& x) { return to::slice(x, 2, 0, 3); });
  table.add_rows<u8>("pad", [](const auto& x) { return to::pad(x, {1, 1, 0}, {1, 1, 0}, 0); });
  table.add_rows<u8>("pad reflect", [](const auto& x) {
    return to::pad(x, {1, 1, 0}, {1, 1, 0}, to::pad_mode::reflect);
  });
  table.add_rows<u8>("depth_to_space", [](const auto& x) {
    return to::depth_to_space(x, 2, to::depth_order::dcr, -1);
  });
}

void add_elementwise_rows(const interface_table& table) {
  arena memory;
  const auto slopes = memory.input<float>({4});
  const auto entries = memory.input<u8>({256});
  const to::axis_quant channels = make_axis_quant({1, 1, 4}, 2);
  table.add_rows<float>("prelu", [&](const auto& x) { return to::prelu(x, slopes); });
  table.add_rows<float>("clamp", [](const auto& x) { return to::clamp(x, 0, 6); });
  table.add_rows<u8>("normalize",
                     [&](const auto& x) { return (to::cast<float>(x) - 128) * slopes; });
  table.add_rows<float>("quantize", [](const auto& x) { return to::quantize<u8>(x, quant_a); });
  table.add_rows<float>("per-axis quantize",
                        [&](const auto& x) { return to::quantize<u8>(x, channels); });
  table.add_rows<u8>("dequantize",
                     [](const auto& x) { return to::dequantize(to::quantized(x, quant_a)); });
  table.add_rows<u8>("requantize", [](const auto& x) {
    return to::requantize<u8>(to::quantized(x, quant_a), quant_out);
  });
  table.add_rows<u8>("quantized add", [](const auto& x) {
    return to::add(to::quantized(x, quant_a), to::quantized(x, quant_b), quant_out);
  });
  table.add_rows<u8>("lookup", [&](const auto& x) { return to::lookup(x, entries); });
}

void add_image_rows(const interface_table& table) {
  constexpr auto half_pixel = to::coords::half_pixel;
  table.add_rows<u8>("nearest", [](const auto& x) {
    return to::resize_nearest(x, scale_size(x, 130), half_pixel, {0, 1});
  });
  table.add_rows<u8>("bilinear", [](const auto& x) {
    return to::resize_bilinear(x, scale_size(x, 130), half_pixel, {0, 1});
  });
  table.add_rows<u8>("bicubic", [](const auto& x) {
    return to::resize(x, scale_size(x, 60), to::preset::pillow_bicubic, {0, 1});
  });
  table.add_rows<u8>("warp_affine", [](const auto& x) {
    return to::warp_affine(x, {0.5, 0.1, 0, -0.1, 0.5, 0}, scale_size(x, 50), 0);
  });
  table.add_rows<u8>("yuv_to_rgb", [](const auto& x) {
    const auto side = static_cast<i64>(x.shape()[0]);
    const auto rows = to::reshape(x, {2 * side, 2 * side});
    return to::yuv_to_rgb(rows, to::reshape(to::slice(rows, 0, 0, side), {side, side, 2}),
                          to::color_space::bt601_limited);
  });
  table.add_rows<u8>("argmax", [](const auto& x) { return to::argmax<u8>(x, 2); });
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  return bench::run([&] {
    const bench::interface_table table(count > 1 ? arguments[1] : "");
    bench::add_movement_rows(table);
    bench::add_elementwise_rows(table);
    bench::add_image_rows(table);
  });
}
