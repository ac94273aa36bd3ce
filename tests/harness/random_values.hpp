// Random inputs and parameters, including edge cases.
#pragma once

#include "harness/expression.hpp"

namespace harness {

// Integers cover their whole type. Floats are moderate, and in one input of eight also huge, tiny
// or not finite.
expression random_input(random_generator& random, const encoding& format, const extents& shape);
expression uniform_input(random_generator& random, const encoding& format, const extents& shape,
                         double low, double high);
// Every value of an 8-bit or 16-bit integer type, in ascending order.
expression all_codes(const encoding& format);

double random_scalar(random_generator& random, element type);
// A scale that is arbitrary, round or extreme, and a zero point that fits the type.
quant random_quant(random_generator& random, element type);
rounding random_rounding(random_generator& random);
coords random_coords(random_generator& random);

}  // namespace harness
