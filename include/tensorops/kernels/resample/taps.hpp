// The taps of two-tap resizing. Without a scale factor, positions are exact ratios of integers.
#pragma once

#include <tensorops/kernels/buffer.hpp>
#include <tensorops/kernels/resample/image_rows.hpp>
#include <tensorops/kernels/resample/resized_axis.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The position of output o is (o * slope + offset) / denominator.
struct axis_positions {
  index_t slope;
  index_t offset = 0;
  index_t denominator;

  /// Without `interpolates`, a bias makes the floor of the position follow `axis.rule`.
  axis_positions(const resized_axis& axis, bool interpolates)
      : slope(2 * axis.from), denominator(2 * axis.to) {
    if (axis.mode == coords::align_corners) {
      slope = 2 * (axis.from - 1);
      denominator = 2 * std::max<index_t>(axis.to - 1, 1);
    } else if (axis.mode == coords::pytorch_half_pixel && axis.to == 1) {
      offset = -1;
    } else if (axis.mode != coords::asymmetric) {
      offset = axis.from - axis.to;
    }
    if (interpolates) return;
    if (axis.rule == index_rule::round_prefer_floor) offset += denominator / 2 - 1;
    if (axis.rule == index_rule::round_prefer_ceil) offset += denominator / 2;
    if (axis.rule == index_rule::ceil) offset += denominator - 1;
  }

  /// whole + remainder / denominator.
  struct mixed_number {
    index_t whole;
    index_t remainder;
  };

  /// For a numerator above -denominator.
  [[nodiscard]] mixed_number split(index_t numerator) const {
    const index_t whole = numerator < 0 ? -1 : numerator / denominator;
    return {whole, numerator - whole * denominator};
  }

  // Branchless, because carries are unpredictable for most ratios.
  [[nodiscard]] mixed_number add(mixed_number a, mixed_number b) const {
    const index_t excess = a.remainder - (denominator - b.remainder);
    const index_t borrow = excess >> 63;
    return {a.whole + b.whole + 1 + borrow, excess + (denominator & borrow)};
  }
};

/// Entry i interpolates from source[first[i]] to source[second[i]] by weight[i]. second[i] is
/// first[i] + 1, or first[i] if the weight is 0: the next sample may then be absent or NaN.
class tap_table {
 public:
  index_t* first = nullptr;
  index_t* second = nullptr;
  float* weight = nullptr;
  index_t size = 0;
  index_t denominator = 0;  // of the weights, if positions are exact ratios

  void reserve(index_t output_count) {
    const index_t capacity = detail::round_up(output_count, block);
    first = indices_.reserve(2 * capacity);
    second = first + capacity;
    weight = weights_.reserve(capacity);
  }

  TENSOROPS_NOINLINE void build(const resized_axis& axis, bool interpolates, interval outputs) {
    size = outputs.size();
    reserve(size);
    if (!interpolates && axis.rule >= index_rule::pillow) {
      compute_framework_indices(axis, outputs.begin);
    } else if (axis.scale != 0) {
      compute_scaled_positions(axis, interpolates, outputs.begin);
    } else {
      compute_positions({axis, interpolates}, interpolates, outputs.begin);
    }
    for (index_t i = 0; i < size && first[i] < 0; ++i) set_index(i, 0);
    for (index_t i = size - 1; i >= 0 && second[i] >= axis.from; --i) set_index(i, axis.from - 1);
  }

  [[nodiscard]] interval get_source_range(interval entries) const {
    return {first[entries.begin], second[entries.end - 1] + 1};
  }

  template <class Lane>
  const Lane* convert_weights(buffer<Lane>& storage, auto to_lane) const {
    Lane* const converted = storage.reserve(size);
    std::transform(weight, weight + size, converted, to_lane);
    return converted;
  }

  /// Whether every weight is a multiple of 1 / steps.
  [[nodiscard]] bool has_weights_in_steps(int steps) const {
    for (index_t i = 0; i < size; ++i) {
      const float scaled = weight[i] * static_cast<float>(steps);
      const int step = static_cast<int>(scaled);
      if (static_cast<float>(step) != scaled || step == steps ||
          (step == 0 && first[i] != second[i])) {
        return false;
      }
    }
    return true;
  }

