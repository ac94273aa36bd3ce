#include "harness/library_operand.hpp"
#include "resample/ops.hpp"

namespace harness {
namespace {

template <class E>
concept interpolatable =
    has_value_type<E, float, std::uint8_t, std::int8_t, std::int16_t, std::uint16_t>;

// The library rejects default axes on a shape that looks channel-first, so those are spelled out.
extents get_passed_axes(const extents& axes, const extents& shape) {
  const auto last = shape.rbegin();
  const bool is_ambiguous =
      shape.size() >= 3 && (last[2] == 1 || last[2] == 3) && last[1] >= 16 && last[0] >= 16;
  return axes.empty() && is_ambiguous ? extents{-3, -2} : axes;
}

// `resize(x)` for the default axes, and otherwise `resize(x, axes)`.
template <class Resize>
operand_factory make_resize_factory(const extents& axes, const Resize& resize) {
  return make_unary_factory(
      [=]<class E>(const E& e)
        requires std::invocable<Resize, E>
      {
        const extents passed = get_passed_axes(axes, {e.shape().begin(), e.shape().end()});
        return passed.empty() ? erase_type(resize(e)) : erase_type(resize(e, to::dims(passed)));
      });
}

// The reference's enumerators have the order of the library's.
to::resize_options convert_options(const resize_options& options) {
  return {static_cast<to::filter>(options.filter),
          static_cast<to::coords>(options.transform),
          options.antialias,
          options.cubic_coefficient,
          options.exclude_outside,
          static_cast<to::nearest_mode>(options.nearest)};
}

}  // namespace

expression resize_nearest(const expression& x, const extents& size, coords mode,
                          const extents& axes) {
  return exact_op(format_call("resize_nearest", x, size, mode, axes), {x},
                  make_resize_factory(axes,
                                      [=](const auto& e, const auto&... given_axes) {
                                        return to::resize_nearest(e, to::dims(size),
                                                                  to_library(mode), given_axes...);
                                      }),
                  [&] { return reference::resize_nearest(x->value, size, mode, axes); });
}

expression resize_bilinear(const expression& x, const extents& size, coords mode,
                           const extents& axes) {
  return inexact_op(
      format_call("resize_bilinear", x, size, mode, axes), {x},
      make_resize_factory(axes,
                          [=](const interpolatable auto& e, const auto&... given_axes) {
                            return to::resize_bilinear(e, to::dims(size), to_library(mode),
                                                       given_axes...);
                          }),
      [&] { return reference::resize_bilinear(x->value, size, mode, axes); });
}

expression resize_antialiased(const expression& x, const extents& size, const extents& axes) {
  return inexact_op(
      format_call("resize_antialiased", x, size, axes), {x},
      make_resize_factory(axes,
                          [=](const interpolatable auto& e, const auto&... given_axes) {
                            return to::resize_antialiased(e, to::dims(size), given_axes...);
                          }),
      [&] { return reference::resize_antialiased(x->value, size, axes); });
}

expression letterbox(const expression& x, const extents& size, double value, const extents& axes) {
  return inexact_op(
      format_call("letterbox", x, size, value, axes), {x},
      make_resize_factory(axes,
                          [=]<interpolatable E>(const E& e, const auto&... given_axes) {
                            return to::letterbox(e, to::dims(size), static_cast<value_of<E>>(value),
                                                 given_axes...);
                          }),
      [&] {
        return reference::letterbox(x->value, size,
                                    {x->value.format, {}, {to_raw_value_of(x, value)}}, {}, axes);
      });
}

expression letterbox(const expression& x, const extents& size, const expression& value,
                     const reference::letterbox_options& options, const extents& axes) {
  const to::letterbox_options converted{options.stride, options.center, options.upscale};
  const extents fields{options.stride, options.center ? 1 : 0, options.upscale ? 1 : 0};
  return inexact_op(
      format_call("letterbox", x, size, value, fields, axes), {x, value},
      make_binary_factory([=]<interpolatable E>(const E& e, const E& fill) {
        return to::letterbox(e, to::dims(size), fill, converted, to::dims(axes));
      }),
      [&] { return reference::letterbox(x->value, size, value->value, options, axes); });
}

expression resize(const expression& x, const extents& size, preset name, const extents& axes) {
  return inexact_op(format_call("resize", x, size, name, axes), {x},
                    make_resize_factory(axes,
                                        [=](const auto& e, const auto&... given_axes) {
                                          return to::resize(e, to::dims(size),
                                                            static_cast<to::preset>(name),
                                                            given_axes...);
                                        }),
                    [&] { return reference::resize(x->value, size, name, axes); });
}

expression resize(const expression& x, const extents& size, const resize_options& options,
                  const extents& axes) {
  return inexact_op(format_call("resize", x, size, options, axes), {x},
                    make_resize_factory(axes,
                                        [=](const auto& e, const auto&... given_axes) {
                                          return to::resize(e, to::dims(size),
                                                            convert_options(options),
                                                            given_axes...);
                                        }),
                    [&] { return reference::resize(x->value, size, options, axes); });
}

expression resize_by(const expression& x, scale_pair scales, const resize_options& options,
                     const extents& axes) {
  return inexact_op(format_call("resize_by", x, scales[0], scales[1], options, axes), {x},
                    make_resize_factory(axes,
                                        [=](const auto& e, const auto&... given_axes) {
                                          return to::resize(
                                              e, to::scale_factors{scales[0], scales[1]},
                                              convert_options(options), given_axes...);
                                        }),
                    [&] { return reference::resize_by(x->value, scales, options, axes); });
}

expression center_crop(const expression& x, const extents& size, crop_offset offset,
                       const extents& axes) {
  return exact_op(
      format_call("center_crop", x, size, std::int64_t{std::to_underlying(offset)}, axes), {x},
      make_resize_factory(axes,
                          [=](const auto& e, const auto&... given_axes) {
                            return to::center_crop(e, to::dims(size),
                                                   static_cast<to::crop_offset>(offset),
                                                   given_axes...);
                          }),
      [&] { return reference::center_crop(x->value, size, offset, axes); });
}

}  // namespace harness
