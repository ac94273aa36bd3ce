// The weights of an antialiased axis. `Math` is the arithmetic: see antialias_lanes.hpp.
#pragma once

#include <tensorops/kernels/buffer.hpp>
#include <tensorops/kernels/quantize/multiplier.hpp>
#include <tensorops/kernels/resample/antialias_lanes.hpp>
#include <tensorops/kernels/resample/image_rows.hpp>
#include <tensorops/kernels/resample/resized_axis.hpp>

#include <algorithm>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// An upper bound on the tap count of any output.
inline index_t get_max_triangle_taps(const resized_axis& axis) {
  return std::min(detail::ceil_div(2 * std::max(axis.from, axis.to), axis.to), axis.from);
}

/// The unnormalized weights of one output. Positions and weights are integers in units of
/// 1 / (2 * to) of a sample.
struct triangle {
  index_t unit;
  index_t radius;
  index_t center;
  index_t peak;  // the first sample at or after the center
  interval taps;

  triangle(const resized_axis& axis, index_t output)
      : unit(2 * axis.to),
        radius(2 * std::max(axis.from, axis.to)),
        center((2 * output + 1) * axis.from - axis.to),
        peak(detail::ceil_div(center, unit)),
        taps{center < radius ? 0 : (center - radius) / unit + 1,
             std::min(detail::ceil_div(center + radius, unit), axis.from)} {}

  [[nodiscard]] double get_weight(index_t i) const {
    return static_cast<double>(radius - detail::magnitude(i * unit - center));
  }

  [[nodiscard]] double sum_weights(interval range) const {
    const auto sum_linear = [this](index_t begin, index_t end) {
      return exact_quotient(
          static_cast<double>(end - begin) * (get_weight(begin) + get_weight(end - 1)), 2.0);
    };
    const index_t split = std::clamp(peak, range.begin, range.end);
    return sum_linear(range.begin, split) + sum_linear(split, range.end);
  }
};

template <class Math>
class triangle_filter {
 public:
  struct output {
    interval taps;
    const typename Math::weight* weights;  // of each tap, and then of each chunk if it has several
  };

  void reserve(const resized_axis& axis, index_t output_count) {
    const index_t taps = get_max_triangle_taps(axis);
    weights_.reserve(output_count * (taps + taps / Math::chunk + 1));
    outputs_.reserve(output_count);
  }

  /// Builds the weights of `range`, for values of type T.
  template <class T>
  TENSOROPS_NOINLINE void build(const resized_axis& axis, interval range) {
    reserve(axis, range.size());
    first_output_ = range.begin;
    auto* weights = weights_.data();
    for (index_t o = range.begin; o < range.end; ++o) {
      const triangle kernel(axis, o);
      const interval taps = kernel.taps;
      const double scale = exact_quotient(1.0, kernel.sum_weights(taps));
      outputs_[o - first_output_] = {taps, weights};
      auto* chunk_weights = weights + taps.size();
      for (index_t first = taps.begin; first < taps.end; first += Math::chunk) {
        const interval chunk{first, std::min(first + Math::chunk, taps.end)};
        double tap_scale = scale;
        if (chunk != taps) {
          *chunk_weights = Math::to_chunk_weight(kernel.sum_weights(chunk) * scale);
          tap_scale = exact_quotient(scale, Math::to_double(*chunk_weights++));
        }
        for (index_t i = chunk.begin; i < chunk.end; ++i) {
          *weights++ = Math::template to_tap_weight<T>(kernel.get_weight(i) * tap_scale);
        }
      }
      weights = chunk_weights;
    }
  }

  const output& operator[](index_t o) const { return outputs_[o - first_output_]; }

  [[nodiscard]] std::span<const output> outputs(interval range) const {
    return {&(*this)[range.begin], detail::to_size(range.size())};
  }

  /// The union of the taps of `outputs`.
  [[nodiscard]] interval get_taps(interval outputs) const {
    return {(*this)[outputs.begin].taps.begin, (*this)[outputs.end - 1].taps.end};
  }

 private:
  index_t first_output_ = 0;
  buffer<output> outputs_;
  buffer<typename Math::weight> weights_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
