// The vertical pass of the separable resampler: each output row is a weighted sum of input rows.
#pragma once

#include <tensorops/kernels/resample/filter_words.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The size of the panel of words that each pass keeps in L1.
inline constexpr index_t word_panel_bytes = 20 * index_t{1024};

/// The most elements that are filtered together. Rows must have at least as many.
inline constexpr index_t vertical_group_elements = 8 * simd::lanes<float>;

struct vertical_block {
  interval outputs;
  const std::byte* in;  // the first row of the source range of `outputs`
  index_t in_stride;
  std::byte* out;
  index_t out_stride;
  index_t length;    // in elements
  std::byte* panel;  // `word_panel_bytes` of scratch
};

template <class Math, class In, class Out>
class vertical_pass {
 public:
  static void run(const coefficient_table& table, const vertical_block& block) {
    if constexpr (may_use_panel) {
      const index_t origin = table[block.outputs.begin].window_begin;
      for (index_t y = block.outputs.begin; y < block.outputs.end;) {
        const index_t first_row = table[y].window_begin;
        vertical_block rows = block;
        rows.outputs = {y,
                        table.get_output_end({y, block.outputs.end}, first_row + max_panel_rows)};
        rows.in += (first_row - origin) * block.in_stride;
        rows.out += (y - block.outputs.begin) * block.out_stride;
        reuses_words(table, rows.outputs) ? filter_panels(table, rows) : filter_rows(table, rows);
        y = rows.outputs.end;
      }
    } else {
      filter_rows(table, block);
    }
  }

 private:
  static constexpr std::size_t word_vectors = Math::max_sums;
  static constexpr index_t group_elements = word_vectors * simd::floats::size;
  static constexpr index_t group_bytes = word_vectors * simd::width;
  static constexpr index_t max_panel_rows = word_panel_bytes / group_bytes;
  static constexpr std::size_t narrowest = std::min(sizeof(In), sizeof(Out));
  // A pass that widens comes first, and so downscales.
  static constexpr bool may_use_panel = sizeof(In) < 4 && sizeof(Out) <= sizeof(In);

  using words = byte_vectors<word_vectors>;

  static word_weights get_weights(const coefficient_table& table, index_t output) {
    const filter_taps& taps = table[output];
    return {table.get_weights(output), Math::taps_per_word > 1 ? (taps.count + 1) >> 1 : taps.count,
            table.stride() / 2, taps.bias, taps.shift};
  }

  // Expanding each row once pays if its words are read at least twice.
  static bool reuses_words(const coefficient_table& table, interval outputs) {
    const index_t rows = table.get_source_range(outputs).size();
    const index_t word_count = get_weights(table, outputs.begin + outputs.size() / 2).count;
    return rows <= max_panel_rows && outputs.size() * word_count >= 2 * rows;
  }

  // The offset of a block of a vector of T. Blocks of the wider type are interleaved, so that
  // expanding and narrowing within blocks keeps the order of the elements.
  template <class T>
  static constexpr std::size_t get_block_offset(std::size_t vector, std::size_t block) {
    constexpr std::size_t ratio = sizeof(T) / narrowest;
    return vector / ratio * ratio * simd::bytes::size + (block * ratio + vector % ratio) * 16;
  }

  // Returns a function that gives vector i of a group's words. The compiler merges the loads and
  // shuffles that vectors share; an array of them would be spilled.
  TENSOROPS_INLINE static auto get_word_loader(const std::byte* row, const std::byte* next_row) {
    return [=](std::size_t i) TENSOROPS_INLINE {
      constexpr std::size_t expansion = 4 / sizeof(In);
      const auto load = [i](const std::byte* from) TENSOROPS_INLINE {
        constexpr index_t block_bytes = sizeof(In) == narrowest ? simd::width : 16;
        return simd::load_blocks<block_bytes>(
            [&](std::size_t block) { return from + get_block_offset<In>(i / expansion, block); });
      };
      return Math::template expand<In>(load(row), load(next_row))[i % expansion];
    };
  }

