#include "harness/random_values.hpp"

#include <cmath>
#include <limits>

namespace harness {
namespace {

using float_limits = std::numeric_limits<float>;
using reference::raw_value;

float random_special_float(random_generator& random) {
  const float magnitude =
      random.choose({0.0F, float_limits::infinity(), float_limits::quiet_NaN(), float_limits::max(),
                     float_limits::min(), float_limits::denorm_min(), 0x1p31F, 0x1p63F, 1e10F});
  return random.one_in(2) ? magnitude : -magnitude;
}

raw_value random_raw_value(random_generator& random, element type, bool has_edge_cases) {
  const bool extreme = has_edge_cases && random.one_in(6);
  if (type == element::float32) {
    if (extreme) {
      return reference::float_to_raw(random_special_float(random));
    }
    // Quarters make ties when they are quantized.
    return reference::to_raw_value(
        type, random.one_in(4) ? static_cast<double>(random.int_between(-600, 600)) / 4
                               : random.real_between(-20, 20));
  }
  if (extreme) {
    return random.choose<raw_value>({reference::lowest(type), reference::highest(type), 0, 1});
  }
  const bool small = reference::size_in_bytes(type) > 2 && random.one_in(2);
  return small ? random.int_between(-300, 300) : reference::wrap(type, random.next_bits());
}

float random_scale(random_generator& random) {
  if (random.one_in(3)) {
    return random.choose({1.0F, 0.5F, 0.25F, 2.0F, 0.1F, 0.2F, 0.3F, 0.05F, 0.75F, 1.5F, 3.0F, 6.0F,
                          1.0F / 255, 1.0F / 128});
  }
  if (random.one_in(24)) {
    return random.choose({float_limits::min(), float_limits::max()});
  }
  const auto exponent =
      random.one_in(8) ? random.int_between(-126, 126) : random.int_between(-8, 1);
  return std::ldexp(static_cast<float>(random.real_between(1, 2)), static_cast<int>(exponent));
}

}  // namespace

expression random_input(random_generator& random, const encoding& format, const extents& shape) {
  // Values use a separate generator, so that the fuzzer's input controls the structure.
  random_generator values(random.next_bits());
  const bool has_edge_cases = random.one_in(8);
  tensor x{format, shape,
           std::vector<raw_value>(reference::as_index(reference::element_count(shape)))};
  for (auto& value : x.elements) {
    value = random_raw_value(values, format.type, has_edge_cases);
  }
  return input(std::move(x));
}

expression uniform_input(random_generator& random, const encoding& format, const extents& shape,
                         double low, double high) {
  std::vector<double> values(reference::as_index(reference::element_count(shape)));
  for (auto& value : values) {
    value = format.type == element::float32 ? random.real_between(low, high)
                                            : std::floor(random.real_between(low, high + 1));
  }
  return input(format, shape, values);
}

expression all_codes(const encoding& format) {
  tensor x{format, {}, {}};
  for (auto code = reference::lowest(format.type); code <= reference::highest(format.type);
       ++code) {
    x.elements.push_back(code);
  }
  x.shape = {std::ssize(x.elements)};
  return input(std::move(x));
}

double random_scalar(random_generator& random, element type) {
  // A double cannot hold every int64.
  const auto drawn = type == element::int64 ? element::int32 : type;
  return reference::to_double(drawn, random_raw_value(random, drawn, false));
}

quant random_quant(random_generator& random, element type) {
  const auto low = reference::lowest(type);
  const auto high = reference::highest(type);
  const float scale = random_scale(random);
  const auto zero_point = random.one_in(2) ? random.int_between(low, high)
                                           : random.choose({low, high, (low + high + 1) / 2});
  return {scale, static_cast<std::int32_t>(zero_point)};
}

rounding random_rounding(random_generator& random) {
  return random.choose(
      {rounding::nearest, rounding::nearest, rounding::nearest_even, rounding::litert});
}

coords random_coords(random_generator& random) {
  return random.choose({coords::half_pixel, coords::align_corners, coords::asymmetric});
}

}  // namespace harness
