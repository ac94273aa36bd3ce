// A two-tap filter with the bytes of Pillow's and PyTorch's bilinear upscaling.
//
// A weight is k / (2 * to). On a short axis, that times 2^Precision is further from a tie than the
// frameworks' errors in double, so it can be rounded exactly, and an output's two weights add up to
// 2^Precision. The output is then a + round((b - a) * weight), which 16-bit lanes can compute.
#pragma once

#include <tensorops/kernels/resample/column_gather.hpp>
#include <tensorops/simd/word_pairs.hpp>

#include <array>
#include <cstring>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

inline bool suits_exact_bilinear(const resized_axis& axis) {
  return axis.from <= axis.to && axis.to < index_t{1} << 13;
}

template <int Precision>
class exact_bilinear_filter {
  static constexpr bool is_split = Precision > 15;

 public:
  /// Unless `is_split`, `low` is the weight in Q15. Otherwise the weight is high * 2^16 + low.
  struct weight {
    std::int16_t low;
    std::int16_t high;
  };

  static constexpr tap_layout layout = is_split ? tap_layout::paired_split : tap_layout::paired;
  static constexpr std::size_t max_windows = 1;
  static constexpr index_t widening = 2;
  static constexpr bool interpolates = true;
  static constexpr bool has_row_sweep = false;
  static constexpr bool blends_from_upper = false;

  static index_t get_scratch_bytes(index_t /*output_count*/, index_t /*pixel_size*/) { return 0; }

  /// Rows are blended from the lower one, with the weight less 1, which gives the same result.
  static void build_row_weights(const tap_table& taps, weight* weights) {
    const auto round_weight = get_weight_rounder(taps);
    for (index_t y = 0, end = taps.size; y < end; ++y) {
      const bool has_two_taps = taps.first[y] != taps.second[y];
      weights[y] = split_weight(has_two_taps ? round_weight(taps.weight[y]) - (1 << Precision) : 0);
    }
  }

  void reserve(index_t output_count) {
    weights_.reserve(output_count);
    halves_.reserve(output_count);
  }

  /// Builds the horizontal weights. `gather` is null if they are for `resize_row`.
  void build(const tap_table& taps, pixel_format /*pixel*/, column_gather<layout>* gather) {
    const std::int32_t* const weights = taps.convert_weights(weights_, get_weight_rounder(taps));
    if (gather == nullptr) return;
    std::int16_t* const halves = halves_.reserve(taps.size);
    for (std::size_t half = 0; half < (is_split ? 2U : 1U); ++half) {
      for (index_t x = 0, end = taps.size; x < end; ++x) {
        const weight split = split_weight(weights[x]);
        halves[x] = half == 0 ? split.low : split.high;
      }
      gather->set_weights(halves, half);
    }
  }

  static void with_blend(auto visit) { visit(blend_pairs{}); }

  /// For pixels that are too wide to gather, which only occur if planes become channels.
  void resize_row(const tap_table& taps, interval columns, index_t pixel_size,
                  std::span<const std::byte> row, std::byte* /*scratch*/, std::byte* out) const {
    for (index_t x = columns.begin; x < columns.end; ++x) {
      const std::byte* const first = row.data() + taps.first[x] * pixel_size;
      const std::byte* const second = row.data() + taps.second[x] * pixel_size;
      const std::int32_t factor = weights_[x];
      for (index_t c = 0; c < pixel_size; ++c) {
        const int a = static_cast<int>(first[c]);
        const int difference = static_cast<int>(second[c]) - a;
        const auto value = static_cast<std::int16_t>(
            a + ((difference * factor + (1 << (Precision - 1))) >> Precision));
        std::memcpy(out + (x * pixel_size + c) * widening, &value, sizeof(value));
      }
    }
  }

  static simd::bytes subtract(simd::bytes lower, simd::bytes upper) {
    return simd::as<std::uint8_t>(simd::as<std::int16_t>(lower) - simd::as<std::int16_t>(upper));
  }

  static auto get_row_blend(weight row_weight) {
    return
        [low = simd::shorts(row_weight.low), high = simd::shorts(row_weight.high)](auto get_taps) {
          const auto blend_half = [&](std::size_t half) {
            return simd::as<std::int16_t>(get_taps(half).lower) +
                   scale(simd::as<std::int16_t>(get_taps(half).difference), low, high);
          };
          return simd::narrow_windows<std::uint8_t>(blend_half(0), blend_half(1));
        };
  }

 private:
  struct blend_pairs {
    simd::bytes operator()(simd::bytes pairs, simd::bytes low,
                           simd::bytes high = simd::bytes(0)) const {
      const simd::shorts step = scale(simd::multiply_add_pairs(pairs, -1, 1),
                                      simd::as<std::int16_t>(low), simd::as<std::int16_t>(high));
      return simd::as<std::uint8_t>((simd::as<std::int16_t>(pairs) & 0xff) + step);
    }
  };

  // (difference * weight + 2^(Precision - 1)) >> Precision.
  static simd::shorts scale(simd::shorts difference, simd::shorts low, simd::shorts high) {
    if constexpr (is_split) {
      const simd::shorts product = difference * high + simd::multiply_high(difference, low);
      return simd::multiply_q15(product, simd::shorts(1 << (31 - Precision)));
    } else {
      return simd::multiply_q15(difference, low);
    }
  }

  // A float has enough bits to recover the numerator of the weight.
  static auto get_weight_rounder(const tap_table& taps) {
    const auto denominator = static_cast<double>(taps.denominator);
    // NOLINTBEGIN(bugprone-incorrect-roundings): the values are positive, and far from ties
    return [denominator, unit = (1 << Precision) / denominator](float real) {
      const auto numerator =
          static_cast<std::int32_t>(static_cast<double>(real) * denominator + 0.5);
      return static_cast<std::int32_t>(numerator * unit + 0.5);
    };
    // NOLINTEND(bugprone-incorrect-roundings)
  }

  static weight split_weight(std::int32_t value) {
    if constexpr (is_split) {
      return {static_cast<std::int16_t>(value), static_cast<std::int16_t>((value + 0x8000) >> 16)};
    } else {
      return {static_cast<std::int16_t>(value << (15 - Precision)), 0};
    }
  }

  buffer<std::int32_t> weights_;
  buffer<std::int16_t> halves_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