  TENSOROPS_INLINE static void store_sums(std::byte* out, const words& sums) {
    simd::unrolled<word_vectors * sizeof(Out) / 4>([&](std::size_t v) TENSOROPS_INLINE {
      const auto get_shorts = [&](std::size_t i) TENSOROPS_INLINE {
        return Math::template narrow<Out>(sums[2 * i], sums[2 * i + 1]);
      };
      simd::bytes values = sums[v];
      if constexpr (sizeof(Out) == 2) {
        values = simd::as<std::uint8_t>(get_shorts(v));
      } else if constexpr (sizeof(Out) == 1) {
        values = simd::as<std::uint8_t>(
            simd::narrow_blocks<Out>(get_shorts(2 * v), get_shorts(2 * v + 1)));
      }
      if constexpr (sizeof(Out) == narrowest) {
        simd::store(out + v * simd::bytes::size, values);
      } else {
        simd::store_blocks([&](std::size_t block) { return out + get_block_offset<Out>(v, block); },
                           values);
      }
    });
  }

  // Calls `visit(offset)` for groups that cover `length` elements. The last one overlaps.
  TENSOROPS_INLINE static void for_each_group(index_t length, auto visit) {
    const index_t last = length - group_elements;
    for (index_t offset = 0; offset < length; offset += group_elements) {
      visit(std::min(offset, last));
    }
  }

  TENSOROPS_NOINLINE TENSOROPS_FLATTEN static void filter_rows(const coefficient_table& table,
                                                               const vertical_block block) {
    const interval rows = table.get_source_range(block.outputs);
    std::byte* out = block.out;
    for (index_t y = block.outputs.begin; y < block.outputs.end; ++y, out += block.out_stride) {
      const word_weights weights = get_weights(table, y);
      const std::byte* const first = block.in + (table[y].first - rows.begin) * block.in_stride;
      const index_t stride = block.in_stride;
      // With an odd tap count, the last word's second tap has weight 0, and its row may not exist.
      const index_t full_words = (rows.end - table[y].first) / Math::taps_per_word;
      for_each_group(block.length, [&](index_t offset) TENSOROPS_INLINE {
        const auto load = [=, in = first + offset * size_of<In>](index_t k) TENSOROPS_INLINE {
          const std::byte* const row = in + k * Math::taps_per_word * stride;
          return get_word_loader(row,
                                 Math::taps_per_word > 1 && k < full_words ? row + stride : row);
        };
        store_sums(out + offset * size_of<Out>, Math::template sum<word_vectors>(weights, load));
      });
    }
  }

  // The panel holds one vertical strip, group by group.
  TENSOROPS_NOINLINE TENSOROPS_FLATTEN static void filter_panels(const coefficient_table& table,
                                                                 const vertical_block block) {
    const interval rows = table.get_source_range(block.outputs);
    const index_t group_stride = rows.size() * group_bytes;
    const index_t strip = word_panel_bytes / group_stride * group_elements;
    for (index_t next = 0; next < block.length; next += strip) {
      const index_t begin = std::min(next, block.length - group_elements);
      const index_t length = std::min(strip, block.length - begin);
      for (index_t y = 0; y < rows.size(); ++y) {
        const std::byte* const row = block.in + y * block.in_stride + begin * size_of<In>;
        const std::byte* const next_row = y + 1 < rows.size() ? row + block.in_stride : row;
        std::byte* panel = block.panel + y * group_bytes;
        for_each_group(length, [&](index_t offset) TENSOROPS_INLINE {
          const auto get_vector =
              get_word_loader(row + offset * size_of<In>, next_row + offset * size_of<In>);
          // All loads precede the stores, which could otherwise alias them.
          words expanded;
          simd::unrolled<word_vectors>([&](std::size_t i)
                                           TENSOROPS_INLINE { expanded[i] = get_vector(i); });
          simd::unrolled<word_vectors>([&](std::size_t i) TENSOROPS_INLINE {
            simd::store(panel + i * simd::bytes::size, expanded[i]);
          });
          panel += group_stride;
        });
      }
      std::byte* out = block.out + begin * size_of<Out>;
      for (index_t y = block.outputs.begin; y < block.outputs.end; ++y, out += block.out_stride) {
        const word_weights weights = get_weights(table, y);
        const std::byte* panel = block.panel + (table[y].first - rows.begin) * group_bytes;
        for_each_group(length, [&](index_t offset) TENSOROPS_INLINE {
          const auto load = [panel](index_t k) TENSOROPS_INLINE {
            return get_vector_loader(panel + k * Math::taps_per_word * group_bytes);
          };
          // Hardware prefetchers do not follow this many rows.
          simd::prefetch(out + (offset + strip) * size_of<Out>);
          store_sums(out + offset * size_of<Out>, Math::template sum<word_vectors>(weights, load));
          panel += group_stride;
        });
      }
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
