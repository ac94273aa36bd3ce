// Sweeps each parameter that could select a slow path. Outputs fit the L2 cache.
// Usage: cliffs [SWEEP_NAME_SUBSTRING]
#include "cliffs.hpp"

#include <iostream>
#include <string>
#include <vector>

#include "../support/comparison.hpp"

namespace bench {
namespace {

constexpr auto half_pixel = to::coords::half_pixel;

template <class T>
auto prelu(arena& memory, const to::dims& shape, const to::dims& alpha_shape,
           to::rounding rounding = to::rounding::nearest) {
  if constexpr (sizeof(T) == 1) {
    return to::prelu(memory.codes<T>(shape, quant_a), memory.codes<T>(alpha_shape, quant_alpha),
                     quant_out, rounding);
  } else {
    return to::prelu(memory.input<T>(shape), memory.input<T>(alpha_shape));
  }
}

template <class T>
auto concat(arena& memory, const to::dims& shape, i64 axis) {
  return to::concat(axis, memory.input<T>(shape), memory.input<T>(shape));
}

template <class T>
auto requantizing_concat(arena& memory, const to::dims& shape, i64 axis) {
  return to::concat(axis, quant_out, memory.codes<T>(shape, quant_a),
                    memory.codes<T>(shape, quant_b));
}

template <class T>
auto stack(arena& memory, const to::dims& shape, i64 axis, i64 count) {
  return to::stack(axis, memory.inputs<T>(count, shape));
}

template <class T>
auto bilinear(arena& memory, const layout& output_layout, double factor) {
  const to::dims shape = output_layout.input(factor * factor * sizeof(T));
  return to::resize_bilinear(memory.input<T>(shape), scaled_size(shape, factor), half_pixel);
}

// Calls `visit(name, build)` for each op on elements of type T; `build` takes memory and a layout.
template <class T, class Visit>
void for_each_op(const std::string& type, Visit visit) {
  constexpr double size = sizeof(T);
  visit("prelu " + type, [](arena& memory, const layout& output_layout) {
    return prelu<T>(memory, output_layout.input(size), {output_layout.channels});
  });
  visit("concat " + type, [](arena& memory, const layout& output_layout) {
    return concat<T>(memory, output_layout.input(2 * size), -1);
  });
  if constexpr (std::is_integral_v<T>) {
    visit("requantizing concat " + type, [](arena& memory, const layout& output_layout) {
      return requantizing_concat<T>(memory, output_layout.input(2 * size), -1);
    });
  }
  visit("upsample " + type, [](arena& memory, const layout& output_layout) {
    return to::upsample(memory.input<T>(output_layout.input(4 * size)), {2, 2}, {1, 2});
  });
  visit("nearest " + type, [](arena& memory, const layout& output_layout) {
    const to::dims shape = output_layout.input(1.7 * 1.7 * size);
    return to::resize_nearest(memory.input<T>(shape), scaled_size(shape, 1.7), half_pixel);
  });
  visit("bilinear up " + type, [](arena& memory, const layout& output_layout) {
    return bilinear<T>(memory, output_layout, 1.7);
  });
  visit("bilinear down " + type, [](arena& memory, const layout& output_layout) {
    return bilinear<T>(memory, output_layout, 0.7);
  });
  visit("to planar " + type, [](arena& memory, const layout& output_layout) {
    return to::transpose(memory.input<T>(output_layout.input(size)), {0, 3, 1, 2});
  });
}

template <class T>
void sweep_layouts(sweeper& sweep, const std::string& type) {
  for_each_op<T>(type, [&](const std::string& op, const case_factory<layout>& build) {
    sweep_shapes(sweep, op, build);
    sweep_member(sweep, op + ": batch", {1, 2, 3, 4, 8, 16, 32, 64}, &layout::batch, build);
    sweep(op + ": misalignment", std::vector<i64>{0, 1, 2, 3, 4, 8},
          [&](arena& memory, i64 factor) {
            memory.misalign_by(factor);
            return build(memory, layout{.channels = 32});
          });
  });
}

template <class T>
void sweep_parameters(sweeper& sweep, const std::string& type) {
  constexpr double size = sizeof(T);
  sweep("stack " + type + ": inputs", make_range(1, 67), [](arena& memory, i64 count) {
    return stack<T>(memory, layout{.channels = 1}.input(size * static_cast<double>(count)), -1,
                    count);
  });
  sweep("from planar " + type + ": channels", make_range(1, 67), [](arena& memory, i64 channels) {
    const to::dims shape = layout{.channels = channels}.input(size);
    return to::transpose(memory.input<T>({channels, shape[1], shape[2]}), {1, 2, 0});
  });
  sweep("flip " + type + ": channels", make_range(1, 67), [](arena& memory, i64 channels) {
    return to::flip(memory.input<T>(layout{.channels = channels}.input(size)), -1);
  });
  sweep("upsample " + type + ": factor", make_range(1, 9), [](arena& memory, i64 factor) {
    const to::dims shape = layout{}.input(size * static_cast<double>(factor * factor));
    return to::upsample(memory.input<T>(shape), {factor, factor}, {1, 2});
  });
  sweep("bilinear " + type + ": percent",
        std::vector<i64>{25, 33, 40, 50, 60, 75, 90, 110, 150, 200, 300, 400, 800},
        [](arena& memory, i64 percent) {
          return bilinear<T>(memory, layout{}, static_cast<double>(percent) / 100);
        });
  for (const i64 channels : {3, 32}) {
    const std::string name = " " + type + " x" + format_label(channels);
    const to::dims shape = layout{.channels = channels, .batch = 2}.input(size);
    const to::dims half = layout{.channels = channels, .batch = 2}.input(2 * size);
    const i64 h = shape[1];
    const i64 w = shape[2];
    const std::vector<to::dims> patterns{
        {1},       {2, 1, 1, 1},  {h, 1, 1},        {w, 1}, {channels}, {h, 1, channels},
        {h, w, 1}, {w, channels}, {h, w, channels}, shape};
    sweep("prelu" + name + ": alpha", patterns,
          [&](arena& memory, const to::dims& alpha) { return prelu<T>(memory, shape, alpha); });
    sweep("concat" + name + ": axis", make_range(0, 3),
          [&](arena& memory, i64 axis) { return concat<T>(memory, half, axis); });
    sweep("stack" + name + ": axis", make_range(0, 4),
          [&](arena& memory, i64 axis) { return stack<T>(memory, half, axis, 2); });
    if constexpr (std::is_integral_v<T>) {
      sweep("requantizing concat" + name + ": axis", make_range(0, 3),
            [&](arena& memory, i64 axis) { return requantizing_concat<T>(memory, half, axis); });
    }
    const std::vector<to::dims> orders{{0, 1, 2, 3}, {1, 0, 2, 3}, {0, 2, 1, 3},
                                       {0, 1, 3, 2}, {0, 3, 1, 2}, {3, 2, 1, 0}};
    sweep("transpose" + name + ": order", orders, [&](arena& memory, const to::dims& order) {
      return to::transpose(memory.input<T>(shape), order);
    });
    sweep("flip" + name + ": axis", make_range(0, 3),
          [&](arena& memory, i64 axis) { return to::flip(memory.input<T>(shape), axis); });
  }
}

template <class T>
void sweep_roundings(sweeper& sweep, const std::string& type) {
  const std::vector roundings{to::rounding::nearest_even, to::rounding::nearest,
                              to::rounding::litert};
  const to::dims shape = layout{.channels = 32}.input(4);
  sweep("quantize " + type + ": rounding", roundings, [&](arena& memory, to::rounding rounding) {
    return to::quantize<T>(memory.input<float>(shape), quant_out, rounding);
  });
  sweep("requantize " + type + ": rounding", roundings, [&](arena& memory, to::rounding rounding) {
    return to::requantize<T>(memory.codes<T>(shape, quant_a), quant_out, rounding);
  });
  if constexpr (sizeof(T) == 1) {
    sweep("prelu " + type + ": rounding", roundings, [&](arena& memory, to::rounding rounding) {
      return prelu<T>(memory, shape, {32}, rounding);
    });
  }
}

template <class T>
void sweep_type(sweeper& sweep, const std::string& type) {
  sweep_layouts<T>(sweep, type);
  sweep_parameters<T>(sweep, type);
  if constexpr (std::is_integral_v<T>) {
    sweep_roundings<T>(sweep, type);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run([&] {
    bench::sweeper sweep(argc > 1 ? argv[1] : "");
    bench::sweep_type<float>(sweep, "f32");
    bench::sweep_type<bench::u8>(sweep, "u8");
    bench::sweep_type<bench::i16>(sweep, "i16");
    bench::sweep_image_operators(sweep);
    bench::sweep_quantized_operators(sweep);
    std::cout << sweep.cliffs() << " cliffs; a>b means that a is the faster\n";
  });
}
