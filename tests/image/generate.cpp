// Random expression generators for the image operators.
#include <algorithm>
#include <limits>

#include "harness/expression_generator.hpp"
#include "harness/random_values.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

using enum reference::element;

// A multiple of 2^-12. Sums of a few products of these are exact, so every platform draws the same
// matrices and boxes.
double draw_dyadic(random_generator& random, std::int64_t low, std::int64_t high) {
  return static_cast<double>(random.int_between(4096 * low, 4096 * high)) / 4096;
}

expression generate_pad(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const bool has_mode = !random.one_in(3);
  auto shape = spec.shape;
  extents before;
  extents after;
  for (auto& extent : shape) {
    const auto max_added = std::max<std::int64_t>(extent - (has_mode ? 1 : 0), 0);
    const auto added = random.one_in(2) ? random.int_between(0, max_added) : 0;
    before.push_back(random.int_between(0, added));
    after.push_back(added - before.back());
    extent -= added;
  }
  const auto x = generator.generate_child(spec, shape);
  if (has_mode) {
    return pad(x, before, after,
               random.choose({pad_mode::edge, pad_mode::reflect, pad_mode::wrap}));
  }
  const auto value_shape = generator.draw_broadcastable_shape(spec.shape);
  return pad(x, before, after, generator.generate_sibling(spec, spec.format, value_shape));
}

// A result with fewer than three channels is a slice, and others are left to other generators.
expression generate_yuv(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto& shape = spec.shape;
  if (spec.format != encoding{uint8} || shape.size() != 3 || shape[2] > 3) {
    return nullptr;
  }
  const auto draw_extent = [&](std::int64_t extent) {
    return random.one_in(3) ? extent : (extent + 1) / 2;
  };
  const extents chroma_shape{draw_extent(shape[0]), draw_extent(shape[1]), 2};
  const auto y = generator.generate_child(spec, {shape[0], shape[1]});
  const auto uv = generator.generate_child(spec, chroma_shape);
  const auto rgb = yuv_to_rgb(y, uv, static_cast<color_space>(random.int_below(4)));
  const auto first = random.int_between(0, 3 - shape[2]);
  return shape[2] == 3 ? rgb : slice(rgb, 2, first, first + shape[2]);
}

expression generate_warp(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto type = spec.format.type;
  const auto rank = spec.shape.size();
  if (type == int32 || type == int64 || rank < 2 || rank > 4) {
    return nullptr;
  }
  extents shape(spec.shape.begin() + (rank == 4 ? 1 : 0), spec.shape.end());
  const extents size{shape[0], shape[1]};
  shape[0] = random.int_between(1, (2 * size[0]) + 8);
  shape[1] = random.int_between(1, (2 * size[1]) + 8);
  if (!is_within_size_limit(shape)) {
    return nullptr;
  }
  const auto x = generator.generate_child(spec, shape);
  warp_border border = pad_mode::edge;
  if (random.one_in(3)) {
    border = random_scalar(random, type);
  } else if (random.one_in(2)) {
    border = generator.generate_sibling(spec, spec.format, {rank == 2 ? 1 : shape[2]});
  }
  if (rank == 4) {
    const auto boxes = random.one_in(4)
                           ? generator.generate_child(spec, {float32}, {spec.shape[0], 4})
                           : draw_boxes(random, spec.shape[0], shape);
    return crop_and_resize(x, boxes, size, border);
  }
  const bool is_perspective = random.one_in(3);
  const auto forward = draw_warp_matrix(random, shape, size, is_perspective);
  return (is_perspective ? warp_perspective : warp_affine)(x, forward, size, border);
}

expression generate_argmax(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto type = spec.format.type;
  if (spec.format.is_quantized() || type == float32 || type == int8 || type == uint16 ||
      spec.shape.size() == 8) {
    return nullptr;
  }
  auto shape = spec.shape;
  const auto axis = random.int_between(0, std::ssize(shape));
  const auto max_extent = random.choose({3, 9, 40, type == uint8 ? 256 : 600});
  shape.insert(shape.begin() + axis, random.int_between(1, max_extent));
  if (!is_within_size_limit(shape)) {
    return nullptr;
  }
  const encoding format =
      random.one_in(6)
          ? generator.draw_quantized_encoding()
          : encoding{random.choose({float32, float32, uint8, int8, int16, int32, int64})};
  const auto x = generator.generate_child(spec, format, shape);
  return argmax(type, x, generator.draw_axis_argument(reference::as_index(axis), shape));
}