 private:
  static constexpr std::size_t block = 8;

  // Advances `block` positions in parallel, which compilers vectorize.
  void compute_positions(const axis_positions positions, bool interpolates, index_t output) {
    using mixed_number = axis_positions::mixed_number;
    denominator = positions.denominator;
    std::array<index_t, block> wholes;
    std::array<index_t, block> remainders;
    const mixed_number step = positions.split(positions.slope);
    mixed_number next = positions.split(output * positions.slope + positions.offset);
    mixed_number stride{0, 0};
    for (std::size_t k = 0; k < block; ++k) {
      wholes[k] = next.whole;
      remainders[k] = next.remainder;
      if (std::cmp_greater_equal(k, size)) continue;  // further positions could overflow
      next = positions.add(next, step);
      stride = positions.add(stride, step);
    }
    // Fractions are cut to 31 bits, which every instruction set converts, and which exceeds a
    // float.
    const auto dropped_bits = std::bit_width(detail::to_size(positions.denominator) >> 31);
    const double unit = static_cast<double>(index_t{1} << dropped_bits) /
                        static_cast<double>(positions.denominator);
    const index_t fraction_mask = interpolates ? -1 : 0;
    for (index_t offset = 0, end = size; offset < end; offset += index_t{block}) {
      std::array<index_t, block> seconds;
      std::array<float, block> weights;
      std::memcpy(first + offset, wholes.data(), sizeof(wholes));
      for (std::size_t k = 0; k < block; ++k) {
        const std::size_t fraction = detail::to_size(remainders[k] & fraction_mask);
        seconds[k] = wholes[k] + static_cast<index_t>((0 - fraction) >> 63);
        weights[k] = static_cast<float>(static_cast<std::int32_t>(fraction >> dropped_bits) * unit);
        const mixed_number advanced = positions.add({wholes[k], remainders[k]}, stride);
        wholes[k] = advanced.whole;
        remainders[k] = advanced.remainder;
      }
      std::memcpy(second + offset, seconds.data(), sizeof(seconds));
      std::memcpy(weight + offset, weights.data(), sizeof(weights));
    }
  }

  void compute_scaled_positions(const resized_axis& axis, bool interpolates, index_t output) const {
    for (index_t i = 0; i < size; ++i) {
      const double position = axis.get_position(output + i);
      const double whole = std::floor(position);
      const double fraction = position - whole;
      const bool rounds_up = axis.rule == index_rule::round_prefer_floor ? fraction > 0.5
                             : axis.rule == index_rule::round_prefer_ceil
                                 ? fraction >= 0.5
                                 : axis.rule == index_rule::ceil && fraction > 0;
      set_index(i, static_cast<index_t>(whole) + (!interpolates && rounds_up ? 1 : 0));
      if (interpolates && fraction > 0) {
        ++second[i];
        weight[i] = static_cast<float>(fraction);
      }
    }
  }

  // Each formula has the rounding errors of the framework's own.
  void compute_framework_indices(const resized_axis& axis, index_t output) const {
    if (axis.rule == index_rule::pillow) {
      const double ratio = axis.get_ratio();
      double position = ratio / 2;
      for (index_t i = -output; i < size; ++i, position += ratio) {
        if (i >= 0) set_index(i, static_cast<index_t>(position));
      }
    } else if (axis.rule == index_rule::opencv) {
      const double scale = static_cast<double>(axis.to) / static_cast<double>(axis.from);
      const double ratio = round_to_type(1 / round_to_type(scale));
      for (index_t i = 0; i < size; ++i) {
        set_index(i, static_cast<index_t>(static_cast<double>(output + i) * ratio));
      }
    } else {
      const float ratio =
          round_to_type(static_cast<float>(axis.from) / static_cast<float>(axis.to));
      for (index_t i = 0; i < size; ++i) {
        set_index(i, static_cast<index_t>(static_cast<float>(output + i) * ratio));
      }
    }
  }

  void set_index(index_t i, index_t source_index) const {
    first[i] = second[i] = source_index;
    weight[i] = 0;
  }

  buffer<index_t> indices_;
  buffer<float> weights_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
