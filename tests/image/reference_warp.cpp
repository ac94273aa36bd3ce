#include <algorithm>
#include <cmath>
#include <limits>

#include "image/reference.hpp"

namespace reference {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

// A source position, and a bound on the error of computing it in double.
struct position {
  double value;
  double error;
};

class sampler {
 public:
  sampler(const tensor& x, const tensor* border)
      : image_(&x), border_(border), channels_(x.shape.size() == 3 ? x.shape[2] : 1) {}

  // Appends one pixel. `point` is y, then x.
  void append_pixel(std::array<position, 2> point, approximation& result) const {
    const bool is_finite = std::isfinite(point[0].value) && std::isfinite(point[1].value);
    bool is_ill_conditioned = false;
    for (const std::size_t axis : {0U, 1U}) {
      auto& [value, error] = point[axis];
      const auto extent = static_cast<double>(image_->shape[axis]);
      is_ill_conditioned |= error > 1e-7 && !(value + error < -1 || value - error > extent);
      value = is_finite ? std::clamp(value, -2.0, extent + 1) : -2;
    }
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      double sum = 0;
      double largest = 0;
      // The neighbours count towards the tolerance if rounding could make them taps.
      for (const auto y : get_neighbours(point[0].value)) {
        for (const auto x : get_neighbours(point[1].value)) {
          const double tap = get_tap(y, x, channel);
          const double weight = get_weight(point[0].value, y) * get_weight(point[1].value, x);
          sum += weight > 0 ? weight * tap : 0;
          largest = std::abs(tap) < 1e38 ? std::max(largest, std::abs(tap)) : unbounded;
        }
      }
      const double tolerance =
          image_->format.type == element::float32 ? (1e-5 * largest) + 1e-44 : 0.6;
      result.values.push_back(sum);
      result.tolerances.push_back(is_ill_conditioned ? unbounded : tolerance);
    }
  }

 private:
  static extents get_neighbours(double value) {
    extents indices;
    for (auto i = std::llround(std::floor(value - 1e-6));
         static_cast<double>(i) <= value + 1 + 1e-6; ++i) {
      indices.push_back(i);
    }
    return indices;
  }

  static double get_weight(double value, std::int64_t index) {
    return std::max(0.0, 1 - std::abs(value - static_cast<double>(index)));
  }

  [[nodiscard]] double get_tap(std::int64_t y, std::int64_t x, std::int64_t channel) const {
    const auto height = image_->shape[0];
    const auto width = image_->shape[1];
    if (border_ != nullptr && (y < 0 || x < 0 || y >= height || x >= width)) {
      return to_double(image_->format.type,
                       border_->elements[border_->elements.size() == 1 ? 0 : as_index(channel)]);
    }
    const auto pixel = (std::clamp<std::int64_t>(y, 0, height - 1) * width) +
                       std::clamp<std::int64_t>(x, 0, width - 1);
    return to_double(image_->format.type,
                     image_->elements[as_index((pixel * channels_) + channel)]);
  }

  const tensor* image_;
  const tensor* border_;
  std::int64_t channels_;
};

// Gauss-Jordan elimination with partial pivoting.
std::array<std::array<long double, 6>, 3> invert(const matrix& forward) {
  std::array<std::array<long double, 6>, 3> rows{};
  for (std::size_t i = 0; i < 9; ++i) {
    rows[i / 3][i % 3] = forward[i];
    rows[i / 3][3 + (i / 3)] = 1;
  }
  for (std::size_t column = 0; column < 3; ++column) {
    for (auto row = column + 1; row < 3; ++row) {
      if (std::abs(rows[row][column]) > std::abs(rows[column][column])) {
        std::swap(rows[row], rows[column]);
      }
    }
    const auto pivot_row = rows[column];
    for (std::size_t row = 0; row < 3; ++row) {
      const auto factor = (rows[row][column] - (row == column ? 1 : 0)) / pivot_row[column];
      for (std::size_t i = 0; i < 6; ++i) {
        rows[row][i] = row == column ? pivot_row[i] / pivot_row[column]
                                     : rows[row][i] - (factor * pivot_row[i]);
      }
    }
  }
  return rows;
}

}  // namespace

approximation warp(const tensor& x, const matrix& forward, const extents& size,
                   const tensor* border) {
  approximation result{x.format, x.shape, {}, {}};
  std::ranges::copy(size, result.shape.begin());
  const auto inverse = invert(forward);
  const sampler image(x, border);
  for (std::int64_t row = 0; row < size[0]; ++row) {
    for (std::int64_t column = 0; column < size[1]; ++column) {
      const auto evaluate = [&](std::size_t i) {
        const auto a = inverse[i][3] * static_cast<long double>(column);
        const auto b = inverse[i][4] * static_cast<long double>(row);
        const auto c = inverse[i][5];
        return position{static_cast<double>(a + b + c),
                        static_cast<double>(0x1p-44L * (std::abs(a) + std::abs(b) + std::abs(c)))};
      };
      const auto denominator = evaluate(2);
      const auto divide = [&](position numerator) {
        const double value = numerator.value / denominator.value;
        const double margin = std::abs(denominator.value) - denominator.error;
        return position{
            value, margin > 0 ? (numerator.error + (std::abs(value) * denominator.error)) / margin
                              : unbounded};
      };
      image.append_pixel({divide(evaluate(1)), divide(evaluate(0))}, result);
    }
  }
  return result;
}

approximation crop_and_resize(const tensor& x, const tensor& boxes, const extents& size,
                              const tensor* border) {
  approximation result{x.format, {boxes.shape[0], size[0], size[1], x.shape[2]}, {}, {}};
  const sampler image(x, border);
  for (std::size_t box = 0; box < boxes.elements.size(); box += 4) {
    const auto get_position = [&](std::size_t corner, std::int64_t index, std::int64_t count) {
      const double first = raw_to_float(boxes.elements[box + corner]);
      const double last = raw_to_float(boxes.elements[box + corner + 2]);
      const double value =
          first +
          ((static_cast<double>(index) + 0.5) * (last - first) / static_cast<double>(count)) - 0.5;
      return position{value,
                      std::isfinite(value) ? 0x1p-48 * (std::abs(first) + std::abs(last)) : 0};
    };
    for (std::int64_t row = 0; row < size[0]; ++row) {
      for (std::int64_t column = 0; column < size[1]; ++column) {
        image.append_pixel({get_position(1, row, size[0]), get_position(0, column, size[1])},
                           result);
      }
    }
  }
  return result;
}

}  // namespace reference