expression generate_lookup(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  auto shape = spec.shape;
  extents table_shape{256};
  if (!shape.empty() && !random.one_in(3)) {
    table_shape.push_back(shape.back());
    shape.pop_back();
  }
  if (!is_within_size_limit(table_shape)) {
    return nullptr;
  }
  const auto x = generator.generate_child(spec, {random.choose({uint8, int8})}, shape);
  return lookup(x, generator.generate_sibling(spec, spec.format, table_shape));
}

expression generate_block_move(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  auto shape = spec.shape;
  if (shape.size() < 3) {
    return nullptr;
  }
  const bool is_channel_last = random.one_in(2);
  const auto channel = is_channel_last ? shape.size() - 1 : random.index_below(shape.size() - 2);
  const auto row = is_channel_last ? channel - 2 : channel + 1;
  const auto order = random.choose({depth_order::dcr, depth_order::crd});
  const auto axis = generator.draw_axis_argument(channel, shape);
  const auto block = random.int_between(2, 3);
  if (shape[channel] % (block * block) == 0) {
    shape[channel] /= block * block;
    shape[row] *= block;
    shape[row + 1] *= block;
    return is_within_size_limit(shape)
               ? space_to_depth(generator.generate_child(spec, shape), block, order, axis)
               : nullptr;
  }
  // The result is cropped, so that its boxes begin and end inside blocks.
  shape[channel] *= block * block;
  for (const auto spatial : {row, row + 1}) {
    shape[spatial] = (shape[spatial] + block - 1) / block;
  }
  if (!is_within_size_limit(shape)) {
    return nullptr;
  }
  auto result = depth_to_space(generator.generate_child(spec, shape), block, order, axis);
  for (const auto spatial : {row, row + 1}) {
    const auto first = random.int_between(0, result->value.shape[spatial] - spec.shape[spatial]);
    result = slice(result, static_cast<std::int64_t>(spatial), first, first + spec.shape[spatial]);
  }
  return result;
}

const generator_registration registration("image",
                                          {generate_pad, generate_yuv, generate_yuv, generate_warp,
                                           generate_argmax, generate_lookup, generate_block_move});

}  // namespace

matrix draw_warp_matrix(random_generator& random, const extents& from, const extents& to,
                        bool is_perspective) {
  const auto get_centre = [](const extents& shape, std::size_t axis) {
    return static_cast<double>(shape[axis] - 1) / 2;
  };
  while (true) {
    const double scale = random.choose({1.0 / 64, 0.25, 1.0, 1.0, 1.0, 4.0});
    const bool is_integral = random.one_in(6);
    matrix m{0, 0, 0, 0, 0, 0, 0, 0, 1};
    for (const std::size_t row : {0U, 3U}) {
      for (const std::size_t column : {0U, 1U}) {
        m[row + column] = is_integral ? static_cast<double>(random.int_between(-1, 1))
                                      : scale * draw_dyadic(random, -2, 2);
      }
      m[row + 2] = get_centre(to, row == 0 ? 1 : 0) - (m[row] * get_centre(from, 1)) -
                   (m[row + 1] * get_centre(from, 0));
      m[row + 2] += is_integral ? 0 : draw_dyadic(random, -3, 3);
    }
    if (is_perspective) {
      const double strength = random.choose({1.0 / 4096, 1.0 / 256, 1.0 / 16});
      m[6] = strength * draw_dyadic(random, -1, 1);
      m[7] = strength * draw_dyadic(random, -1, 1);
    }
    // The determinant of the Schur complement of m[8].
    const auto reduce = [&](std::size_t row, std::size_t column) {
      return m[row + column] - (m[row + 2] * m[6 + column]);
    };
    const double diagonal = reduce(0, 0) * reduce(3, 1);
    const double antidiagonal = reduce(0, 1) * reduce(3, 0);
    if (std::abs(diagonal - antidiagonal) > (std::abs(diagonal) + std::abs(antidiagonal)) / 16) {
      return m;
    }
  }
}

expression draw_boxes(random_generator& random, std::int64_t count, const extents& image) {
  using limits = std::numeric_limits<float>;
  std::vector<double> corners;
  for (std::int64_t i = 0; i < 4 * count; ++i) {
    const double extreme = random.choose(
        {limits::quiet_NaN(), limits::infinity(), limits::max(), 0x1p31F, 1e6F, 0.0F});
    const double ordinary = draw_dyadic(random, -3, image[i % 2 == 0 ? 1 : 0] + 3);
    corners.push_back(random.one_in(20) ? random.choose({extreme, -extreme}) : ordinary);
  }
  return input({float32}, {count, 4}, corners);
}

}  // namespace harness
