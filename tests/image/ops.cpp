#include "image/ops.hpp"

#include "harness/library_operand.hpp"

namespace harness {
namespace {

std::int64_t to_integer(auto enumerator) { return static_cast<std::int64_t>(enumerator); }

}  // namespace

expression pad(const expression& x, const extents& before, const extents& after, pad_mode mode) {
  return exact_op(format_call("pad_with_mode", x, before, after, to_integer(mode)), {x},
                  make_unary_factory([=](const auto& e) {
                    return to::pad(e, to::dims(before), to::dims(after),
                                   static_cast<to::pad_mode>(mode));
                  }),
                  [&] { return reference::pad(x->value, before, after, mode); });
}

expression pad(const expression& x, const extents& before, const extents& after,
               const expression& value) {
  return exact_op(format_call("pad", x, before, after, value), {x, value},
                  make_binary_factory([=](const auto& e, const auto& fill) {
                    return to::pad(e, to::dims(before), to::dims(after), fill);
                  }),
                  [&] { return reference::pad(x->value, before, after, value->value); });
}

expression yuv_to_rgb(const expression& y, const expression& uv, color_space space) {
  using bytes = to::any_expression<std::uint8_t>;
  return inexact_op(
      format_call("yuv_to_rgb", y, uv, to_integer(space)), {y, uv},
      make_binary_factory([=](const std::same_as<bytes> auto& luma, const auto& chroma) {
        return to::yuv_to_rgb(luma, chroma, static_cast<to::color_space>(space));
      }),
      [&] { return reference::yuv_to_rgb(y->value, uv->value, space); });
}

expression argmax(element type, const expression& x, std::int64_t axis) {
  return exact_op(format_call("argmax", type, x, axis), {x}, make_unary_factory([=](const auto& e) {
                    return visit_element_type(
                        type, [&]<one_of<std::uint8_t, std::int16_t, std::int32_t, std::int64_t> T>(
                                  T) { return to::argmax<T>(e, axis); });
                  }),
                  [&] { return reference::argmax(type, x->value, axis); });
}

expression lookup(const expression& x, const expression& table) {
  const auto build = [](const operands& children) {
    return visit_operand(
        children.at(0), [&]<has_value_type<std::uint8_t, std::int8_t> E>(const E& indices)
          requires plain_operand<E>
        {
          return visit_operand(children.at(1),
                               [&](const auto& entries) { return to::lookup(indices, entries); });
        });
  };
  return exact_op(format_call("lookup", x, table), {x, table}, build,
                  [&] { return reference::lookup(x->value, table->value); });
}

expression depth_to_space(const expression& x, std::int64_t block_size, depth_order order,
                          std::int64_t channel_axis) {
  return exact_op(
      format_call("depth_to_space", x, block_size, to_integer(order), channel_axis), {x},
      make_unary_factory([=](const auto& e) {
        return to::depth_to_space(e, block_size, static_cast<to::depth_order>(order), channel_axis);
      }),
      [&] { return reference::depth_to_space(x->value, block_size, order, channel_axis); });
}

expression space_to_depth(const expression& x, std::int64_t block_size, depth_order order,
                          std::int64_t channel_axis) {
  return exact_op(
      format_call("space_to_depth", x, block_size, to_integer(order), channel_axis), {x},
      make_unary_factory([=](const auto& e) {
        return to::space_to_depth(e, block_size, static_cast<to::depth_order>(order), channel_axis);
      }),
      [&] { return reference::space_to_depth(x->value, block_size, order, channel_axis); });
}

}  // namespace harness
