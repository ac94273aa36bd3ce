// The sweeps of the image operators and of the operators of quantized networks.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "cliffs.hpp"

namespace bench {
namespace {

// For the operators that take no batch axis.
to::dims drop_batch_axis(const to::dims& shape) { return {shape[1], shape[2], shape[3]}; }

double to_factor(i64 percent) { return static_cast<double>(percent) / 100; }

// `method` is a preset or options.
template <class T>
void sweep_resize(sweeper& sweep, const std::string& op, auto method) {
  const auto resize = [method](arena& memory, const layout& output_layout, double factor) {
    const to::dims shape = output_layout.input(std::max(factor * factor, 0.25) * sizeof(T));
    return to::resize(memory.input<T>(shape), scaled_size(shape, factor), method, {1, 2});
  };
  sweep_shapes(sweep, op, [&](arena& memory, const layout& output_layout) {
    return resize(memory, output_layout, 0.7);
  });
  sweep(op + ": percent", std::vector<i64>{12, 17, 25, 33, 50, 75, 90, 110, 150, 200, 300, 400},
        [&](arena& memory, i64 percent) { return resize(memory, {}, to_factor(percent)); });
}

// Rotates and scales about the image's center.
template <class T>
auto rotate(arena& memory, const layout& output_layout, i64 degrees, double factor) {
  const to::dims shape = output_layout.input(factor * factor * sizeof(T));
  const double angle = static_cast<double>(degrees) * std::numbers::pi / 180;
  const double c = factor * std::cos(angle);
  const double s = factor * std::sin(angle);
  const double x = static_cast<double>(shape[2]) / 2;
  const double y = static_cast<double>(shape[1]) / 2;
  const std::array matrix{c, s, ((factor - c) * x) - (s * y), -s, c, (s * x) + ((factor - c) * y)};
  return to::warp_affine(memory.input<T>(drop_batch_axis(shape)), matrix,
                         scaled_size(shape, factor), T{0});
}

template <class T>
void sweep_warps(sweeper& sweep, const std::string& type) {
  sweep_shapes(sweep, "warp " + type, [](arena& memory, const layout& output_layout) {
    return rotate<T>(memory, output_layout, 0, 1.1);
  });
  sweep("warp " + type + ": degrees", std::vector<i64>{0, 1, 5, 20, 45, 70, 90, 135, 180},
        [](arena& memory, i64 degrees) { return rotate<T>(memory, {}, degrees, 1); });
  sweep("warp " + type + ": percent", std::vector<i64>{25, 33, 50, 75, 100, 150, 200, 400},
        [](arena& memory, i64 percent) { return rotate<T>(memory, {}, 10, to_factor(percent)); });
  sweep("crop_and_resize " + type + ": side", std::vector<i64>{2, 3, 4, 7, 8, 14, 16, 28, 56, 112},
        [](arena& memory, i64 side) {
          const i64 count = output_bytes / (side * side * 3 * to::size_of<T>);
          const auto boxes = memory.output<float>({count, 4});
          for (i64 i = 0; float& edge : elements(boxes)) {
            edge = static_cast<float>((i / 4 % 50) + (i % 4 < 2 ? 0 : side + 1));
            ++i;
          }
          return to::crop_and_resize(memory.input<T>({170, 170, 3}), boxes, {side, side}, T{0});
        });
}

template <class T>
void sweep_movement(sweeper& sweep, const std::string& type) {
  for (const auto& [name, mode] : {std::pair{"pad edge ", to::pad_mode::edge},
                                   {"pad reflect ", to::pad_mode::reflect},
                                   {"pad wrap ", to::pad_mode::wrap}}) {
    const auto pad = [mode](arena& memory, const layout& output_layout, i64 margin) {
      const to::dims margins{0, margin, margin, 0};
      return to::pad(memory.input<T>(output_layout.input(sizeof(T))), margins, margins, mode);
    };
    sweep_shapes(sweep, name + type, [&](arena& memory, const layout& output_layout) {
      return pad(memory, output_layout, 2);
    });
    sweep(name + type + ": margin", std::vector<i64>{1, 2, 3, 4, 8, 16, 17, 32, 64},
          [&](arena& memory, i64 margin) { return pad(memory, {}, margin); });
  }
  for (const auto& [name, order] :
       {std::pair{" dcr ", to::depth_order::dcr}, {" crd ", to::depth_order::crd}}) {
    for (const i64 axis : {1, 3}) {
      const auto get_shape = [axis](const layout& output_layout, i64 block, bool is_deep) {
        const to::dims nhwc = output_layout.input(static_cast<double>(block * block) * sizeof(T));
        const i64 side = is_deep ? 1 : block;
        const i64 channels = nhwc[3] * (is_deep ? block * block : 1);
        return axis == 1 ? to::dims{1, channels, nhwc[1] * side, nhwc[2] * side}
                         : to::dims{1, nhwc[1] * side, nhwc[2] * side, channels};
      };
      const auto sweep_direction = [&](std::string title, auto build) {
        title.append(name).append(axis == 1 ? "NCHW " : "NHWC ").append(type);
        sweep_shapes(sweep, title, [&](arena& memory, const layout& output_layout) {
          return build(memory, output_layout, 2);
        });
        sweep(title + ": block", make_range(2, 8),
              [&](arena& memory, i64 block) { return build(memory, {}, block); });
      };
      sweep_direction("to space", [&](arena& memory, const layout& output_layout, i64 block) {
        return to::depth_to_space(memory.input<T>(get_shape(output_layout, block, true)), block,
                                  order, axis);
      });
      sweep_direction("to depth", [&](arena& memory, const layout& output_layout, i64 block) {
        return to::space_to_depth(memory.input<T>(get_shape(output_layout, block, false)), block,
                                  order, axis);
      });
    }
  }
}

template <class T>
void sweep_image_type(sweeper& sweep, const std::string& type) {
  sweep_resize<T>(sweep, "pillow bicubic " + type, to::preset::pillow_bicubic);
  sweep_resize<T>(sweep, "torchvision bilinear " + type, to::preset::torchvision_bilinear);
  sweep_resize<T>(sweep, "opencv area " + type, to::preset::opencv_area);
  sweep_resize<T>(sweep, "cubic " + type,
                  to::resize_options{to::filter::cubic, to::coords::half_pixel});
  sweep_warps<T>(sweep, type);
  sweep_movement<T>(sweep, type);
  sweep_shapes(sweep, "argmax last " + type, [](arena& memory, const layout& output_layout) {
    return to::argmax<u8>(memory.input<T>(output_layout.input(sizeof(T))), -1);
  });
  sweep("argmax first " + type + ": classes", make_range(1, 67), [](arena& memory, i64 classes) {
    return to::argmax<u8>(memory.input<T>({classes, output_bytes / to::size_of<T> / classes}), 0);
  });
  sweep("lookup " + type + ": channels", make_range(1, 67), [](arena& memory, i64 channels) {
    return to::lookup(memory.input<u8>({output_bytes / to::size_of<T> / channels}),
                      memory.input<T>({256, channels}));
  });
}

// `build(memory, shape, axis)` applies an operator whose parameters vary along `axis`.
void sweep_per_axis(sweeper& sweep, const std::string& op, auto build) {
  sweep_member(sweep, op + ": channels", make_range(1, 67), &layout::channels,
               [&](arena& memory, const layout& output_layout) {
                 return build(memory, output_layout.input(4), 3);
               });
  sweep(op + ": inner extent", make_range(1, 67), [&](arena& memory, i64 inner) {
    return build(memory, {output_bytes / 4 / 32 / inner, 32, inner}, 1);
  });
  sweep(op + ": filter size", make_range(1, 67), [&](arena& memory, i64 inner) {
    return build(memory, {output_bytes / 4 / inner, inner}, 0);
  });
}

// `build(a, b)` is a quantized operator of two operands.
void sweep_broadcasts(sweeper& sweep, const std::string& op, auto build) {
  for (const bool is_per_pixel : {false, true}) {
    sweep_member(sweep, op + (is_per_pixel ? " per pixel" : " per channel") + ": channels",
                 make_range(1, 67), &layout::channels,
                 [&](arena& memory, const layout& output_layout) {
                   const to::dims shape = output_layout.input(1);
                   const to::dims other =
                       is_per_pixel ? to::dims{shape[1], shape[2], 1} : to::dims{shape[3]};
                   return build(memory.codes<u8>(shape, quant_a), memory.codes<u8>(other, quant_b));
                 });
  }
}

// `build(x)` is elementwise. It reads rows that are not adjacent.
template <class T>
void sweep_row_lengths(sweeper& sweep, const std::string& op, auto build) {
  sweep(op + ": row length", make_range(1, 67), [&](arena& memory, i64 length) {
    const i64 rows = output_bytes / 4 / length;
    return build(to::slice(memory.input<T>({rows, length + 1}), 1, 0, length));
  });
}

}  // namespace

void sweep_image_operators(sweeper& sweep) {
  sweep_image_type<u8>(sweep, "u8");
  sweep_image_type<float>(sweep, "f32");
  sweep_extents(sweep, "yuv_to_rgb", [](arena& memory, const layout& output_layout) {
    const to::dims shape = output_layout.input(1);
    return to::yuv_to_rgb(memory.input<u8>({shape[1], shape[2]}),
                          memory.input<u8>({(shape[1] + 1) / 2, (shape[2] + 1) / 2, 2}),
                          to::color_space::bt601_limited);
  });
}

void sweep_quantized_operators(sweeper& sweep) {
  sweep_broadcasts(sweep, "add",
                   [](const auto& a, const auto& b) { return to::add(a, b, quant_out); });
  sweep_broadcasts(sweep, "multiply",
                   [](const auto& a, const auto& b) { return to::multiply(a, b, quant_out); });
  sweep_per_axis(
      sweep, "per-axis quantize", [](arena& memory, const to::dims& shape, std::size_t axis) {
        return to::quantize<i8>(memory.input<float>(shape), make_axis_quant(shape, axis));
      });
  sweep_per_axis(sweep, "per-axis dequantize",
                 [](arena& memory, const to::dims& shape, std::size_t axis) {
                   return to::dequantize(memory.input<i8>(shape), make_axis_quant(shape, axis));
                 });
  sweep_per_axis(sweep, "accumulators", [](arena& memory, const to::dims& shape, std::size_t axis) {
    return to::requantize<i8>(memory.input<i32>(shape), make_axis_quant(shape, axis, 1e-6),
                              quant_out);
  });
  sweep_row_lengths<u8>(sweep, "map_quantized", [](const auto& x) {
    return to::map_quantized([](auto real) { return real * real; }, to::quantized(x, quant_a),
                             quant_out);
  });
#ifdef __FLT16_MAX__
  sweep_row_lengths<float>(sweep, "to float16",
                           [](const auto& x) { return to::cast<_Float16>(x); });
  sweep_row_lengths<_Float16>(sweep, "from float16",
                              [](const auto& x) { return to::cast<float>(x); });
#endif
}

}  // namespace bench
