// The transpositions of the horizontal pass: from a block of rows to words, and from sums to rows.
//
// A unit is two vectors of words: one element of `unit_rows` rows. Lane i of block j of vector g
// belongs to row 8j + 4g + i.
#pragma once

#include <tensorops/kernels/resample/filter_words.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

inline constexpr index_t unit_rows = 2 * simd::lanes<float>;
inline constexpr index_t unit_bytes = 2 * simd::width;

/// Two or three units are summed together. They are channels if possible, and otherwise rows.
constexpr index_t get_units_per_element(index_t channels) {
  return channels % 2 == 0 || channels % 3 == 0 ? 1 : 2;
}

struct horizontal_block {
  interval outputs;
  const std::byte* in;  // column 0 of the first row
  index_t in_stride;
  index_t row_count;     // at most `get_row_count(channels)`
  index_t row_elements;  // that are readable; at least `channels` and 16 bytes more
  index_t channels;
  bool reverses_channels;
  std::byte* out;  // of the first output; all rows are written, and up to 16 bytes after each
  index_t out_stride;
  std::byte* scratch;

  static constexpr index_t get_row_count(index_t channel_count) {
    return unit_rows * get_units_per_element(channel_count);
  }
};

/// `Rounds` perfect shuffles of the `Size`-byte lanes of `v`, within blocks. Each rotates the bits
/// of a lane's index (vector, position) left by one.
template <index_t Size, std::size_t Rounds, std::size_t N>
TENSOROPS_INLINE inline void zip_rounds(byte_vectors<N>& v) {
  simd::unrolled<Rounds>([&](std::size_t /*round*/) TENSOROPS_INLINE {
    const byte_vectors<N> before = v;
    simd::unrolled<N / 2>([&](std::size_t i) TENSOROPS_INLINE {
      const auto zipped = simd::zip_blocks<Size>(before[i], before[i + N / 2]);
      v[2 * i] = zipped[0];
      v[2 * i + 1] = zipped[1];
    });
  });
}

/// The source rows of one vector of words.
class lane_rows {
 public:
  TENSOROPS_INLINE lane_rows(const horizontal_block& block, index_t vector) {
    simd::unrolled<row_count>([&](std::size_t i) TENSOROPS_INLINE {
      const index_t row =
          vector / 2 * unit_rows + vector % 2 * 4 + static_cast<index_t>(i / 4 * 8 + i % 4);
      rows_[i] = block.in + std::min(row, block.row_count - 1) * block.in_stride;
      detail::prevent_vectorization();
    });
  }

  /// Vector i has 16 bytes of the rows of lane i.
  [[nodiscard]] TENSOROPS_INLINE byte_vectors<4> load(index_t offset) const {
    byte_vectors<4> v;
    simd::unrolled<4>([&](std::size_t i) TENSOROPS_INLINE {
      v[i] = simd::load_blocks<16>([&](std::size_t j) { return rows_[4 * j + i] + offset; });
    });
    return v;
  }

  /// Hardware prefetchers do not follow this many rows. Call it for every fourth `load`.
  TENSOROPS_INLINE void prefetch(index_t offset) const {
    constexpr index_t distance = 256;
    simd::unrolled<row_count>(
        [&](std::size_t i) TENSOROPS_INLINE { simd::prefetch(rows_[i] + offset + distance); });
  }

 private:
  static constexpr std::size_t row_count = simd::floats::size;

  std::array<const std::byte*, row_count> rows_;
};

/// Transposes `elements` of the block into one word each. `panel` is the address of the first. The
/// second tap of a word is `next_tap` elements further. Up to 16 bytes of elements on either side
/// are written too.
template <class Math, class In>
TENSOROPS_NOINLINE TENSOROPS_FLATTEN void transpose_to_words(const horizontal_block& block,
                                                             interval elements, index_t next_tap,
                                                             std::byte* panel) {
  constexpr index_t chunk = 16 / size_of<In>;
  const index_t vectors = 2 * get_units_per_element(block.channels);
  const index_t element_stride = vectors * simd::width;
  const index_t last_chunk = block.row_elements - next_tap - chunk;
  for (index_t vector = 0; vector < vectors; ++vector) {
    const lane_rows rows(block, vector);
    const auto load_transposed = [&](index_t element) TENSOROPS_INLINE {
      byte_vectors<4> v = rows.load(element * size_of<In>);
      zip_rounds<size_of<In>, 2>(v);
      return v;
    };
    for (index_t next = elements.begin, step = 0; next < elements.end; next += chunk, ++step) {
      const index_t element = std::min(next, last_chunk);
      if (step % 4 == 0) rows.prefetch(element * size_of<In>);
      const byte_vectors<4> first = load_transposed(element);
      const byte_vectors<4> second =
          Math::taps_per_word > 1 ? load_transposed(element + next_tap) : first;
      std::byte* to = panel + (element - elements.begin) * element_stride + vector * simd::width;
      simd::unrolled<4>([&](std::size_t i) TENSOROPS_INLINE {
        const auto words = Math::template expand<In>(first[i], second[i]);
        simd::unrolled<4 / sizeof(In)>([&](std::size_t k) TENSOROPS_INLINE {
          simd::store(to, words[k]);
          to += element_stride;
        });
      });
    }
  }
}

/// For up to four channels: the shuffle that brings the taps of each word into one 32-bit lane. A
/// lane of bytes holds two words, in its even and in its odd bytes.
template <class In>
inline constexpr auto pair_shuffles = [] {
  std::array<std::array<std::uint8_t, 16>, 4> shuffles{};
  for (std::size_t channels = 1; channels <= 4; ++channels) {
    for (std::size_t byte = 0; byte < 16; ++byte) {
      const std::size_t word = sizeof(In) == 1 ? byte / 4 * 2 + byte % 2 : byte / 4;
      const std::size_t element = (word / channels * 2 + byte / 2 % 2) * channels + word % channels;
      shuffles[channels - 1][byte] =
          static_cast<std::uint8_t>(element * sizeof(In) + byte % sizeof(In));
    }
  }
  return shuffles;
}();

