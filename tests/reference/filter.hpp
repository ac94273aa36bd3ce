// Separable filtering in double, which the references of all resizes share.
#pragma once

#include <array>
#include <functional>

#include "reference/reference.hpp"

namespace reference {

using axis_pair = std::array<std::size_t, 2>;

// Empty `axes` stand for the default ones.
axis_pair resolve_axes(const extents& axes, std::size_t rank);
extents get_extents(const tensor& x, axis_pair axes);

struct tap {
  std::size_t index;
  double weight;
};

// The taps of output o, where the k-th of the two axes is resized from n to m.
using tap_function =
    std::function<std::vector<tap>(std::size_t k, std::int64_t o, std::int64_t n, std::int64_t m)>;

struct error_bound {
  double relative_error;  // for floats
  double absolute_error;  // for integers
};

// Integers saturate. If `is_copy`, the tolerance is 0.
approximation apply_filter(const tensor& x, const extents& size, axis_pair axes, error_bound bound,
                           bool is_copy, const tap_function& get_taps);

}  // namespace reference
