// Random expression generators for the operators of runtime/ops.hpp.
#include <cmath>

#include "harness/expression_generator.hpp"
#include "harness/ops.hpp"
#include "harness/random_values.hpp"
#include "runtime/ops.hpp"

namespace harness {

using enum reference::element;

axis_quant random_axis_quant(random_generator& random, element type, std::int64_t extent,
                             std::int64_t axis, float output_scale) {
  // Entries use a separate generator, so that the fuzzer's input controls the structure.
  random_generator entries(random.next_bits());
  axis_quant parameters{{}, {}, axis};
  for (std::int64_t index = 0; index < extent; ++index) {
    quant entry = random_quant(entries, type == int32 ? int8 : type);
    if (type == int32) {
      const double factor = entries.one_in(3) ? 1 : entries.real_between(1, 2);
      const auto exponent = static_cast<int>(entries.int_between(-34, 2));
      const double ratio = std::ldexp(factor, entries.one_in(2) ? exponent : exponent / 4);
      const bool is_normal =
          ratio * double{output_scale} > 0x1p-126 && ratio * double{output_scale} < 0x1p127;
      parameters.scales.push_back(is_normal && !entries.one_in(8) ? ratio * double{output_scale}
                                                                  : double{entry.scale});
      entry.zero_point = 0;
    } else {
      parameters.scales.push_back(entry.scale);
    }
    parameters.zero_points.push_back(entry.zero_point);
  }
  return parameters;
}

namespace {

bool is_quantized_8bit(const encoding& format) {
  return format.is_quantized() && reference::size_in_bytes(format.type) == 1;
}

expression generate_per_axis(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  const auto type = spec.format.type;
  if (spec.shape.empty() || type == int32 || type == int64) {
    return nullptr;
  }
  const auto axis = generator.draw_axis(spec.shape);
  const auto axis_argument = generator.draw_axis_argument(axis, spec.shape);
  const auto mode = random_rounding(random);
  if (spec.format.is_quantized()) {
    const auto parameters = random_axis_quant(random, int32, spec.shape[axis], axis_argument,
                                              spec.format.quantization.scale);
    auto sums = generator.generate_child(spec, {int32}, spec.shape);
    if (random.one_in(2)) {
      const auto bias_shape = generator.draw_broadcastable_shape(spec.shape);
      sums = arithmetic(sums, '+', generator.generate_sibling(spec, {int32}, bias_shape));
    }
    return requantize(spec.format, sums, parameters, mode);
  }
  const auto code = type == float32 ? random.choose({uint8, int8, int16, uint16, int32}) : type;
  const auto parameters = random_axis_quant(random, code, spec.shape[axis], axis_argument);
  return type == float32
             ? dequantize(generator.generate_child(spec, {code}, spec.shape), parameters)
             : quantize(type, generator.generate_child(spec, {float32}, spec.shape), parameters,
                        mode);
}

// One operand of each format, whose shapes broadcast to the spec's.
expressions generate_operands(expression_generator& generator, const expression_spec& spec,
                              const std::vector<encoding>& formats) {
  const auto full_index = generator.random().index_below(formats.size());
  expressions inputs;
  for (const auto& format : formats) {
    if (inputs.size() == full_index) {
      inputs.push_back(generator.generate_child(spec, format, spec.shape));
    } else {
      const auto shape = generator.random().one_in(3)
                             ? spec.shape
                             : generator.draw_broadcastable_shape(spec.shape);
      inputs.push_back(generator.generate_sibling(spec, format, shape));
    }
  }
  return inputs;
}

expression generate_8bit_op(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  if (!is_quantized_8bit(spec.format)) {
    return nullptr;
  }
  const auto mode = random_rounding(random);
  const auto first = generator.draw_quantized_encoding(spec.format.type);
  if (random.one_in(4)) {
    return map_hard_swish(generator.generate_child(spec, first, spec.shape),
                          spec.format.quantization, mode);
  }
  const auto inputs = generate_operands(
      generator, spec, {first, generator.draw_quantized_encoding(spec.format.type)});
  return combine_quantized(inputs[0], random.choose({'+', '*'}), inputs[1],
                           spec.format.quantization, mode);
}

expression generate_map(expression_generator& generator, const expression_spec& spec) {
  auto& random = generator.random();
  if (spec.format == encoding{uint8}) {
    return map_hash(generator.generate_child(spec, {float32}, spec.shape));
  }
  if (spec.format == encoding{int32}) {
    return map_dot(generate_operands(generator, spec, {{int32}, {uint8}, {int64}, {int16}}));
  }
  if (spec.format == encoding{float32} && random.one_in(2)) {
    const auto type =
        random.choose({storage_type::float16, storage_type::bfloat16, storage_type::boolean});
    return cast_through(type, generator.generate_child(spec, spec.shape));
  }
  if (spec.format == encoding{float32} || spec.format == encoding{int16}) {
    return map_select(generate_operands(generator, spec, std::vector(4, spec.format)));
  }
  return nullptr;
}

const generator_registration registration("runtime",
                                          {generate_per_axis, generate_8bit_op, generate_map});

}  // namespace
}  // namespace harness
