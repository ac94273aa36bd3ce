// Random expression generators for resize and center_crop.
#include <algorithm>

#include "harness/expression_generator.hpp"
#include "resample/ops.hpp"

namespace harness {

preset draw_preset(random_generator& random) {
  return static_cast<preset>(random.index_below(reference::preset_names.size()));
}

resize_options draw_resize_options(random_generator& random) {
  resize_options options;
  options.filter = static_cast<filter_type>(random.int_below(5));
  if (options.filter != filter_type::area) {
    options.transform = static_cast<coordinate_transform>(random.int_below(5));
  }
  options.antialias = random.one_in(2);
  options.cubic_coefficient = random.choose({-0.75, -0.5, -1.0, -1.25});
  options.exclude_outside = random.one_in(2);
  options.nearest = static_cast<nearest_mode>(random.int_below(4));
  return options;
}

namespace {

using enum reference::element;
using reference::as_index;

// The arguments that give two axes of a random input the extents of a result.
struct image_arguments {
  extents input_shape;
  extents input_size;
  extents size;
  extents axes;
};

image_arguments draw_arguments(expression_generator& generator, const extents& shape) {
  auto& random = generator.random();
  const auto order = random.draw_permutation(shape.size());
  image_arguments drawn{shape, {}, {}, {}};
  for (const auto axis : {as_index(order[0]), as_index(order[1])}) {
    const auto extent = shape[axis];
    const auto arbitrary = random.int_between(1, (3 * extent) + 8);
    drawn.input_shape[axis] =
        std::max<std::int64_t>(1, random.choose({extent, 2 * extent, arbitrary, arbitrary}));
    drawn.input_size.push_back(drawn.input_shape[axis]);
    drawn.size.push_back(extent);
    drawn.axes.push_back(generator.draw_axis_argument(axis, shape));
  }
  return drawn;
}

expression generate_resize(expression_generator& generator, const expression_spec& spec) {
  if (spec.shape.size() < 2 || reference::element_count(spec.shape) == 0) {
    return nullptr;
  }
  auto& random = generator.random();
  const auto [input_shape, input_size, size, axes] = draw_arguments(generator, spec.shape);
  const auto type = spec.format.type;
  const auto name = draw_preset(random);
  const auto options = draw_resize_options(random);
  const bool uses_preset = random.one_in(2);
  const bool is_nearest =
      uses_preset ? reference::is_nearest(name) : options.filter == filter_type::nearest;
  const bool can_interpolate =
      type == float32 ? generator.allows_float_resizes() : reference::size_in_bytes(type) <= 2;
  if (!is_within_size_limit(input_shape) || !(is_nearest || can_interpolate)) {
    return nullptr;
  }
  const auto x = generator.generate_child(spec, input_shape);
  if (uses_preset) {
    return resize(x, size, name, axes);
  }
  if (random.one_in(2)) {
    return resize(x, size, options, axes);
  }
  scale_pair scales{};
  for (std::size_t k = 0; k < 2; ++k) {
    scales.at(k) = (static_cast<double>(size[k]) + random.real_between(0.01, 0.99)) /
                   static_cast<double>(input_size[k]);
  }
  return resize_by(x, scales, options, axes);
}

expression generate_center_crop(expression_generator& generator, const expression_spec& spec) {
  if (spec.shape.size() < 2) {
    return nullptr;
  }
  const auto drawn = draw_arguments(generator, spec.shape);
  const auto offset = generator.random().choose({crop_offset::floor, crop_offset::nearest_even});
  return is_within_size_limit(drawn.input_shape)
             ? center_crop(generator.generate_child(spec, drawn.input_shape), drawn.size, offset,
                           drawn.axes)
             : nullptr;
}

const generator_registration registration("resample", {generate_resize, generate_resize,
                                                       generate_resize, generate_center_crop});

}  // namespace
}  // namespace harness
