// The taps and weights of one axis of a separable filter.
#pragma once

#include <tensorops/kernels/resample/filter_weights.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::kernels {

enum class weight_encoding : std::uint8_t {
  float32,
  pillow,   // 22 fraction bits, as a plane of int16 low parts and one of high parts
  pytorch,  // int16, with one precision for the axis
  adaptive  // int16, with a precision for each output
};

inline constexpr int pillow_precision = 22;
inline constexpr int pillow_low_bits = 11;

/// How a pass stores a value: as (value + zero) * 2^fraction_bits.
struct fixed_point_format {
  std::int32_t zero = 0;
  std::int32_t fraction_bits = 0;
};

/// The formats matter only for `adaptive`. Values are centered, which halves the effect of the
/// weights' rounding errors.
struct weight_format {
  weight_encoding encoding;
  fixed_point_format input{};
  fixed_point_format output{};
};

/// An integer output is (bias + the weighted sum) >> shift.
struct filter_taps {
  std::int32_t first;
  std::int32_t count;
  std::int32_t bias;
  std::int32_t shift;
  std::int32_t window_begin;  // the taps before zero weights are trimmed
  std::int32_t window_end;
};

/// Entries are relative to the first output that was built. Extents are at most 2^30.
class coefficient_table {
 public:
  void reserve(const filter_weights& filter, index_t output_count) {
    max_taps_ = filter.get_max_taps();
    plane_bytes_ = detail::round_up(padding_bytes + 2 * (max_taps_ + 1), 4);
    taps_.reserve(output_count);
    weights_.reserve(output_count * stride());
    scratch_.reserve(filter.get_scratch_size());
  }

  TENSOROPS_NOINLINE void build(const filter_weights& filter, const weight_format& format,
                                index_t extent, interval outputs) {
    reserve(filter, outputs.size());
    const bool finds_precision =
        format.encoding == weight_encoding::pytorch && axis_precision_ == 0;
    if (!finds_precision) return encode(filter, format, outputs);
    // PyTorch's precision depends on every output of the axis. The largest weight is usually at
    // the edge, so a second encoding is rare.
    axis_precision_ = pillow_precision;
    const auto limit_precision = [&](const weight_batch& batch) {
      axis_precision_ = get_precision(batch.get_largest_weight(), axis_precision_);
    };
    filter.for_each({0, std::max<index_t>(outputs.begin, 1)}, scratch_.data(), limit_precision);
    filter.for_each({outputs.end, extent}, scratch_.data(), limit_precision);
    const int assumed_precision = axis_precision_;
    encode(filter, format, outputs);
    if (axis_precision_ != assumed_precision) encode(filter, format, outputs);
  }

  const filter_taps& operator[](index_t output) const { return taps_[output]; }

  /// An int16 plane has a zero before and after its weights.
  [[nodiscard]] const std::byte* get_weights(index_t output) const {
    return weights_.data() + output * stride() + padding_bytes;
  }

  /// The bytes between the weights of consecutive outputs. Planes are half of that apart.
  [[nodiscard]] index_t stride() const { return 2 * plane_bytes_; }
  [[nodiscard]] index_t max_taps() const { return max_taps_; }

  [[nodiscard]] interval get_source_range(interval outputs) const {
    return {taps_[outputs.begin].window_begin, taps_[outputs.end - 1].window_end};
  }

  /// The end of the `outputs` whose windows end by `source_end`. The first output is included.
  [[nodiscard]] index_t get_output_end(interval outputs, index_t source_end) const {
    const auto fits = [source_end](const filter_taps& taps) {
      return taps.window_end <= source_end;
    };
    const filter_taps* const taps = taps_.data();
    return std::partition_point(taps + outputs.begin + 1, taps + outputs.end, fits) - taps;
  }

 private:
  static constexpr index_t step = weight_batch::size;
  static constexpr index_t padding_bytes = 4;

  static double get_power_of_two(int exponent) { return static_cast<double>(1 << exponent); }

  // Ties round away from zero. The product is exact, so contraction changes nothing.
  static std::int32_t round_weight(double weight, double scale) {
    return static_cast<std::int32_t>(weight * scale + std::copysign(0.5, weight));
  }

