// The arithmetic of bilinear resizing. Every blend is a + (b - a) * weight, so a constant stays
// exact.
#pragma once

#include <tensorops/kernels/resample/float_elements.hpp>
#include <tensorops/kernels/resample/resize_band.hpp>
#include <tensorops/simd/arithmetic.hpp>
#include <tensorops/simd/shuffle.hpp>

#include <algorithm>
#include <array>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Rows between the two passes hold `lane`s.
template <class T>
struct bilinear_lanes;

/// 16-bit lanes with 7 fraction bits and Q15 weights, which is within 0.52 of a step.
/// An arithmetic shift rounds down on both sides of 0, so int8 gives the uint8 result less 128.
template <class T>
  requires(sizeof(T) == 1)
struct bilinear_lanes<T> {
  using lane = std::int16_t;
  using row_weight = std::int32_t;  // two equal lanes, which a load alone can broadcast

  static constexpr auto weight = [](float w) {
    return static_cast<lane>(std::min((static_cast<int>(w * 0x1p16F) + 1) >> 1, 0x7fff));
  };

  /// From -1 to 1, for `blend_pairs`.
  static constexpr auto gathered_weight = [](float w) {
    return static_cast<lane>(2 * weight(w) - 0x8000);
  };

  static simd::shorts load(const std::byte* from) { return simd::load_widened<T>(from) << 7; }

  /// `blend` of each pair of bytes, computed from their midpoint, which takes fewer instructions.
  static simd::shorts blend_pairs(simd::bytes pairs, simd::shorts w) {
    const simd::bytes codes = pairs ^ flip;
    return simd::multiply_add_pairs(codes, 64, 64) - (flip << 7) +
           simd::multiply_q15(simd::multiply_add_pairs(codes, -64, 64), w);
  }

  /// Weights that are multiples of 1 / coarse_steps, as for 2x scaling, fit in one byte.
  static constexpr int coarse_steps = 128;

  /// The weights of both taps. If `w` is 0 the taps are equal, and split 128, which overflows int8.
  static constexpr auto coarse_weight = [](float w) {
    const int second = w > 0 ? static_cast<int>(w * coarse_steps) : coarse_steps / 2;
    return static_cast<lane>(second << 8 | (coarse_steps - second));
  };

  /// The result of `blend_pairs`, with one multiplication.
  static simd::shorts blend_coarse(simd::bytes pairs, simd::bytes weights) {
    return simd::multiply_add_pairs(simd::as<T>(pairs), weights);
  }

  template <class Lanes>
  static Lanes blend(Lanes a, Lanes b, Lanes w) {
    return a + simd::multiply_q15(b - a, w);
  }

  /// Rows are blended from the lower one, with the weight less 1, which gives the same result.
  static row_weight get_row_weight(float w, bool has_two_taps) {
    return has_two_taps ? (weight(w) - 0x8000) * 0x10000 + weight(w) + 0x8000 : 0;
  }

  static simd::shorts broadcast(row_weight w) { return simd::as<lane>(simd::ints(w)); }

  static simd::shorts blend_rows(const vertical_taps& taps, simd::shorts w) {
    return simd::as<lane>(taps.lower) + simd::multiply_q15(simd::as<lane>(taps.difference), w);
  }

  static simd::bytes finish(auto blended) {
    return simd::narrow_windows_q7<T>(blended(0), blended(1));
  }

 private:
  static constexpr std::uint8_t flip = sign_flip<T>;
};

template <class T>
  requires(sizeof(T) > 1)
struct bilinear_lanes<T> {
  using lane = float;
  using row_weight = float;

  static constexpr auto weight = [](float w) { return w; };
  static constexpr auto gathered_weight = weight;

  static simd::floats load(const std::byte* from) { return load_filtered_floats<T>(from); }

  static simd::floats blend_pairs(simd::bytes pairs, simd::floats w) {
    const auto words = simd::as<std::int32_t>(flip_uint16_sign<T>(pairs));
    return blend(to_floats(words << 16 >> 16), to_floats(words >> 16), w);
  }

  template <class Lanes>
  static Lanes blend(Lanes a, Lanes b, Lanes w) {
    return add_product(a, b - a, w);
  }

  template <class Lanes>
  static Lanes add_product(Lanes a, Lanes difference, Lanes w) {
    // `opaque` keeps -ffast-math from reassociating the sum with the next blend or the rounding.
    return simd::opaque(a + simd::multiply_unfused(difference, w));
  }

  static row_weight get_row_weight(float w, bool /*has_two_taps*/) { return w; }
  static simd::floats broadcast(row_weight w) { return {w}; }

  static simd::floats blend_rows(const vertical_taps& taps, simd::floats w) {
    return add_product(simd::as<lane>(taps.upper), simd::as<lane>(taps.difference), w);
  }

  static simd::bytes finish(auto blended) {
    if constexpr (std::is_same_v<T, float>) {
      return simd::as<std::uint8_t>(blended(0));
    } else {
      return flip_uint16_sign<T>(
          simd::narrow_windows<std::int16_t>(round_code(blended(0)), round_code(blended(1))));
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
