// Random expression generators for the elementwise operators.
#include <algorithm>

#include "harness/expression_generator.hpp"
#include "harness/ops.hpp"
#include "harness/random_values.hpp"

namespace harness {
namespace {

using enum reference::element;

expression generate_prelu(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto type = spec.format.type;
  if (type == uint16 || type == (spec.format.is_quantized() ? int16 : uint8)) {
    return nullptr;
  }
  const auto operand_format = [&] {
    return spec.format.is_quantized() ? generator.draw_quantized_encoding(type) : spec.format;
  };
  const auto x = generator.generate_child(spec, operand_format(), spec.shape);
  if (!spec.format.is_quantized() && random.one_in(4)) {
    return prelu(x, random_scalar(random, type));
  }
  const auto alpha_format = operand_format();
  const auto alpha = generator.generate_sibling(spec, alpha_format,
                                                generator.draw_broadcastable_shape(spec.shape));
  return spec.format.is_quantized()
             ? prelu(x, alpha, spec.format.quantization, random_rounding(random))
             : prelu(x, alpha);
}

expression generate_arithmetic(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  if (spec.format.is_quantized()) {
    return nullptr;
  }
  const auto type = spec.format.type;
  const char operation = type == float32 && random.one_in(4) ? '/' : random.choose({'+', '-', '*'});
  const bool swapped = random.one_in(3);
  if (random.one_in(3)) {
    const auto x = generator.generate_child(spec, spec.shape);
    const double scalar = random_scalar(random, type);
    return swapped ? arithmetic(scalar, operation, x) : arithmetic(x, operation, scalar);
  }
  const auto small = generator.generate_sibling(
      spec, spec.format,
      random.one_in(3) ? spec.shape : generator.draw_broadcastable_shape(spec.shape));
  const auto large = generator.generate_child(
      spec, generator.draw_complementary_shape(small->value.shape, spec.shape));
  return swapped ? arithmetic(small, operation, large) : arithmetic(large, operation, small);
}

expression generate_conversion(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  if (!spec.format.is_quantized()) {
    if (spec.format.type == float32 && random.one_in(2)) {
      return dequantize(
          generator.generate_child(spec, generator.draw_quantized_encoding(), spec.shape));
    }
    const auto source = random.choose({float32, float32, uint8, uint8, int8, int16, int32, int64});
    return cast(spec.format.type, generator.generate_child(spec, {source}, spec.shape));
  }
  if (random.one_in(5)) {
    return quantized(generator.generate_child(spec, {spec.format.type}, spec.shape),
                     spec.format.quantization);
  }
  const auto mode = random_rounding(random);
  return random.one_in(2)
             ? quantize(spec.format, generator.generate_child(spec, {float32}, spec.shape), mode)
             : requantize(
                   spec.format,
                   generator.generate_child(spec, generator.draw_quantized_encoding(), spec.shape),
                   mode);
}

expression generate_clamp(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const double first_bound = random_scalar(random, spec.format.type);
  const double second_bound = random_scalar(random, spec.format.type);
  return clamp(generator.generate_child(spec, spec.shape), std::min(first_bound, second_bound),
               std::max(first_bound, second_bound));
}

const generator_registration registration("2_elementwise",
                                          {generate_prelu, generate_arithmetic, generate_conversion,
                                           generate_conversion, generate_clamp});

}  // namespace
}  // namespace harness
