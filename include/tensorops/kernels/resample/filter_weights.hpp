// The normalized weights of a filter, in double, with one output in each lane. The operations
// follow Pillow's order and are never contracted, because rounded weights must equal Pillow's.
#pragma once

#include <tensorops/base/resize_options.hpp>
#include <tensorops/kernels/buffer.hpp>
#include <tensorops/kernels/resample/image_rows.hpp>
#include <tensorops/kernels/resample/resized_axis.hpp>
#include <tensorops/simd/convert.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Whose arithmetic a filter reproduces on uint8. Both frameworks have the same real weights.
enum class framework : std::uint8_t { none, pillow, pytorch };

struct filter_kernel {
  filter type;  // not `nearest`
  bool antialias;
  bool exclude_outside;
  double cubic_coefficient;
  framework exact_as;
};

/// The part of `window` inside a source of `extent` samples, which is never empty.
inline interval clip_window(interval window, index_t extent) {
  const index_t begin = std::clamp<index_t>(window.begin, 0, extent - 1);
  return {begin, std::clamp(window.end, begin + 1, extent)};
}

/// The weights of consecutive outputs, one in each lane.
struct weight_batch {
  static constexpr index_t size = simd::lanes<double>;

  struct output {
    interval window;        // inside the source; neither end ever decreases along the axis
    const double* weights;  // `size` apart
  };

  interval outputs;
  std::array<interval, size> windows;  // may extend outside the source
  index_t source_extent;
  double* weights;
  simd::doubles largest;

  /// Before `get_output` merges any weights.
  [[nodiscard]] double get_largest_weight() const { return xsimd::reduce_max(largest); }

  /// Call it once for a lane: it adds the weights of taps outside the source to the edge's.
  [[nodiscard]] output get_output(index_t lane) const {
    const interval window = windows[detail::to_size(lane)];
    const interval inside = clip_window(window, source_extent);
    double* const first = weights + (inside.begin - window.begin) * size + lane;
    for (index_t k = window.begin - inside.begin; k < 0; ++k) first[0] += first[k * size];
    for (index_t k = inside.size(); k < window.end - inside.begin; ++k) {
      first[(inside.size() - 1) * size] += first[k * size];
    }
    return {inside, first};
  }
};

class filter_weights {
  using doubles = simd::doubles;
  static constexpr index_t stride = weight_batch::size;

 public:
  filter_weights(const resized_axis& axis, const filter_kernel& kernel)
      : axis_(axis), kernel_(kernel), ratio_(axis.get_ratio()) {
    // An unchanged axis has one tap, as in an area filter.
    if (axis.is_identity()) kernel_.type = filter::area;
    const double width = kernel.antialias && ratio_ > 1 ? ratio_ : 1;
    const double radius = kernel.type == filter::linear ? 1 : kernel.type == filter::cubic ? 2 : 3;
    support_ = round_to_type(radius * width);
    inverse_width_ = round_to_type(1 / width);
  }

  /// An upper bound on the size of the windows that `for_each` passes.
  [[nodiscard]] index_t get_max_taps() const { return std::min(get_max_window(), axis_.from); }

  /// The doubles of `scratch` that `for_each` needs.
  [[nodiscard]] index_t get_scratch_size() const {
    return stride * (kernel_.exclude_outside ? get_max_taps() : get_max_window());
  }

  /// Calls `visit(batch)` for batches that cover `outputs`.
  void for_each(interval outputs, double* scratch, auto visit) const {
    weight_batch batch;
    batch.source_extent = axis_.from;
    batch.weights = scratch;
    for (index_t first = outputs.begin; first < outputs.end; first += stride) {
      batch.outputs = {first, std::min(first + stride, outputs.end)};
      compute_batch(batch);
      visit(batch);
    }
  }

 private:
  [[nodiscard]] index_t get_max_window() const {
    if (kernel_.type != filter::area) return static_cast<index_t>(std::ceil(2 * support_)) + 1;
    return axis_.from / axis_.to + (axis_.from % axis_.to == 0 ? 0 : 2);
  }

  // Lanes past the end of the axis repeat its last output.
  [[nodiscard]] index_t get_output(const weight_batch& batch, std::size_t lane) const {
    return std::min(batch.outputs.begin + static_cast<index_t>(lane), axis_.to - 1);
  }