/// As `transpose_to_words`, but only for the words that start at even pixels, which is less than
/// half the work. `elements` start at an even pixel. Each step uses `Lanes` lanes of a block.
template <class In, std::size_t Lanes>
TENSOROPS_NOINLINE TENSOROPS_FLATTEN void transpose_to_even_words(const horizontal_block& block,
                                                                  interval elements,
                                                                  std::byte* panel) {
  const index_t vectors = 2 * get_units_per_element(block.channels);
  const index_t word_stride = vectors * simd::width;
  const index_t last_offset = block.row_elements * size_of<In> - 16;
  const simd::bytes shuffle =
      simd::load_repeated(pair_shuffles<In>[detail::to_size(block.channels - 1)].data());
  for (index_t vector = 0; vector < vectors; ++vector) {
    const lane_rows rows(block, vector);
    std::byte* to = panel + vector * simd::width;
    const auto store = [&](auto words) TENSOROPS_INLINE {
      simd::store(to, words);
      to += word_stride;
    };
    simd::bytes indices = shuffle;
    for (index_t offset = elements.begin * size_of<In>, step = 0;
         offset < elements.end * size_of<In>; offset += 4 * index_t{Lanes}, ++step) {
      if (step % 4 == 0) rows.prefetch(offset);
      // A load that would cross the end of the row moves back, and its indices increase to match.
      if (offset > last_offset) [[unlikely]] {
        indices = shuffle + static_cast<std::uint8_t>(offset - last_offset);
      }
      byte_vectors<4> v = rows.load(std::min(offset, last_offset));
      simd::unrolled<4>([&](std::size_t i) TENSOROPS_INLINE {
        v[i] = simd::shuffle_within_blocks(v[i], indices);
      });
      zip_rounds<4, 2>(v);
      simd::unrolled<Lanes>([&](std::size_t i) TENSOROPS_INLINE {
        if constexpr (sizeof(In) == 1) {
          const auto words = simd::as<std::uint16_t>(flip_int8_sign<In>(v[i]));
          store(words & 0xff);
          store(words >> 8);
        } else {
          store(v[i]);
        }
      });
    }
  }
}

/// Fills `panel` with the words of `pixels`.
template <class Math, class In>
void fill_word_panel(const horizontal_block& block, interval pixels, bool only_even_words,
                     std::byte* panel) {
  const index_t channels = block.channels;
  interval elements{pixels.begin * channels, pixels.end * channels};
  if constexpr (Math::taps_per_word > 1 && simd::has_shuffle) {
    if (only_even_words && channels == 3) {
      return transpose_to_even_words<In, 3>(block, elements, panel);
    }
    if (only_even_words) return transpose_to_even_words<In, 4>(block, elements, panel);
  }
  // The last pixel of a row has no successor. Its words repeat it, with weight 0.
  const index_t next_tap = (Math::taps_per_word - 1) * channels;
  if (const index_t last_pixel = block.row_elements - next_tap; elements.end > last_pixel) {
    const index_t first = std::max(last_pixel, elements.begin);
    const index_t offset = (first - elements.begin) * get_units_per_element(channels) * unit_bytes;
    transpose_to_words<Math, In>(block, {first, elements.end}, 0, panel + offset);
    elements.end = first;
  }
  transpose_to_words<Math, In>(block, elements, next_tap, panel);
}

/// The size of a unit of sums: floats, or 16-bit lanes for any integer type.
template <class Out>
inline constexpr index_t sum_unit_bytes = sizeof(Out) == 4 ? unit_bytes : simd::width;

/// Transposes the sums of `element_count` elements into the rows at `out`.
template <class Out>
TENSOROPS_NOINLINE TENSOROPS_FLATTEN void transpose_to_rows(const std::byte* sums,
                                                            index_t element_count,
                                                            index_t element_units, std::byte* out,
                                                            index_t out_stride) {
  constexpr index_t chunk = 16 / size_of<Out>;
  constexpr std::size_t block_rows = sizeof(Out) == 4 ? 4 : 8;
  const index_t element_stride = element_units * sum_unit_bytes<Out>;
  for (index_t vector = 0; vector * simd::width < element_stride; ++vector) {
    const index_t first_row =
        sizeof(Out) == 4 ? vector / 2 * unit_rows + vector % 2 * 4 : vector * unit_rows;
    const std::byte* from = sums + vector * simd::width;
    const auto load_next = [&]() TENSOROPS_INLINE {
      return simd::load<std::int16_t>(std::exchange(from, from + element_stride));
    };
    for (index_t element = 0; element < element_count; element += chunk) {
      byte_vectors<block_rows> v;
      simd::unrolled<block_rows>([&](std::size_t i) TENSOROPS_INLINE {
        const simd::shorts values = load_next();
        if constexpr (sizeof(Out) == 1) {
          v[i] = simd::as<std::uint8_t>(simd::narrow_blocks<Out>(values, load_next()));
        } else {
          v[i] = simd::as<std::uint8_t>(values);
        }
      });
      zip_rounds<size_of<Out>, std::countr_zero(detail::to_size(chunk))>(v);
      std::byte* row = out + first_row * out_stride + element * size_of<Out>;
      simd::unrolled<block_rows>([&](std::size_t i) TENSOROPS_INLINE {
        simd::store_blocks(
            [&](std::size_t j) { return row + 8 * static_cast<index_t>(j) * out_stride; }, v[i]);
        row += out_stride;
      });
    }
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