  // The most fraction bits, up to `precision`, with which `weight` fits in an int16.
  static int get_precision(double weight, int precision) {
    const int exponent = static_cast<int>(__builtin_bit_cast(std::uint64_t, weight) >> 52) - 1023;
    precision = std::clamp(14 - exponent, 1, precision);
    return round_weight(weight, get_power_of_two(precision)) > 0x7fff ? precision - 1 : precision;
  }

  void encode(const filter_weights& filter, const weight_format& format, interval outputs) {
    filter.for_each(outputs, scratch_.data(), [&](const weight_batch& batch) {
      if (format.encoding == weight_encoding::pytorch) {
        axis_precision_ = get_precision(batch.get_largest_weight(), axis_precision_);
      }
      for (index_t lane = 0; lane < batch.outputs.size(); ++lane) {
        const auto [window, real] = batch.get_output(lane);
        encode_output(batch.outputs.begin + lane - outputs.begin, window, real, format);
      }
    });
  }

  void encode_output(index_t output, interval window, const double* real,
                     const weight_format& format) const {
    // Smaller weights are rounding errors of 0, and must not spread a NaN.
    constexpr double negligible = 0x1p-44;
    interval taps = window;
    for (; taps.size() > 1 && std::fabs(*real) < negligible; real += step) ++taps.begin;
    while (taps.size() > 1 && std::fabs(real[(taps.size() - 1) * step]) < negligible) --taps.end;
    const auto to_int32 = [](index_t value) { return static_cast<std::int32_t>(value); };
    filter_taps entry{to_int32(taps.begin),   to_int32(taps.size()), 0, 0,
                      to_int32(window.begin), to_int32(window.end)};
    std::byte* const weights = weights_.data() + output * stride() + padding_bytes;
    if (format.encoding == weight_encoding::float32) {
      for (index_t k = 0; k < entry.count; ++k) {
        store(weights, k, static_cast<float>(real[k * step]));
      }
    } else if (format.encoding == weight_encoding::pillow) {
      encode_pillow(real, entry, weights, weights + plane_bytes_);
    } else {
      encode_int16(real, format, entry, weights);
    }
    taps_[output] = entry;
  }

  template <class Weight>
  static void store(std::byte* weights, index_t k, Weight value) {
    std::memcpy(weights + k * size_of<Weight>, &value, sizeof(value));
  }

  static void pad_plane(std::byte* weights, index_t count) {
    store(weights, -1, std::int16_t{0});
    store(weights, count, std::int16_t{0});
  }

  static void encode_pillow(const double* real, filter_taps& entry, std::byte* low,
                            std::byte* high) {
    for (index_t k = 0; k < entry.count; ++k) {
      const std::int32_t weight = round_weight(real[k * step], get_power_of_two(pillow_precision));
      store(low, k, static_cast<std::int16_t>(weight & ((1 << pillow_low_bits) - 1)));
      store(high, k, static_cast<std::int16_t>(weight >> pillow_low_bits));
    }
    pad_plane(low, entry.count);
    pad_plane(high, entry.count);
  }

  void encode_int16(const double* real, const weight_format& format, filter_taps& entry,
                    std::byte* weights) const {
    int precision = axis_precision_;
    if (format.encoding == weight_encoding::adaptive) {
      double largest = 0;
      for (index_t k = 0; k < entry.count; ++k) {
        largest = std::fabs(real[k * step]) > largest ? std::fabs(real[k * step]) : largest;
      }
      // Sums of more than 22 fraction bits could overflow.
      precision = get_precision(largest, 22 - format.input.fraction_bits);
    }
    const double scale = get_power_of_two(precision);
    std::int32_t sum = 0;
    for (index_t k = 0; k < entry.count; ++k) {
      const std::int32_t weight = round_weight(real[k * step], scale);
      sum += weight;
      store(weights, k, static_cast<std::int16_t>(weight));
    }
    pad_plane(weights, entry.count);
    const int sum_bits = precision + format.input.fraction_bits;
    entry.shift = sum_bits - format.output.fraction_bits;
    entry.bias = (1 << (entry.shift - 1)) + (format.output.zero << sum_bits) -
                 sum * (format.input.zero << format.input.fraction_bits);
  }

  buffer<filter_taps> taps_;
  buffer<std::byte> weights_;
  buffer<double> scratch_;
  index_t max_taps_ = 0;
  index_t plane_bytes_ = 0;
  int axis_precision_ = 0;  // for `pytorch`, once it is known
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
