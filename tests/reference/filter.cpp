#include "reference/filter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace reference {
namespace {

// Real values, each with the magnitude of the largest tap that went into it.
struct filtered_tensor {
  extents shape;
  std::vector<double> values;
  std::vector<double> max_magnitudes;
};

filtered_tensor filter_axis(const filtered_tensor& x, std::size_t axis, std::size_t k,
                            std::int64_t m, const tap_function& get_taps) {
  const auto [outer, n, inner] = split_at(x.shape, axis);
  const std::vector<double> zeros(outer * as_index(m) * inner);
  filtered_tensor result{x.shape, zeros, zeros};
  result.shape[axis] = m;
  for (std::int64_t o = 0; o < m && !zeros.empty(); ++o) {
    for (const auto [index, weight] : get_taps(k, o, x.shape[axis], m)) {
      for (std::size_t row = 0; row < outer; ++row) {
        for (std::size_t i = 0; i < inner; ++i) {
          const auto from = (((row * n) + index) * inner) + i;
          const auto to = (((row * as_index(m)) + as_index(o)) * inner) + i;
          result.values[to] += weight * x.values[from];
          result.max_magnitudes[to] = std::max(result.max_magnitudes[to], x.max_magnitudes[from]);
        }
      }
    }
  }
  return result;
}

double tolerance(element type, error_bound bound, double max_magnitude) {
  if (type != element::float32) {
    return bound.absolute_error;
  }
  // Subnormal results have a fixed spacing, which no relative bound can beat.
  constexpr double subnormal_tolerance = 64 * double{std::numeric_limits<float>::denorm_min()};
  return max_magnitude > 1e38 ? HUGE_VAL
                              : (bound.relative_error * max_magnitude) + subnormal_tolerance;
}

}  // namespace

axis_pair resolve_axes(const extents& axes, std::size_t rank) {
  if (axes.empty()) {
    return rank == 2 ? axis_pair{0, 1} : axis_pair{rank - 3, rank - 2};
  }
  return {axis_index(axes.at(0), rank), axis_index(axes.at(1), rank)};
}

extents get_extents(const tensor& x, axis_pair axes) {
  return {x.shape.at(axes[0]), x.shape.at(axes[1])};
}

approximation apply_filter(const tensor& x, const extents& size, axis_pair axes, error_bound bound,
                           bool is_copy, const tap_function& get_taps) {
  filtered_tensor real{x.shape, {}, {}};
  for (const auto value : x.elements) {
    real.values.push_back(to_double(x.format.type, value));
    real.max_magnitudes.push_back(std::isnan(real.values.back()) ? HUGE_VAL
                                                                 : std::abs(real.values.back()));
  }
  for (std::size_t k = 0; k < 2; ++k) {
    real = filter_axis(real, axes.at(k), k, size.at(k), get_taps);
  }
  if (const auto type = x.format.type; type != element::float32) {
    for (auto& value : real.values) {
      value =
          std::clamp(value, static_cast<double>(lowest(type)), static_cast<double>(highest(type)));
    }
  }
  approximation result{x.format, real.shape, real.values, {}};
  for (const auto max_magnitude : real.max_magnitudes) {
    result.tolerances.push_back(is_copy ? 0 : tolerance(x.format.type, bound, max_magnitude));
  }
  return result;
}

}  // namespace reference
