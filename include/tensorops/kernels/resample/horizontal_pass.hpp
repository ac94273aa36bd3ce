// The horizontal pass of the separable resampler. A block of rows is transposed, so that each row
// is one lane; then a pixel of any channel count is a run of whole vectors, and weights are
// broadcast. The sums are transposed back.
#pragma once

#include <tensorops/kernels/resample/block_transpose.hpp>
#include <tensorops/kernels/resample/vertical_pass.hpp>

#include <algorithm>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Scratch holds a panel of source words, and then the sums of that panel.
struct horizontal_scratch {
  static constexpr index_t padding_bytes = 16 * 2 * unit_bytes;  // for a 16-byte block of elements

  index_t pixel_bytes;
  index_t source_words;  // for each channel
  index_t output_pixels;

  horizontal_scratch(index_t channels, index_t max_taps)
      : pixel_bytes(channels * get_units_per_element(channels) * unit_bytes),
        source_words(std::max(word_panel_bytes / pixel_bytes, 2 * max_taps)),
        output_pixels(detail::ceil_div(word_panel_bytes, pixel_bytes)) {}

  [[nodiscard]] index_t get_sums_offset() const {
    return source_words * pixel_bytes + 2 * padding_bytes;
  }

  /// Enough for any channel count up to `channels`.
  static index_t get_bytes(index_t channels, index_t max_taps) {
    return 2 * word_panel_bytes + (2 * max_taps + 1) * channels * 2 * unit_bytes +
           3 * padding_bytes;
  }
};

/// The words of some source pixels.
struct word_panel {
  const std::byte* data;
  index_t first_pixel;
  bool has_only_even_words;
};

/// Filters `outputs`, `Units` at a time.
template <class Math, class Out, std::size_t Units>
TENSOROPS_NOINLINE TENSOROPS_FLATTEN void sum_units(const coefficient_table& table,
                                                    const horizontal_block& block, interval outputs,
                                                    const word_panel panel, std::byte* sums) {
  constexpr index_t out_bytes = sum_unit_bytes<Out>;
  const index_t element_units = get_units_per_element(block.channels);
  const index_t pixel_units = block.channels * element_units;
  const index_t even = Math::taps_per_word > 1 && panel.has_only_even_words ? 1 : 0;
  const index_t pixel_bytes = pixel_units * unit_bytes >> even;
  const index_t word_stride = Math::taps_per_word * pixel_bytes;
  const index_t weight_stride = table.stride();
  const index_t out_step = block.reverses_channels && element_units == 1 ? -out_bytes : out_bytes;
  for (index_t unit = 0; unit < pixel_units; unit += index_t{Units}) {
    std::byte* out =
        sums + (block.reverses_channels ? pixel_units - element_units - unit : unit) * out_bytes;
    const std::byte* weights = table.get_weights(outputs.begin);
    for (const filter_taps& taps :
         std::span(&table[outputs.begin], detail::to_size(outputs.size()))) {
      // An odd first tap is preceded by one of weight 0.
      const index_t padding = taps.first & even;
      const std::byte* const in =
          panel.data + unit * unit_bytes + (taps.first - padding - panel.first_pixel) * pixel_bytes;
      const index_t word_count =
          Math::taps_per_word > 1 ? (taps.count + padding + 1) >> 1 : taps.count;
      const auto results = Math::template sum<2 * Units>(
          {weights - 2 * padding, word_count, weight_stride / 2, taps.bias, taps.shift},
          [=](index_t k) TENSOROPS_INLINE { return get_vector_loader(in + k * word_stride); });
      simd::unrolled<Units>([&](std::size_t u) TENSOROPS_INLINE {
        std::byte* const to = out + static_cast<index_t>(u) * out_step;
        if constexpr (sizeof(Out) == 4) {
          simd::store(to, results[2 * u]);
          simd::store(to + simd::width, results[2 * u + 1]);
        } else {
          simd::store(to, Math::template narrow<Out>(results[2 * u], results[2 * u + 1]));
        }
      });
      out += pixel_units * out_bytes;
      weights += weight_stride;
    }
  }
}

template <class Math, class In, class Out>
void run_horizontal_pass(const coefficient_table& table, const horizontal_block& block) {
  using word_math = std::conditional_t<Math::taps_per_word == 2, paired_words, Math>;
  const index_t channels = block.channels;
  const bool only_even_words = Math::taps_per_word > 1 && simd::has_shuffle && channels <= 4;
  const horizontal_scratch layout(channels, table.max_taps());
  std::byte* const panel = block.scratch + horizontal_scratch::padding_bytes;
  std::byte* const sums = block.scratch + layout.get_sums_offset();
  const auto sum_outputs = channels % 3 == 0 ? sum_units<Math, Out, 3> : sum_units<Math, Out, 2>;
  for (index_t x = block.outputs.begin; x < block.outputs.end;) {
    const index_t first_pixel = table[x].window_begin & (only_even_words ? ~1 : ~0);
    const interval outputs{
        x, table.get_output_end({x, std::min(x + layout.output_pixels, block.outputs.end)},
                                first_pixel + layout.source_words * (only_even_words ? 2 : 1))};
    fill_word_panel<word_math, In>(block, {first_pixel, table[outputs.end - 1].window_end},
                                   only_even_words, panel);
    sum_outputs(table, block, outputs, {panel, first_pixel, only_even_words}, sums);
    transpose_to_rows<Out>(sums, outputs.size() * channels, get_units_per_element(channels),
                           block.out + (x - block.outputs.begin) * channels * size_of<Out>,
                           block.out_stride);
    x = outputs.end;
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
