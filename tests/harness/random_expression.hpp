// Random nested expressions, for the property test and the fuzzer.
#pragma once

#include "harness/expression.hpp"

namespace harness {

// Resized floats may differ in their last bits between instruction sets.
enum class float_resizes : std::uint8_t { allowed, excluded };

expression random_expression(random_generator& random,
                             float_resizes resizes = float_resizes::allowed);

}  // namespace harness
