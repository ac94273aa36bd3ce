// The overhead of calls other than those on large, dense views.
#include <string>
#include <tensorops/tensorops.hpp>
#include <vector>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/core/xnoalias.hpp>
#include <xtensor/generators/xbuilder.hpp>

#include "../support/comparison.hpp"

namespace bench {
namespace {

constexpr double within_15_percent = 1.15;

// Times construction and assignment of two equivalent expressions.
template <class Subject, class Baseline>
void compare_expressions(const comparison& table, const std::string& name, Subject subject,
                         Baseline baseline) {
  arena memory;
  const auto out = memory.allocate_output(baseline());
  table.row(name, [&] { to::assign(out, subject()); }, [&] { to::assign(out, baseline()); });
  const auto other = memory.allocate_output(subject());
  to::assign(other, subject());
  require_equal(name, elements(out), elements(other));
}

void benchmark_tiny_calls() {
  const comparison table("Tiny calls, built and assigned", "tensorops", "xtensor", 1);
  arena memory;
  const auto make_input = [&] { return to::eval(memory.input<float>({2, 1, 2})); };
  const auto a = make_input();
  const auto b = make_input();
  const auto c = make_input();
  const auto d = make_input();
  const auto x = to::eval(memory.input<float>({1, 3, 3, 3}));
  const auto alpha = to::eval(memory.input<float>({3}));

  const auto row = [&](const std::string& name, auto subject, auto reference,
                       const auto&... arrays) {
    xt::xarray<float> expected = reference(arrays...);
    xt::xarray<float> actual = xt::zeros_like(expected);
    const timed_function baseline = [&] { xt::noalias(expected) = reference(arrays...); };
    table.row(name + ", xarrays", [&] { to::assign(actual, subject(arrays...)); }, baseline);
    require_equal(name, actual, expected);
    const auto out = memory.output<float>(to::dims(expected.shape()));
    table.row(
        name + ", views",
        [&, ... views = to::view_of(arrays)] { to::assign(out, subject(views...)); }, baseline);
    require_equal(name, elements(out), expected);
  };
  row(
      "concat of four [2,1,2]", [](const auto&... xs) { return to::concat(2, xs...); },
      [](const auto&... xs) { return xt::concatenate(xt::xtuple(xs...), 2); }, a, b, c, d);
  row(
      "prelu of [1,3,3,3]", [](const auto& v, const auto& slope) { return to::prelu(v, slope); },
      [](const auto& v, const auto& slope) { return xt::where(v >= 0.0F, v, v * slope); }, x,
      alpha);
}

// Calls `visit(name, input, build)` for one case of each family; `build(x)` gives the expression.
template <class Visit>
void for_each_family(Visit visit) {
  arena memory;
  for (const i64 channels : {3, 32}) {
    const std::string suffix = ", " + std::to_string(channels) + " channels";
    const to::dims shape{1, 60, 1920 / channels, channels};
    const auto floats = memory.input<float>(shape);
    const auto bytes = memory.input<u8>(shape);
    const auto alpha = memory.input<float>({channels});
    visit("prelu f32" + suffix, floats, [&](const auto& x) { return to::prelu(x, alpha); });
    visit("concat f32" + suffix, floats, [](const auto& x) { return to::concat(-1, x, x); });
    visit("requantizing concat u8" + suffix, bytes, [](const auto& x) {
      return to::concat(-1, quant_out, to::quantized(x, quant_a), to::quantized(x, quant_b));
    });
    visit("upsample u8" + suffix, bytes,
          [](const auto& x) { return to::upsample(x, {2, 2}, {1, 2}); });
    visit("bilinear u8" + suffix, bytes, [&](const auto& x) {
      return to::resize_bilinear(x, {97, shape[2] * 3 / 2}, to::coords::half_pixel);
    });
  }
}

void benchmark_xarray_operands() {
  const comparison table("xt::xarray in and out", "xarray", "views", within_15_percent);
  for_each_family([&]<class T>(const std::string& name, to::view<const T> values, auto build) {
    const xt::xarray<T> array = to::eval(values);
    xt::xarray<T> result = build(array);
    const xt::xarray<T> expected = result;
    // `result = e` allocates, as xtensor's own assignment does, so its address may change.
    const auto in = to::view_of(array);
    const to::dims shape(result.shape());
    table.row(
        name, [&] { result = build(array); },
        [&] { to::assign(to::view<T>(result.data(), shape), build(in)); });
    require_equal(name, result, expected);
  });
}

// An NHWC window, `margin` pixels inside a larger image whose rows end in `row_padding` unused
// elements.
template <class T>
to::view<T> make_padded_view(arena& memory, const to::dims& shape, i64 margin, i64 row_padding) {
  const i64 row = ((shape[2] + (2 * margin)) * shape[3]) + row_padding;
  const i64 rows = shape[1] + (2 * margin);
  T* const origin = memory.output<T>({rows, row}).data() + (margin * (row + shape[3]));
  return to::view<T>(origin, shape, {rows * row, row, shape[3], 1});
}

void benchmark_strided_views(const std::string& title, i64 margin, i64 row_padding) {
  const comparison table(title, "strided", "dense", within_15_percent);
  for_each_family([&]<class T>(const std::string& name, to::view<const T> dense, auto build) {
    arena memory;
    const auto storage = make_padded_view<T>(memory, dense.shape(), margin, row_padding);
    to::assign(storage, dense);
    const to::view<const T> strided(storage.data(), storage.shape(), storage.strides());
    compare_expressions(table, name, [&] { return build(strided); }, [&] { return build(dense); });
  });
}

void benchmark_padded_destinations() {
  const comparison table("Destination with padded rows", "strided", "dense", within_15_percent);
  for_each_family([&]<class T>(const std::string& name, to::view<const T> x, auto build) {
    arena memory;
    const auto dense = memory.allocate_output(build(x));
    const auto padded = make_padded_view<T>(memory, dense.shape(), 0, 16);
    table.row(name, [&] { to::assign(padded, build(x)); }, [&] { to::assign(dense, build(x)); });
    const auto packed = memory.allocate_output(dense);
    to::assign(packed, padded);
    require_equal(name, elements(packed), elements(dense));
  });
}

void benchmark_run_time_lists() {
  const comparison table("Run-time lists of four", "list", "arguments", within_15_percent);
  arena memory;
  for (const i64 channels : {1, 3, 32}) {
    const std::string suffix = ", " + std::to_string(channels) + " channels";
    const to::dims shape{60, 640 / channels, channels};
    std::vector<to::view<const float>> xs;
    std::vector<decltype(memory.codes<u8>(shape, quant_a))> qs;
    for (const to::quant quant : {quant_a, quant_b, quant_a, quant_b}) {
      xs.push_back(memory.input<float>(shape));
      qs.push_back(memory.codes<u8>(shape, quant));
    }
    compare_expressions(
        table, "concat f32" + suffix, [&] { return to::concat(-1, xs); },
        [&] { return to::concat(-1, xs[0], xs[1], xs[2], xs[3]); });
    compare_expressions(
        table, "stack f32" + suffix, [&] { return to::stack(-1, xs); },
        [&] { return to::stack(-1, xs[0], xs[1], xs[2], xs[3]); });
    compare_expressions(
        table, "requantizing concat u8" + suffix, [&] { return to::concat(-1, quant_out, qs); },
        [&] { return to::concat(-1, quant_out, qs[0], qs[1], qs[2], qs[3]); });
  }
}

template <class T>
void reshape_multiply_row(const comparison& table, const std::string& type, i64 channels,
                          i64 factor) {
  arena memory;
  const i64 h = 40;
  const i64 w = 1000 / channels;
  const auto x = memory.input<T>({1, h, w, channels});
  compare_expressions(
      table, type + " by " + std::to_string(factor) + ", " + std::to_string(channels) + " channels",
      [&] {
        const auto expanded = to::reshape(x, {1, h, 1, w, 1, channels});
        return to::reshape(expanded * to::ones<T>({1, 1, factor, 1, factor, 1}),
                           {1, h * factor, w * factor, channels});
      },
      [&] { return to::upsample(x, {factor, factor}, {1, 2}); });
}

void benchmark_reshape_multiply() {
  const comparison table("Reshape-multiply", "multiply", "upsample", 1.1);
  for (const i64 channels : {1, 3, 64}) {
    reshape_multiply_row<float>(table, "f32", channels, 2);
    reshape_multiply_row<u8>(table, "u8", channels, 3);
  }
}

void benchmark_size_scaling() {
  const comparison table("Ten times as much, out of cache", "ten times", "once", 11.5);
  const auto row = [&](const std::string& name, auto build) {
    arena memory;
    const auto large = build(memory, 10);
    const auto small = build(memory, 1);
    const auto large_out = memory.allocate_output(large);
    const auto small_out = memory.allocate_output(small);
    table.row(name, [&] { to::assign(large_out, large); }, [&] { to::assign(small_out, small); });
  };
  row("prelu f32", [](arena& memory, i64 n) {
    return to::prelu(memory.input<float>({n * 1000, 500, 32}), memory.input<float>({32}));
  });
  row("stack f32", [](arena& memory, i64 n) {
    const auto x = memory.input<float>({n * 2000, 2000});
    return to::stack(-1, x, x, x);
  });
  row("upsample f32", [](arena& memory, i64 n) {
    return to::upsample(memory.input<float>({n * 1000, 1000, 3}), {2, 2}, {0, 1});
  });
  row("bilinear u8", [](arena& memory, i64 n) {
    return to::resize_bilinear(memory.input<u8>({n * 2000, 2000, 3}), {n * 4100, 4100},
                               to::coords::half_pixel);
  });
}

void benchmark_input_count_scaling() {
  const comparison table("Ten times the inputs, built and assigned", "ten times", "once", 11.5);
  const auto row = [&](const std::string& name, i64 count, const to::dims& shape, i64 axis) {
    arena memory;
    const auto make_concat = [&](i64 inputs) -> timed_function {
      const auto list = memory.inputs<float>(inputs, shape);
      const auto out = memory.allocate_output(to::concat(axis, list));
      return [=] { to::assign(out, to::concat(axis, list)); };
    };
    table.row(name, make_concat(10 * count), make_concat(count));
  };
  row("10,000 of [4,4], first axis", 10'000, {4, 4}, 0);
  row("10,000 of [4,4], last axis", 10'000, {4, 4}, 1);
  row("1,000 of [128,64], first axis", 1000, {128, 64}, 0);
  row("1,000 of [128,64], last axis", 1000, {128, 64}, 1);
  row("100 of [80000,1], last axis", 100, {80'000, 1}, 1);
}

}  // namespace
}  // namespace bench

int main() {
  return bench::run([] {
    bench::benchmark_tiny_calls();
    bench::benchmark_xarray_operands();
    bench::benchmark_run_time_lists();
    bench::benchmark_strided_views("Cropped input", 5, 0);
    bench::benchmark_strided_views("Input with padded rows", 0, 16);
    bench::benchmark_padded_destinations();
    bench::benchmark_reshape_multiply();
    bench::benchmark_size_scaling();
    bench::benchmark_input_count_scaling();
  });
}
