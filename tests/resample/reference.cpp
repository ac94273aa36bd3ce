// Throughout, an axis is resized from n to m, o is an output index, and i a source index.
#include "resample/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "reference/filter.hpp"

namespace reference {
namespace {

constexpr error_bound filter_bound{1e-5, 0.6};

double as_real(std::int64_t value) { return static_cast<double>(value); }

// A product that the compiler cannot contract with a following sum.
double multiply(double a, double b) {
  const volatile double product = a * b;
  return product;
}

double get_radius(filter_type filter) {
  if (filter == filter_type::linear) {
    return 1;
  }
  return filter == filter_type::cubic ? 2 : 3;
}

double evaluate_kernel(const resize_options& options, double distance) {
  const double x = std::abs(distance);
  const double a = options.cubic_coefficient;
  if (x >= get_radius(options.filter)) {
    return 0;
  }
  if (options.filter == filter_type::linear) {
    return 1 - x;
  }
  if (options.filter == filter_type::cubic) {
    return x < 1 ? multiply((multiply(a + 2, x) - (a + 3)) * x, x) + 1
                 : (multiply(multiply(x - 5, x) + 8, x) - 4) * a;
  }
  const auto sinc = [](double t) {
    return t == 0 ? 1 : std::sin(t * std::numbers::pi) / (t * std::numbers::pi);
  };
  return multiply(sinc(x), sinc(x / 3));
}

// The normalized taps around `center`, where sample i covers [i, i + 1).
std::vector<tap> make_taps(const resize_options& options, double center, double ratio,
                           std::int64_t n) {
  const double width = options.antialias ? std::max(ratio, 1.0) : 1;
  const double support = multiply(get_radius(options.filter), width);
  std::vector<tap> taps;
  double total = 0;
  for (auto i = static_cast<std::int64_t>(std::floor(center - support + 0.5));
       as_real(i) < std::floor(center + support + 0.5); ++i) {
    if (!options.exclude_outside || (i >= 0 && i < n)) {
      const double weight =
          evaluate_kernel(options, multiply(as_real(i) - center + 0.5, 1 / width));
      taps.push_back({as_index(std::clamp<std::int64_t>(i, 0, n - 1)), weight});
      total += weight;
    }
  }
  for (auto& entry : taps) {
    entry.weight /= total;
  }
  return taps;
}

std::vector<tap> make_area_taps(std::int64_t o, std::int64_t n, std::int64_t m) {
  std::vector<tap> taps;
  for (auto i = o * n / m; i * m < (o + 1) * n; ++i) {
    const auto overlap = std::min((i + 1) * m, (o + 1) * n) - std::max(i * m, o * n);
    taps.push_back({as_index(i), as_real(overlap) / as_real(n)});
  }
  return taps;
}

// `scale` is 0 for a resize to a size. One division then makes ties and integers exact.
double get_position(coordinate_transform transform, std::int64_t o, std::int64_t n, std::int64_t m,
                    double scale) {
  const double length = scale == 0 ? as_real(m) : multiply(scale, as_real(n));
  if (transform == coordinate_transform::align_corners) {
    return m == 1 ? 0 : as_real(o * (n - 1)) / (length - 1);
  }
  if (transform == coordinate_transform::asymmetric) {
    return scale == 0 ? as_real(o * n) / length : as_real(o) / scale;
  }
  if (transform == coordinate_transform::pytorch_half_pixel && m == 1) {
    return -0.5;
  }
  if (scale == 0) {
    return as_real((((2 * o) + 1) * n) - m) / as_real(2 * m);
  }
  const double offset = transform == coordinate_transform::half_pixel_symmetric
                            ? multiply(as_real(n) / 2, 1 - (as_real(m) / length))
                            : 0;
  return offset + ((as_real(o) + 0.5) / scale) - 0.5;
}

double round_position(nearest_mode mode, double position) {
  const double below = std::floor(position);
  if (mode == nearest_mode::floor || position == below) {
    return below;
  }
  if (mode == nearest_mode::ceil || position - below > 0.5) {
    return below + 1;
  }
  return position - below == 0.5 && mode == nearest_mode::round_prefer_ceil ? below + 1 : below;
}

approximation to_exact_approximation(const tensor& x) {
  approximation result{x.format, x.shape, {}, std::vector<double>(x.elements.size())};
  for (const auto value : x.elements) {
    result.values.push_back(to_double(x.format.type, value));
  }
  return result;
}

// `get_index(k, o, n, m)` need not be inside the source.
template <class GetIndex>
approximation select_nearest(tensor x, const extents& size, axis_pair axes, GetIndex get_index) {
  for (std::size_t k = 0; k < 2; ++k) {
    const auto n = x.shape.at(axes.at(k));
    extents sources;
    for (std::int64_t o = 0; o < size.at(k); ++o) {
      const auto index = static_cast<std::int64_t>(get_index(k, o, n, size[k]));
      sources.push_back(std::clamp<std::int64_t>(index, 0, n - 1));
    }
    x = take(x, axes.at(k), sources);
  }
  return to_exact_approximation(x);
}

double get_framework_position(preset name, std::int64_t o, std::int64_t n, std::int64_t m) {
  if (name == preset::opencv_nearest) {
    return as_real(o) * (1 / (as_real(m) / as_real(n)));
  }
  if (name == preset::pytorch_nearest) {
    return static_cast<double>(static_cast<float>(o) *
                               (static_cast<float>(n) / static_cast<float>(m)));
  }
  const double ratio = as_real(n) / as_real(m);
  double position = ratio / 2;
  for (std::int64_t count = 0; count < o; ++count) {
    position += ratio;
  }
  return position;
}

approximation resize_with(const tensor& x, const extents& size, scale_pair scales,
                          const resize_options& options, axis_pair axes) {
  if (options.filter == filter_type::nearest) {
    return select_nearest(x, size, axes, [&](std::size_t k, auto o, auto n, auto m) {
      return round_position(options.nearest,
                            get_position(options.transform, o, n, m, scales.at(k)));
    });
  }
  const bool is_copy = size == get_extents(x, axes) && scales == scale_pair{};
  return apply_filter(
      x, size, axes, filter_bound, is_copy, [&](std::size_t k, auto o, auto n, auto m) {
        if (options.filter == filter_type::area || is_copy) {
          return make_area_taps(o, n, m);
        }
        const double scale = scales.at(k);
        return make_taps(options, get_position(options.transform, o, n, m, scale) + 0.5,
                         scale == 0 ? as_real(n) / as_real(m) : 1 / scale, n);
      });
}

// One pass of Pillow or PyTorch over bytes.
tensor filter_bytes(const tensor& x, std::size_t axis, std::int64_t m,
                    const resize_options& options, bool is_pillow) {
  const auto n = x.shape.at(axis);
  if (n == m) {
    return x;
  }
  const double ratio = as_real(n) / as_real(m);
  std::vector<std::vector<tap>> outputs;
  double largest = 0;
  for (std::int64_t o = 0; o < m; ++o) {
    outputs.push_back(make_taps(options, multiply(as_real(o) + 0.5, ratio), ratio, n));
    largest = std::max(largest, std::ranges::max(outputs.back(), {}, &tap::weight).weight);
  }
  int bits = 22;
  while (!is_pillow && std::llround(std::ldexp(largest, bits)) >= 1 << 15) {
    --bits;
  }
  const auto [outer, extent, inner] = split_at(x.shape, axis);
  tensor result{x.format, x.shape, {}};
  result.shape[axis] = m;
  for (std::size_t row = 0; row < outer; ++row) {
    for (const auto& taps : outputs) {
      std::vector<std::int64_t> sums(inner, std::int64_t{1} << (bits - 1));
      for (const auto [index, weight] : taps) {
        const std::int64_t rounded = std::llround(std::ldexp(weight, bits));
        for (std::size_t i = 0; i < inner; ++i) {
          sums[i] += rounded * x.elements[(((row * extent) + index) * inner) + i];
        }
      }
      for (const auto sum : sums) {
        result.elements.push_back(saturate(element::uint8, sum >> bits));
      }
    }
  }
  return result;
}

filter_type get_filter(preset name) {
  switch (name) {
    case preset::pillow_bicubic:
    case preset::torchvision_bicubic:
    case preset::opencv_cubic: return filter_type::cubic;
    case preset::pillow_lanczos: return filter_type::lanczos3;
    case preset::opencv_area: return filter_type::area;
    default: return filter_type::linear;
  }
}

}  // namespace

bool is_nearest(preset name) {
  return name == preset::pillow_nearest || name == preset::pytorch_nearest ||
         name == preset::opencv_nearest;
}

approximation resize(const tensor& x, const extents& size, preset name, const extents& axes) {
  const auto resized = resolve_axes(axes, x.shape.size());
  if (is_nearest(name)) {
    return select_nearest(x, size, resized, [&](std::size_t, auto o, auto n, auto m) {
      return get_framework_position(name, o, n, m);
    });
  }
  if (name >= preset::opencv_linear) {
    return resize_with(x, size, {}, {get_filter(name)}, resized);
  }
  const resize_options options{get_filter(name), coordinate_transform::half_pixel, true, -0.5,
                               true};
  if (x.format.type != element::uint8) {
    return resize_with(x, size, {}, options, resized);
  }
  const bool is_pillow = name <= preset::pillow_lanczos;
  const auto from = get_extents(x, resized);
  const std::size_t first = is_pillow && size[0] < from[0] && from[0] > 100 * from[1] ? 0 : 1;
  const auto intermediate = filter_bytes(x, resized.at(first), size[first], options, is_pillow);
  return to_exact_approximation(
      filter_bytes(intermediate, resized.at(1 - first), size[1 - first], options, is_pillow));
}

approximation resize(const tensor& x, const extents& size, const resize_options& options,
                     const extents& axes) {
  return resize_with(x, size, {}, options, resolve_axes(axes, x.shape.size()));
}

approximation resize_by(const tensor& x, scale_pair scales, const resize_options& options,
                        const extents& axes) {
  const auto resized = resolve_axes(axes, x.shape.size());
  extents size = get_extents(x, resized);
  for (std::size_t k = 0; k < 2; ++k) {
    size[k] = static_cast<std::int64_t>(as_real(size[k]) * scales.at(k));
  }
  return resize_with(x, size, scales, options, resized);
}

tensor center_crop(tensor x, const extents& size, crop_offset offset, const extents& axes) {
  const auto cropped = resolve_axes(axes, x.shape.size());
  for (std::size_t k = 0; k < 2; ++k) {
    const auto n = x.shape.at(cropped.at(k));
    const double half_margin = as_real(n - size.at(k)) / 2;
    const bool rounds = half_margin > 0 && offset == crop_offset::nearest_even;
    const auto first =
        static_cast<std::int64_t>(rounds ? std::nearbyint(half_margin) : half_margin);
    extents sources;
    for (auto i = first; i < first + size[k]; ++i) {
      sources.push_back(i >= 0 && i < n ? i : no_source);
    }
    x = take(x, cropped.at(k), sources, x.format.quantization.zero_point);
  }
  return x;
}

std::string to_string(preset name) {
  return name <= preset::opencv_area ? preset_names.at(std::to_underlying(name)) : "invalid";
}

std::string to_string(const resize_options& options) {
  const extents fields{std::to_underlying(options.filter), std::to_underlying(options.transform),
                       options.antialias ? 1 : 0, options.exclude_outside ? 1 : 0,
                       std::to_underlying(options.nearest)};
  return "options " + to_string(fields) + " " + to_string(options.cubic_coefficient);
}

}  // namespace reference
