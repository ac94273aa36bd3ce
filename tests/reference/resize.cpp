// Throughout, an axis is resized from n to m, and o is an output index.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/filter.hpp"

namespace reference {
namespace {

struct ratio {
  std::int64_t numerator;
  std::int64_t denominator;
};

ratio get_source_position(coords mode, std::int64_t o, std::int64_t n, std::int64_t m) {
  if (mode == coords::half_pixel) {
    return {(((2 * o) + 1) * n) - m, 2 * m};
  }
  if (mode == coords::align_corners) {
    return m == 1 ? ratio{0, 1} : ratio{o * (n - 1), m - 1};
  }
  return {o * n, m};
}

std::int64_t nearest_index(coords mode, std::int64_t o, std::int64_t n, std::int64_t m) {
  const auto [numerator, denominator] = get_source_position(mode, o, n, m);
  return mode == coords::asymmetric ? numerator / denominator
                                    : ((2 * numerator) + denominator) / (2 * denominator);
}

// The nonzero taps of a triangle filter at `center`. `support` is the numerator of its half-width,
// over `center.denominator`.
std::vector<tap> make_triangle_taps(ratio center, std::int64_t support, std::int64_t n) {
  std::vector<tap> taps;
  double total = 0;
  const auto first = std::max<std::int64_t>(0, (center.numerator - support) / center.denominator);
  const auto last = std::min(n - 1, (center.numerator + support) / center.denominator);
  for (auto i = first; i <= last; ++i) {
    if (const auto weight = support - std::abs((i * center.denominator) - center.numerator);
        weight > 0) {
      taps.push_back({as_index(i), static_cast<double>(weight)});
      total += static_cast<double>(weight);
    }
  }
  for (auto& entry : taps) {
    entry.weight /= total;
  }
  return taps;
}

std::int64_t round_to_even(std::int64_t numerator, std::int64_t denominator) {
  const auto quotient = numerator / denominator;
  return quotient + ((2 * (numerator % denominator)) + (quotient % 2) > denominator ? 1 : 0);
}

}  // namespace

tensor resize_nearest(tensor x, const extents& size, coords mode, const extents& axes) {
  const auto resized = resolve_axes(axes, x.shape.size());
  for (std::size_t k = 0; k < 2; ++k) {
    extents sources;
    for (std::int64_t o = 0; o < size.at(k); ++o) {
      sources.push_back(nearest_index(mode, o, x.shape.at(resized.at(k)), size[k]));
    }
    x = take(x, resized.at(k), sources);
  }
  return x;
}

approximation resize_bilinear(const tensor& x, const extents& size, coords mode,
                              const extents& axes) {
  const auto resized = resolve_axes(axes, x.shape.size());
  auto result = apply_filter(
      x, size, resized, {1e-6, 0.55}, size == get_extents(x, resized),
      [&](std::size_t, std::int64_t o, std::int64_t n, std::int64_t m) {
        const auto [numerator, denominator] = get_source_position(mode, o, n, m);
        return make_triangle_taps(
            {std::clamp<std::int64_t>(numerator, 0, (n - 1) * denominator), denominator},
            denominator, n);
      });
  const bool is_2x = size == extents{2 * x.shape[resized[0]], 2 * x.shape[resized[1]]};
  if (is_2x && mode != coords::align_corners && x.format.type != element::float32) {
    for (auto& value : result.values) {
      value = std::floor(value + 0.5);
    }
    result.tolerances.assign(result.values.size(), 0);
  }
  return result;
}

approximation resize_antialiased(const tensor& x, const extents& size, const extents& axes) {
  const auto resized = resolve_axes(axes, x.shape.size());
  return apply_filter(x, size, resized, {1e-5, 0.6}, size == get_extents(x, resized),
                      [](std::size_t, std::int64_t o, std::int64_t n, std::int64_t m) {
                        return make_triangle_taps(get_source_position(coords::half_pixel, o, n, m),
                                                  2 * std::max(n, m), n);
                      });
}

approximation letterbox(const tensor& x, const extents& size, const tensor& value,
                        const letterbox_options& options, const extents& axes) {
  const auto resized = resolve_axes(axes, x.shape.size());
  const extents from = get_extents(x, resized);
  const std::size_t limiting_axis = size.at(0) * from[1] <= size.at(1) * from[0] ? 0 : 1;
  extents fitted;
  extents before(x.shape.size());
  extents after(x.shape.size());
  for (std::size_t k = 0; k < 2; ++k) {
    fitted.push_back(std::min(
        size[k], std::max<std::int64_t>(
                     1, round_to_even(from[k] * size[limiting_axis], from[limiting_axis]))));
    if (!options.upscale && size[0] >= from[0] && size[1] >= from[1]) {
      fitted[k] = from[k];
    }
    const auto padding =
        options.stride == 0 ? size[k] - fitted[k] : (size[k] - fitted[k]) % options.stride;
    before[resized.at(k)] = options.center ? padding / 2 : 0;
    after[resized.at(k)] = padding - before[resized.at(k)];
  }
  const auto content = resize_bilinear(x, fitted, coords::half_pixel, axes);
  tensor sources{{element::int64}, content.shape, extents(content.values.size())};
  std::iota(sources.elements.begin(), sources.elements.end(), 0);
  sources = pad(sources, before, after, no_source);

  approximation result{x.format, sources.shape, {}, {}};
  const auto background = broadcast_to(value, sources.shape);
  for (const auto source : sources.elements) {
    result.values.push_back(
        source == no_source ? to_double(x.format.type, background.elements[result.values.size()])
                            : content.values[as_index(source)]);
    result.tolerances.push_back(source == no_source ? 0 : content.tolerances[as_index(source)]);
  }
  return result;
}

}  // namespace reference
