// 8-bit codes to 8-bit codes, for `map_loop`: by a table of exact results, or an affine fit to it.
#pragma once

#include <tensorops/kernels/elementwise/affine_fit.hpp>
#include <tensorops/kernels/quantize/requantize.hpp>
#include <tensorops/simd/arithmetic.hpp>
#include <tensorops/simd/lookup.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct requantize_lookup {
  using input = std::uint8_t;
  using output = std::uint8_t;

  simd::byte_table results;

  /// `function` maps a group of From to a group of 8-bit codes.
  template <class From>
  static requantize_lookup tabulate(const auto& function) {
    requantize_lookup table;
    for (std::size_t first = 0; first < table.results.size(); first += simd::bytes::size) {
      const group<From, 1> codes{simd::load<From>(&simd::identity_table[first])};
      simd::store(&table.results[first], function(codes)[0]);
    }
    return table;
  }

  template <class From, class To>
  TENSOROPS_NOINLINE static requantize_lookup of(const requantization& r) {
    return tabulate<From>(requantize_wide<From, To>(r));
  }

  group<std::uint8_t, 1> operator()(const group<std::uint8_t, 1>& codes) const {
    return {simd::lookup(results, codes[0])};
  }
};

template <class From, class To, affine_form Form = affine_form::general>
struct requantize_affine : affine_function_16 {
  using input = std::uint8_t;
  using output = std::uint8_t;

  group<std::uint8_t, 1> operator()(const group<std::uint8_t, 1>& codes) const {
    using words = simd::vec<std::uint16_t>;
    const auto output_bias = static_cast<std::uint16_t>(bias - sign_flip<To>);
    const auto apply = [&](simd::shorts q) {
      words scaled = simd::as<std::uint16_t>(q);
      if constexpr (Form == affine_form::general) scaled = scaled * gain + offset;
      const words addend = Form == affine_form::mixed ? scaled + output_bias : words(output_bias);
      return simd::as<std::int16_t>(simd::multiply_high(scaled, words(multiplier)) + addend);
    };
    const auto high = static_cast<std::uint8_t>(Form == affine_form::general ? 0 : offset >> 8);
    return {repack_codes<To>(map_vectors(apply, simd::unpack(codes[0] ^ sign_flip<From>, high)))};
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