  // Builds the vector in registers, since a load would wait for the stores of its lanes.
  static doubles make_lanes(auto get_lane) {
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
      return doubles(static_cast<double>(get_lane(Lane))...);
    }(std::make_index_sequence<doubles::size>());
  }

  TENSOROPS_NOINLINE TENSOROPS_FLATTEN void compute_batch(weight_batch& batch) const {
    if (kernel_.type == filter::area) {
      // Positions are in units of 1 / to of a sample, from the start of the window.
      const doubles cell_begin = make_lanes([&](std::size_t lane) {
        const index_t begin = get_output(batch, lane) * axis_.from;
        batch.windows[lane] = {begin / axis_.to, detail::ceil_div(begin + axis_.from, axis_.to)};
        return begin % axis_.to;
      });
      return set_weights(batch, [&](doubles tap) { return get_overlap(tap, cell_begin); });
    }
    const doubles center =
        kernel_.exact_as == framework::none
            ? make_lanes([&](std::size_t lane) {
                return axis_.get_position(get_output(batch, lane));
              }) + 0.5
            : multiply(make_lanes([&](std::size_t lane) { return get_output(batch, lane); }) + 0.5,
                       ratio_);
    std::array<double, doubles::size> begins;
    std::array<double, doubles::size> ends;
    simd::store(begins.data(), xsimd::floor(center - support_ + 0.5));
    simd::store(ends.data(), xsimd::floor(center + support_ + 0.5));
    const doubles begin = make_lanes([&](std::size_t lane) {
      const interval window{static_cast<index_t>(begins[lane]), static_cast<index_t>(ends[lane])};
      batch.windows[lane] = kernel_.exclude_outside ? clip_window(window, axis_.from) : window;
      return batch.windows[lane].begin;
    });
    set_weights(batch, [&](doubles tap) {
      return evaluate(multiply(begin + tap - center + 0.5, inverse_width_));
    });
  }

  static void set_weights(weight_batch& batch, auto get_weight) {
    index_t max_size = 0;
    const doubles size = make_lanes([&](std::size_t lane) {
      max_size = std::max(max_size, batch.windows[lane].size());
      return batch.windows[lane].size();
    });
    double* const weights = batch.weights;
    doubles sum(0.0);
    doubles tap(0.0);
    for (index_t k = 0; k < max_size; ++k, tap += 1.0) {
      const doubles weight = xsimd::select(tap < size, get_weight(tap), doubles(0.0));
      simd::store(weights + k * stride, weight);
      sum += weight;
    }
    sum = xsimd::select(sum == 0.0, doubles(1.0), sum);
    doubles largest(0.0);
    for (index_t k = 0; k < max_size; ++k) {
      const doubles weight = simd::load<double>(weights + k * stride) / sum;
      simd::store(weights + k * stride, weight);
      largest = xsimd::max(largest, weight);
    }
    batch.largest = largest;
  }

  [[nodiscard]] doubles get_overlap(doubles tap, doubles cell_begin) const {
    const auto sample = static_cast<double>(axis_.to);
    return xsimd::min((tap + 1.0) * sample, cell_begin + static_cast<double>(axis_.from)) -
           xsimd::max(tap * sample, cell_begin);
  }

  static doubles multiply(doubles a, auto b) { return simd::opaque(a * b); }

  [[nodiscard]] doubles evaluate(doubles distance) const {
    const doubles x = xsimd::abs(distance);
    const doubles zero(0.0);
    if (kernel_.type == filter::linear) return xsimd::max(1.0 - x, zero);
    if (kernel_.type == filter::cubic) {
      const double a = kernel_.cubic_coefficient;
      const doubles inner = multiply(multiply(multiply(x, a + 2) - (a + 3), x), x) + 1.0;
      const doubles outer = multiply(multiply(multiply(x - 5.0, x) + 8.0, x) - 4.0, a);
      return xsimd::select(x < 1.0, inner, xsimd::select(x < 2.0, outer, zero));
    }
    // sinc(x) sinc(x / 3), with sin(3t) = sin(t) (3 - 4 sin(t)^2).
    constexpr double third_pi = std::numbers::pi / 3;
    const doubles angle = multiply(xsimd::max(x, doubles(0x1p-40)), third_pi);
    const doubles sine = get_sine(xsimd::min(angle, multiply(3.0 - x, third_pi)));
    const doubles sinc = sine / angle;
    const doubles value =
        multiply(multiply(sinc, sinc), 1.0 - multiply(multiply(sine, sine), 4.0 / 3));
    return xsimd::select(x < 3.0, value, zero);
  }

  // A Taylor series, to double precision on [0, pi / 2]. Results of std::sin vary with the library.
  static doubles get_sine(doubles angle) {
    const doubles square = multiply(angle, angle);
    doubles sum(1.0);
    simd::unrolled<11>([&](std::size_t term) TENSOROPS_INLINE {
      const double n = 22 - 2 * static_cast<double>(term);
      sum = 1.0 - multiply(sum, multiply(square, 1 / (n * (n + 1))));
    });
    return multiply(angle, sum);
  }

  resized_axis axis_;
  filter_kernel kernel_;
  double ratio_;
  double support_;
  double inverse_width_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
