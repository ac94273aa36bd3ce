// Random expression generators for the data movement operators.
#include <algorithm>
#include <cstdlib>

#include "harness/expression_generator.hpp"
#include "harness/ops.hpp"
#include "harness/random_values.hpp"

namespace harness {
namespace {

using reference::as_index;
using reference::element_count;

expressions generate_inputs(expression_generator& generator, const expression_spec& spec,
                            const std::vector<extents>& shapes, bool requantizes) {
  auto& random = generator.random();
  expressions inputs;
  for (const auto& shape : shapes) {
    const auto format = requantizes && !random.one_in(4)
                            ? generator.draw_quantized_encoding(spec.format.type)
                            : spec.format;
    inputs.push_back(shapes.size() <= 2 ? generator.generate_child(spec, format, shape)
                                        : generator.generate_sibling(spec, format, shape));
  }
  return inputs;
}

expression generate_concat(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  if (spec.shape.empty()) {
    return nullptr;
  }
  const auto axis = random.one_in(3) ? spec.shape.size() - 1 : generator.draw_axis(spec.shape);
  std::vector<extents> shapes(as_index(random.choose({1, 2, 2, 2, 3, 3, 4, 5, 11})), spec.shape);
  auto remaining = spec.shape[axis];
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const auto mean_extent = remaining / static_cast<std::int64_t>(shapes.size() - i);
    const bool is_last = i + 1 == shapes.size();
    shapes[i][axis] = is_last || random.one_in(2) ? mean_extent : random.int_between(0, remaining);
    remaining -= shapes[i][axis];
  }
  const bool requantizes = spec.format.is_quantized() && !random.one_in(3);
  const auto inputs = generate_inputs(generator, spec, shapes, requantizes);
  const auto axis_argument = generator.draw_axis_argument(axis, spec.shape);
  return requantizes ? concat(axis_argument, spec.format.quantization, inputs)
                     : concat(axis_argument, inputs);
}

expression generate_stack(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto axis = generator.draw_axis(spec.shape);
  if (spec.shape.empty() || spec.shape[axis] == 0 || spec.shape[axis] > 20) {
    return nullptr;
  }
  auto shape = spec.shape;
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  const bool requantizes = spec.format.is_quantized() && !random.one_in(3);
  const auto inputs = generate_inputs(
      generator, spec, std::vector<extents>(as_index(spec.shape[axis]), shape), requantizes);
  const auto axis_argument = generator.draw_axis_argument(axis, spec.shape);
  return requantizes ? stack(axis_argument, spec.format.quantization, inputs)
                     : stack(axis_argument, inputs);
}

expression generate_upsample(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  auto shape = spec.shape;
  extents scales;
  extents axes;
  for (const auto axis : random.draw_permutation(shape.size())) {
    if (axes.empty() || random.one_in(2)) {
      scales.push_back(generator.draw_divisor(shape[as_index(axis)]));
      axes.push_back(generator.draw_axis_argument(as_index(axis), shape));
      shape[as_index(axis)] /= scales.back();
    }
  }
  return axes.empty() ? nullptr : upsample(generator.generate_child(spec, shape), scales, axes);
}

expression generate_reshape(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  auto remaining = element_count(spec.shape);
  extents shape;
  for (auto count = random.int_below(5); count > 0; --count) {
    // Preserving an outer extent produces reshapes that need no copy.
    const bool preserves_extent = shape.size() < spec.shape.size() &&
                                  spec.shape[shape.size()] > 0 &&
                                  remaining % spec.shape[shape.size()] == 0 && random.one_in(2);
    shape.push_back(preserves_extent ? spec.shape[shape.size()]
                                     : generator.draw_divisor(remaining));
    remaining /= shape.back();
  }
  if (remaining != 1) {
    shape.push_back(remaining);
  }
  auto requested = spec.shape;
  if (!requested.empty() && remaining != 0 && random.one_in(3)) {
    requested[generator.draw_axis(requested)] = -1;
  }
  return reshape(generator.generate_child(spec, shape), requested);
}

expression generate_transpose(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  auto order = random.draw_permutation(spec.shape.size());
  auto shape = spec.shape;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    shape[as_index(order[axis])] = spec.shape[axis];
    order[axis] = generator.draw_axis_argument(as_index(order[axis]), shape);
  }
  return transpose(generator.generate_child(spec, shape), order);
}

expression generate_broadcast(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto x = generator.generate_child(spec, generator.draw_broadcastable_shape(spec.shape));
  if (spec.format.is_quantized() || random.one_in(2)) {
    return broadcast_to(x, spec.shape);
  }
  return times_ones(x, generator.draw_complementary_shape(x->value.shape, spec.shape));
}

expression generate_slice(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  if (spec.shape.empty()) {
    return nullptr;
  }
  const auto axis = generator.draw_axis(spec.shape);
  const auto step = random.choose<std::int64_t>({1, 1, 1, 2, 3, -1, -2});
  const auto offset = random.int_below(4);
  const auto span = spec.shape[axis] == 0 ? 0 : ((spec.shape[axis] - 1) * std::abs(step)) + 1;
  auto shape = spec.shape;
  shape[axis] = offset + span + random.int_below(4);
  if (!is_within_size_limit(shape)) {
    return nullptr;
  }
  const auto x = generator.generate_child(spec, shape);
  // A negative stop can refer to the index before element 0.
  const auto last = offset + span - 1 - shape[axis];
  return step > 0 ? slice(x, generator.draw_axis_argument(axis, shape), offset, offset + span, step)
                  : slice(x, generator.draw_axis_argument(axis, shape), last, last - span, step);
}

expression generate_flip(expression_generator& generator, const expression_spec& spec) {
  if (spec.shape.empty()) {
    return nullptr;
  }
  const auto x = generator.generate_child(spec, spec.shape);
  return flip(x, generator.draw_axis_argument(generator.draw_axis(spec.shape), spec.shape));
}

expression generate_pad(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  auto shape = spec.shape;
  extents before;
  extents after;
  for (auto& extent : shape) {
    for (auto* side : {&before, &after}) {
      side->push_back(
          random.one_in(2) ? 0 : random.int_between(0, random.one_in(8) ? extent : extent / 3));
      extent -= side->back();
    }
  }
  const auto x = generator.generate_child(spec, shape);
  return pad(x, before, after, random_scalar(random, spec.format.type));
}

const generator_registration registration("1_movement",
                                          {generate_concat, generate_concat, generate_stack,
                                           generate_upsample, generate_reshape, generate_transpose,
                                           generate_broadcast, generate_slice, generate_flip,
                                           generate_pad});

}  // namespace
}  // namespace harness
