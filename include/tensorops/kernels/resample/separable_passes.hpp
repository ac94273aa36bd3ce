// Selects the passes of a separable filter. The choice depends only on the element type, the
// filter and the extents, so results never depend on the layout or on the requested region.
#pragma once

#include <tensorops/kernels/resample/horizontal_pass.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

enum class pass_order : std::uint8_t { horizontal_first, vertical_first, vertical_only };

struct separable_passes {
  pass_order order;
  index_t intermediate_size;  // of an element between the passes
  void (*vertical)(const coefficient_table&, const vertical_block&);
  void (*horizontal)(const coefficient_table&, const horizontal_block&);
  weight_format vertical_format;
  weight_format horizontal_format;
};

/// Passes from T to `Intermediate` and back. Floats ignore the fixed-point formats.
template <pass_order Order, class Math, class T, class Intermediate>
separable_passes make_passes(weight_encoding encoding) {
  const bool is_adaptive = encoding == weight_encoding::adaptive;
  // Six fraction bits leave int16 a range of 512, for the overshoot of negative weights.
  const fixed_point_format input{is_adaptive ? 128 : 0, 0};
  const fixed_point_format intermediate{0, is_adaptive ? 6 : 0};
  const fixed_point_format output{is_adaptive && std::is_unsigned_v<T> ? 128 : 0, 0};
  const weight_format first{encoding, input, intermediate};
  const weight_format second{encoding, intermediate, output};
  if constexpr (Order == pass_order::vertical_only) {
    const weight_format only{encoding, input, output};
    return {Order, size_of<T>, vertical_pass<Math, T, T>::run, nullptr, only, only};
  } else if constexpr (Order == pass_order::vertical_first) {
    return {Order,
            size_of<Intermediate>,
            vertical_pass<Math, T, Intermediate>::run,
            run_horizontal_pass<Math, Intermediate, T>,
            first,
            second};
  } else {
    return {Order,
            size_of<Intermediate>,
            vertical_pass<Math, Intermediate, T>::run,
            run_horizontal_pass<Math, T, Intermediate>,
            second,
            first};
  }
}

template <class Math, class T, class Intermediate>
separable_passes make_passes(pass_order order, weight_encoding encoding) {
  using enum pass_order;
  if (order == vertical_only) return make_passes<vertical_only, Math, T, Intermediate>(encoding);
  if (order == vertical_first) return make_passes<vertical_first, Math, T, Intermediate>(encoding);
  return make_passes<horizontal_first, Math, T, Intermediate>(encoding);
}

/// Whether 16-bit weights keep bytes within 0.6 of a step. The error of a pass is at most its tap
/// count times the rounding error of a weight, which the largest weight and the 32-bit sums bound.
inline bool suits_fixed_point(const resized_axis& axis, const filter_kernel& kernel,
                              bool is_second) {
  const index_t taps = filter_weights(axis, kernel).get_max_taps();
  // The weights of the taps outside the source add up to a large one at the edge.
  const bool has_large_weights = kernel.type != filter::area && !kernel.exclude_outside;
  const bool has_small_lobes = kernel.type != filter::cubic ||
                               (kernel.cubic_coefficient >= -1 && kernel.cubic_coefficient <= 0);
  return has_small_lobes && taps <= (has_large_weights ? 13 : is_second ? 25 : 512);
}

template <class T>
separable_passes select_passes(const resized_axis& vertical, const resized_axis& horizontal,
                               const filter_kernel& kernel) {
  using enum pass_order;
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    const pass_order order = horizontal.is_identity() ? vertical_only : horizontal_first;
    if (kernel.exact_as == framework::pytorch) {
      return make_passes<paired_words, T, T>(order, weight_encoding::pytorch);
    }
    if (kernel.exact_as == framework::pillow) {
      const bool is_tall = vertical.to < vertical.from && vertical.from > 100 * horizontal.from;
      return make_passes<pillow_words, T, T>(
          is_tall && order == horizontal_first ? vertical_first : order, weight_encoding::pillow);
    }
  }
  // The horizontal pass costs more, so it gets the fewer rows.
  const pass_order order = horizontal.is_identity()       ? vertical_only
                           : vertical.to <= vertical.from ? vertical_first
                                                          : horizontal_first;
  if constexpr (sizeof(T) == 1) {
    if (suits_fixed_point(vertical, kernel, order == horizontal_first) &&
        suits_fixed_point(horizontal, kernel, order == vertical_first)) {
      return make_passes<paired_words, T, std::int16_t>(order, weight_encoding::adaptive);
    }
    return make_passes<vertical_first, float_words, T, float>(weight_encoding::float32);
  } else {
    return make_passes<float_words, T, float>(order, weight_encoding::float32);
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
