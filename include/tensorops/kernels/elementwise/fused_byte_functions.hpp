// Fused sequences of `map_loop` functions on 8-bit input. Image preprocessing nearly always has
// such a sequence, which in separate passes would cost as much as the resize.
#pragma once

#include <tensorops/kernels/elementwise/cast.hpp>
#include <tensorops/simd/arithmetic.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// (float(x) - mean) * gain.
template <class T>
struct normalize {
  using input = T;
  using output = float;
  static constexpr std::size_t operands = 2;
  static constexpr bool widens_input = true;

  auto operator()(const auto& x, const auto& mean, const auto& gain) const {
    const auto apply = [](simd::ints v, simd::floats m, simd::floats g) {
      return simd::opaque(to_floats(v) - m) * g;
    };
    return map_vectors(apply, to_ints(x), mean, gain);
  }
};

/// A factor such as 1 / 255, as high + low. Two products are much faster than a division.
struct split_factor {
  float high;
  float low;
};

/// float(x) * factor.
template <class T>
struct scale_bytes : split_factor {
  using input = T;
  using output = float;
  static constexpr bool widens_input = true;

  auto operator()(const auto& x) const {
    const auto apply = [this](simd::ints v) {
      return simd::multiply_unfused(to_floats(v), simd::floats(high)) +
             simd::multiply_unfused(to_floats(v), simd::floats(low));
    };
    return map_vectors(apply, to_ints(x));
  }
};

/// (float(x) * factor - mean) / deviation. The division hides the cost of the rest.
template <class T>
struct standardize : scale_bytes<T> {
  static constexpr std::size_t operands = 2;

  auto operator()(const auto& x, const auto& mean, const auto& deviation) const {
    const auto apply = [](simd::floats v, simd::floats m, simd::floats d) {
      return simd::divide(simd::opaque(v) - m, d);
    };
    return map_vectors(apply, scale_bytes<T>::operator()(x), mean, deviation);
  }
};

struct byte_bounds {
  std::uint8_t min;
  std::uint8_t max;
  std::uint8_t flip;
};

/// clamp((x * slope + intercept) >> 16, min, max) ^ flip.
template <class T>
struct affine_byte_map : byte_bounds {
  using input = T;
  using output = std::uint8_t;
  using operand = std::int32_t;
  static constexpr std::size_t operands = 2;
  static constexpr bool widens_input = true;

  group<output, 1> operator()(const auto& x, const auto& slopes, const auto& intercepts) const {
    const auto apply = [](simd::ints v, simd::ints slope, simd::ints intercept) {
      return v * slope + intercept;
    };
    const simd::bytes results =
        simd::narrow_high_halves<output>(map_vectors(apply, to_ints(x), slopes, intercepts));
    return {xsimd::clip(results, simd::bytes(min), simd::bytes(max)) ^ flip};
  }
};

using map_function = void (*)(const void* state, const map_job&);

/// The loops of these functions for one type of input.
struct fused_byte_kernels {
  map_function normalize;
  map_function scale;        // its state is a `split_factor`
  map_function standardize;  // its state is a `split_factor`
  map_function affine_map;   // its state is a `byte_bounds`
  std::uint8_t flip;
};

template <class Function, class State>
void run_with_state(const void* state, const map_job& job) {
  Function function{};
  static_cast<State&>(function) = *static_cast<const State*>(state);
  map_loop<Function>::run(&function, job);
}

template <class T>
inline constexpr fused_byte_kernels fused_kernels_for{
    map_loop<normalize<T>>::run, run_with_state<scale_bytes<T>, split_factor>,
    run_with_state<standardize<T>, split_factor>, run_with_state<affine_byte_map<T>, byte_bounds>,
    sign_flip<T>};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
