#include "harness/library_operand.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

template <class E>
concept warpable = !has_value_type<E, std::int32_t, std::int64_t>;

// `warp(x, operands, border)` calls the library, and `compute_expected(border)` the reference.
// The children are x, then `others`, and then the border if it is an operand.
template <class Warp, class Reference>
expression make_warp_op(std::string text, const expression& x, const expressions& others,
                        const warp_border& border, const Warp& warp,
                        const Reference& compute_expected) {
  expressions children{x};
  children.insert(children.end(), others.begin(), others.end());
  tensor value{x->value.format, {}, {0}};
  if (const auto* const per_channel = std::get_if<expression>(&border)) {
    children.push_back(*per_channel);
    value = (*per_channel)->value;
    text += " with border " + (*per_channel)->text;
  } else if (const auto* const scalar = std::get_if<double>(&border)) {
    value.elements[0] = to_raw_value_of(x, *scalar);
    text += " with border " + to_string(*scalar);
  }
  const auto build = [=](const operands& given) {
    return visit_operand(given.at(0), [&]<warpable E>(const E& e) {
      if (const auto* const mode = std::get_if<pad_mode>(&border)) {
        return erase_type(warp(e, given, static_cast<to::pad_mode>(*mode)));
      }
      if (std::holds_alternative<double>(border)) {
        return erase_type(warp(e, given, from_raw<value_of<E>>(value.elements[0])));
      }
      return erase_type(warp(e, given, std::get<E>(given.back()->variant)));
    });
  };
  return inexact_op(std::move(text), std::move(children), build, [&] {
    return compute_expected(std::holds_alternative<pad_mode>(border) ? nullptr : &value);
  });
}

expression warp(const expression& x, const matrix& m, const extents& size,
                const warp_border& border, bool is_perspective) {
  return make_warp_op(
      format_call(is_perspective ? "warp_perspective" : "warp_affine", x, m[0], m[1], m[2], m[3],
                  m[4], m[5], m[6], m[7], m[8], size),
      x, {}, border,
      [=](const auto& e, const operands& /*children*/, const auto& value) {
        return is_perspective ? to::warp_perspective(e, m, to::dims(size), value)
                              : to::warp_affine(e, {m[0], m[1], m[2], m[3], m[4], m[5]},
                                                to::dims(size), value);
      },
      [&](const tensor* value) { return reference::warp(x->value, m, size, value); });
}

}  // namespace

expression warp_affine(const expression& x, const matrix& forward, const extents& size,
                       const warp_border& border) {
  auto affine = forward;
  affine[6] = affine[7] = 0;
  affine[8] = 1;
  return warp(x, affine, size, border, false);
}

expression warp_perspective(const expression& x, const matrix& forward, const extents& size,
                            const warp_border& border) {
  return warp(x, forward, size, border, true);
}

expression crop_and_resize(const expression& x, const expression& boxes, const extents& size,
                           const warp_border& border) {
  return make_warp_op(
      format_call("crop_and_resize", x, boxes, size), x, {boxes}, border,
      [=](const auto& e, const operands& children, const auto& value) {
        return to::crop_and_resize(e, std::get<to::any_expression<float>>(children.at(1)->variant),
                                   to::dims(size), value);
      },
      [&](const tensor* value) {
        return reference::crop_and_resize(x->value, boxes->value, size, value);
      });
}

}  // namespace harness
