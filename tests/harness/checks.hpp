// The header for operator tests: doctest, the checked operators, and assertions on results.
#pragma once

#include <doctest/doctest.h>

#include <limits>

#include "harness/error_checks.hpp"
#include "harness/ops.hpp"
#include "harness/random_values.hpp"
#include "harness/settings.hpp"

namespace harness {

using enum reference::element;
using doubles = std::vector<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Checks `x` against the reference, in dense memory and in two random layouts.
void check(const expression& x);
// Also checks that `x` equals `expected`, in row-major order.
void check_values(const expression& x, const doubles& expected, double tolerance = 0);

doubles to_doubles(const tensor& x);
expression row(const encoding& format, const doubles& values);
expression zeros(const encoding& format, const extents& shape);

// {rows, width, channels} for every channel count to 67, with widths on both sides of each vector
// size.
const std::vector<extents>& get_image_shapes();

}  // namespace harness
