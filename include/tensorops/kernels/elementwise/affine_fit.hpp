// Fits a fixed-point affine function whose integer parts are the 256 entries of a table.
#pragma once

#include <tensorops/simd/convert.hpp>

#include <algorithm>
#include <limits>
#include <optional>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Slopes and intercepts have 16 fraction bits.
inline constexpr std::int32_t affine_unit = 1 << 16;

/// A smaller slope keeps every product within 32 bits.
inline constexpr std::int32_t max_affine_slope = 64;

struct affine_function {
  std::int32_t slope;
  std::int32_t intercept;
};

/// The closed interval of intercepts that are exact for one slope.
struct intercept_range {
  std::int32_t min;
  std::int32_t max;

  /// Negative if the interval is empty.
  [[nodiscard]] std::int64_t get_slack() const { return std::int64_t{max} - min; }
};

/// The results to reproduce. XOR with the flips makes codes and results unsigned.
struct affine_target {
  const simd::byte_table& results;
  std::uint8_t in_flip;
  std::uint8_t out_flip;
  std::int32_t min_result = 0;  // the function is clamped to [min_result, max_result]
  std::int32_t max_result = 0xff;
  std::int32_t min_code = 0;  // smaller codes are ignored

  [[nodiscard]] std::optional<affine_function> fit() const {
    std::optional<affine_function> function;
    search(0, 1, [&](std::int32_t slope, intercept_range intercepts) {
      function = {slope, intercepts.min};
      return true;
    });
    return function;
  }

  /// Calls `accept(slope, intercepts)` for a few exact slopes `estimate + k * step`, until it
  /// returns true. The slack is concave in the slope, so Newton's method converges monotonically
  /// on the nearest exact one. If it reverses direction, there is none.
  void search(std::int64_t estimate, std::int32_t step, auto accept) const {
    constexpr int max_neighbours = 3;
    std::int64_t direction = 0;
    while (detail::magnitude(estimate) < max_affine_slope * affine_unit) {
      const auto slope = static_cast<std::int32_t>(estimate);
      const intercept_range intercepts = get_intercepts(slope);
      if (intercepts.get_slack() >= 0) {
        if (accept(slope, intercepts)) return;
        for (const std::int32_t offset : {-step, step}) {
          for (int k = 1; k <= max_neighbours; ++k) {
            const intercept_range neighbour = get_intercepts(slope + k * offset);
            if (neighbour.get_slack() < 0) break;
            if (accept(slope + k * offset, neighbour)) return;
          }
        }
        return;
      }
      const std::int64_t gradient =
          get_intercepts(slope + step).get_slack() - intercepts.get_slack();
      if (gradient == 0 || gradient * direction < 0) return;
      direction = gradient;
      estimate += (gradient > 0 ? step : -step) *
                  detail::ceil_div(-intercepts.get_slack(), detail::magnitude(gradient));
    }
  }

 private:
  [[nodiscard]] TENSOROPS_NOINLINE intercept_range get_intercepts(std::int32_t slope) const {
    constexpr std::int32_t unbounded = std::numeric_limits<std::int32_t>::max() / 2;
    simd::ints lower(-unbounded);
    simd::ints upper(unbounded);
    for (std::size_t first = 0; first < results.size(); first += simd::ints::size) {
      const auto codes = simd::load_ints<std::uint8_t>(&simd::identity_table[first]) ^ in_flip;
      const auto expected = simd::load_ints<std::uint8_t>(&results[first]) ^ out_flip;
      const simd::ints intercept = (expected << 16) - codes * slope;
      const auto ignored = codes < min_code;
      lower = xsimd::select(ignored || expected == min_result, lower, xsimd::max(lower, intercept));
      upper = xsimd::select(ignored || expected == max_result, upper,
                            xsimd::min(upper, intercept + (affine_unit - 1)));
    }
    const std::int32_t low = xsimd::reduce_max(lower);
    const std::int32_t high = xsimd::reduce_min(upper);
    // If every result is `min_result`, there is no lower bound.
    return {low == -unbounded ? high - affine_unit : low, high};
  }
};

/// In `fraction` and `mixed`, the gain is 1 and `offset` only sets a code's high byte, which saves
/// instructions. Most slopes below 1 and 2 have such a fit.
enum class affine_form : std::uint8_t {
  general,   // ((code * gain + offset) * multiplier >> 16) + bias
  fraction,  // the same
  mixed,     // the same, plus code + offset
};

/// An affine function that stays within 16-bit lanes.
///
/// The slopes that round all 256 codes alike span more than 2^-16, and `offset` can produce any
/// intercept. So an exact fit nearly always exists, unless ties go to even or round twice.
struct affine_function_16 {
  std::uint16_t gain;
  std::uint16_t offset;
  std::uint16_t multiplier;
  std::uint16_t bias;

  /// A fit whose slope is about `ratio`.
  TENSOROPS_NOINLINE static std::optional<affine_function_16> fit(const affine_target& target,
                                                                  double ratio, affine_form form) {
    const bool is_general = form == affine_form::general;
    const std::int32_t whole = form == affine_form::mixed ? 1 : 0;
    if (ratio < whole || ratio >= (is_general ? max_affine_slope : whole + 1)) return {};
    const auto gain = is_general ? static_cast<std::int32_t>(ratio + 1) : 1;
    const auto estimate = std::min(static_cast<std::int32_t>(ratio / gain * affine_unit) + 1,
                                   (whole + 1) * affine_unit - 1);
    std::optional<affine_function_16> function;
    target.search(std::int64_t{gain} * estimate, gain,
                  [&](std::int32_t slope, intercept_range intercepts) {
                    const std::int32_t multiplier = slope / gain - whole * affine_unit;
                    if (multiplier < 1 || multiplier >= affine_unit) return false;
                    function = solve_offset(intercepts, gain, multiplier, is_general ? 1 : 256);
                    return function.has_value();
                  });
    if (function && whole > 0) function->bias -= function->offset;
    return function;
  }

 private:
  // Solves offset * multiplier = intercept, modulo the unit, for a multiple of `alignment`.
  static std::optional<affine_function_16> solve_offset(intercept_range range, std::int32_t gain,
                                                        std::int32_t multiplier,
                                                        std::int32_t alignment) {
    const std::int32_t power = multiplier & -multiplier;
    const auto odd = static_cast<std::uint32_t>(multiplier / power);
    std::uint32_t inverse = odd;  // correct to 3 bits, which each Newton iteration doubles
    for (int i = 0; i < 3; ++i) inverse *= 2 - odd * inverse;
    const std::int32_t step = std::min(alignment * power, affine_unit);
    for (std::int32_t intercept = (range.min + step - 1) & -step; intercept <= range.max;
         intercept += step) {
      const auto offset =
          static_cast<std::int32_t>(static_cast<std::uint32_t>(intercept / power) * inverse %
                                    static_cast<std::uint32_t>(affine_unit / power));
      if (offset + 0xff * gain >= affine_unit) continue;
      const auto to_word = [](std::int64_t value) { return static_cast<std::uint16_t>(value); };
      return affine_function_16{
          to_word(gain), to_word(offset), to_word(multiplier),
          to_word((intercept - std::int64_t{offset} * multiplier) / affine_unit)};
    }
    return {};
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
