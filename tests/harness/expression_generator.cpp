#include "harness/expression_generator.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "harness/ops.hpp"
#include "harness/random_values.hpp"

namespace harness {
namespace {

using enum reference::element;
using reference::as_index;

constexpr std::size_t max_rank = 8;
constexpr std::int64_t max_element_count = 20000;

std::map<std::string, std::vector<op_generator>>& get_registry() {
  static std::map<std::string, std::vector<op_generator>> registry;
  return registry;
}

op_generator draw_op_generator(random_generator& random) {
  static const auto generators = [] {
    std::vector<op_generator> all;
    for (const auto& [name, family] : get_registry()) {
      all.insert(all.end(), family.begin(), family.end());
    }
    if (all.empty()) {
      throw std::logic_error("no op generator is registered: link the harness with link_whole");
    }
    return all;
  }();
  return generators[random.index_below(generators.size())];
}

}  // namespace

generator_registration::generator_registration(
    std::string_view name, std::initializer_list<op_generator> generators) noexcept {
  const auto [entry, is_new] = get_registry().emplace(name, generators);
  if (!is_new) {
    std::fprintf(stderr, "generator_registration: duplicate name %s\n", entry->first.c_str());
    std::abort();
  }
}

// An empty tensor still has tables and strides the size of its other extents.
bool is_within_size_limit(const extents& shape) {
  std::int64_t count = 1;
  for (const auto extent : shape) {
    count = std::min(count * std::max<std::int64_t>(extent, 1), max_element_count + 1);
  }
  return count <= max_element_count;
}

bool is_code_type(element type) { return type == uint8 || type == int8 || type == int16; }

expression expression_generator::generate_root() {
  const auto type =
      random_->choose({float32, float32, float32, uint8, uint8, int8, int16, int32, int64});
  const auto format =
      is_code_type(type) && random_->one_in(2) ? draw_quantized_encoding(type) : encoding{type};
  const auto shape = draw_shape();
  return generate({format, shape, static_cast<int>(random_->int_between(1, 4))});
}

expression expression_generator::generate(const expression_spec& spec) {
  for (int attempt = 0; spec.depth > 0 && attempt < 8; ++attempt) {
    if (auto result = draw_op_generator(*random_)(*this, spec)) {
      return result;
    }
  }
  return generate_input(spec);
}

expression expression_generator::generate_child(const expression_spec& parent,
                                                const encoding& format, const extents& shape) {
  return generate({format, shape, random_->one_in(5) ? 0 : parent.depth - 1});
}

expression expression_generator::generate_sibling(const expression_spec& parent,
                                                  const encoding& format, const extents& shape) {
  return generate({format, shape, random_->one_in(3) ? parent.depth - 1 : 0});
}

expression expression_generator::generate_input(const expression_spec& spec) {
  for (const auto& existing : inputs_) {
    if (existing->value.format == spec.format && existing->value.shape == spec.shape &&
        random_->one_in(3)) {
      return existing;
    }
  }
  if (!spec.format.is_quantized() && random_->one_in(40)) {
    return ones(spec.format.type, spec.shape);
  }
  // Values that repeat along an axis can be laid out with a stride of 0.
  const auto unique_shape = random_->one_in(6) ? draw_broadcastable_shape(spec.shape) : spec.shape;
  const auto values = random_input(*random_, spec.format, unique_shape);
  return inputs_.emplace_back(input(reference::broadcast_to(values->value, spec.shape)));
}

extents expression_generator::draw_shape() {
  extents shape(random_->one_in(4) ? random_->index_below(max_rank + 1)
                                   : as_index(random_->int_between(2, 4)));
  for (auto& extent : shape) {
    const auto max_extent = random_->choose({1, 4, 4, 4, 9, 9, 20, 70, 300});
    extent = random_->one_in(60) ? 0 : random_->int_between(1, max_extent);
  }
  while (!is_within_size_limit(shape)) {
    auto& extent = shape[draw_axis(shape)];
    extent -= extent / 2;
    *std::ranges::max_element(shape) -= 1;
  }
  return shape;
}

extents expression_generator::draw_broadcastable_shape(const extents& shape) {
  extents smaller(
      shape.begin() + (random_->one_in(2) ? 0 : random_->int_between(0, std::ssize(shape))),
      shape.end());
  for (auto& extent : smaller) {
    extent = random_->one_in(3) ? 1 : extent;
  }
  return smaller;
}

extents expression_generator::draw_complementary_shape(const extents& other, extents shape) {
  const auto missing_axes = shape.size() - other.size();
  for (std::size_t axis = 0; axis < other.size(); ++axis) {
    if (other[axis] == shape[missing_axes + axis] && random_->one_in(4)) {
      shape[missing_axes + axis] = 1;
    }
  }
  return shape;
}

std::int64_t expression_generator::draw_divisor(std::int64_t value) {
  auto divisor = random_->int_between(2, 9);
  while (value % divisor != 0) {
    --divisor;
  }
  return divisor;
}

std::size_t expression_generator::draw_axis(const extents& shape) {
  return random_->index_below(std::max<std::size_t>(shape.size(), 1));
}

std::int64_t expression_generator::draw_axis_argument(std::size_t axis, const extents& shape) {
  return static_cast<std::int64_t>(axis) - (random_->one_in(2) ? std::ssize(shape) : 0);
}

encoding expression_generator::draw_quantized_encoding(element type) {
  return {type, random_quant(*random_, type)};
}

encoding expression_generator::draw_quantized_encoding() {
  return draw_quantized_encoding(random_->choose({uint8, int8, int16}));
}

expression random_expression(random_generator& random, float_resizes resizes) {
  return expression_generator(random, resizes).generate_root();
}

}  // namespace harness
