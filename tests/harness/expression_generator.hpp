// Generates random expressions top-down: given the encoding and shape of a result, it draws an op
// generator, which derives its children's encodings and shapes and generates them in turn.
#pragma once

#include <initializer_list>
#include <string_view>

#include "harness/random_expression.hpp"

namespace harness {

struct expression_spec {
  encoding format;
  extents shape;
  int depth;  // the maximum number of nested ops
};

// An op generator must check every shape that it makes larger than the result's.
bool is_within_size_limit(const extents& shape);
bool is_code_type(element type);

class expression_generator {
 public:
  expression_generator(random_generator& random, float_resizes resizes)
      : random_(&random), resizes_(resizes) {}

  [[nodiscard]] random_generator& random() const { return *random_; }
  // If false, generate no op whose float results depend on the instruction set.
  [[nodiscard]] bool allows_float_resizes() const { return resizes_ == float_resizes::allowed; }

  expression generate_root();
  expression generate_child(const expression_spec& parent, const encoding& format,
                            const extents& shape);
  expression generate_child(const expression_spec& parent, const extents& shape) {
    return generate_child(parent, parent.format, shape);
  }
  // A secondary operand. It is usually an input, which bounds the size of the tree.
  expression generate_sibling(const expression_spec& parent, const encoding& format,
                              const extents& shape);

  // A shape that broadcasts to `shape`.
  extents draw_broadcastable_shape(const extents& shape);
  // A shape whose broadcast with `other` is `shape`.
  extents draw_complementary_shape(const extents& other, extents shape);
  // A divisor of `value`, from 1 to 9.
  std::int64_t draw_divisor(std::int64_t value);
  std::size_t draw_axis(const extents& shape);
  // Either `axis` or its negative equivalent, `axis - rank`.
  std::int64_t draw_axis_argument(std::size_t axis, const extents& shape);
  encoding draw_quantized_encoding(element type);
  encoding draw_quantized_encoding();

 private:
  expression generate(const expression_spec& spec);
  expression generate_input(const expression_spec& spec);
  extents draw_shape();

  random_generator* random_;
  float_resizes resizes_;
  expressions inputs_;
};

// Returns an expression that matches the spec, or null if its op cannot produce one.
using op_generator = expression (*)(expression_generator&, const expression_spec&);

// Define one at namespace scope in a harness source to add ops to the property test, the fuzzer and
// the digest. Generators are ordered by `name`, which must be unique, so draws do not depend on the
// link order. List a generator several times to increase its probability.
struct generator_registration {
  generator_registration(std::string_view name,
                         std::initializer_list<op_generator> generators) noexcept;
};

}  // namespace harness
