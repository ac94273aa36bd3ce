// Random expression generators for the resize operators.
#include <algorithm>

#include "harness/expression_generator.hpp"
#include "harness/ops.hpp"
#include "harness/random_values.hpp"

namespace harness {
namespace {

using enum reference::element;
using reference::as_index;

expression apply_random_resize(expression_generator& generator, const expression& x,
                               const extents& size, const extents& axes) {
  auto& random = generator.random();
  const auto type = x->value.format.type;
  const bool can_interpolate =
      is_code_type(type) || (type == float32 && generator.allows_float_resizes());
  if (!can_interpolate || random.one_in(4)) {
    return resize_nearest(x, size, random_coords(random), axes);
  }
  if (random.one_in(4)) {
    return resize_antialiased(x, size, axes);
  }
  if (random.one_in(4)) {
    return letterbox(x, size, random_scalar(random, type), axes);
  }
  return resize_bilinear(x, size, random_coords(random), axes);
}

std::int64_t draw_source_extent(random_generator& random, std::int64_t resized) {
  const auto factor = random.int_between(1, 4);
  const auto arbitrary = random.int_between(1, (2 * resized) + 8);
  return random.choose({resized * factor, resized / factor, arbitrary, arbitrary});
}

expression generate_resize(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto rank = spec.shape.size();
  if (rank < 2) {
    return nullptr;
  }
  const auto first_default = rank == 2 ? 0 : static_cast<std::int64_t>(rank) - 3;
  const bool uses_default_axes = random.one_in(2);
  const auto order =
      uses_default_axes ? extents{first_default, first_default + 1} : random.draw_permutation(rank);
  const bool is_2x = random.one_in(5);
  auto shape = spec.shape;
  extents size;
  extents axes;
  for (const auto axis : {as_index(order[0]), as_index(order[1])}) {
    size.push_back(shape[axis]);
    shape[axis] = std::max<std::int64_t>(
        1, is_2x ? shape[axis] / 2 : draw_source_extent(random, shape[axis]));
    if (!uses_default_axes) {
      axes.push_back(generator.draw_axis_argument(axis, shape));
    }
  }
  return is_within_size_limit(shape)
             ? apply_random_resize(generator, generator.generate_child(spec, shape), size, axes)
             : nullptr;
}

const generator_registration registration("3_resize",
                                          {generate_resize, generate_resize, generate_resize});

}  // namespace
}  // namespace harness
