// Resizes wide pixels in one pass for each pair of source rows. It resizes the lower row
// horizontally, blends it with the cached upper row, and caches it in that row's place. The
// arithmetic thus overlaps the stores to the output. A downscale of floats takes two pairs in a
// pass.
#pragma once

#include <tensorops/kernels/resample/chunk_table.hpp>
#include <tensorops/kernels/resample/row_blender.hpp>
#include <tensorops/simd/word_pairs.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstring>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// A pair of source rows, and the output rows between them.
template <class Filter>
struct sweep_step {
  const std::byte* upper;  // null if it is the previous lower row
  const std::byte* lower;  // null if it is the upper row
  output_rows<Filter> out;
};

/// `Blend` turns taps into a vector of lanes.
template <class Filter, class Blend>
class row_sweep {
  static constexpr std::size_t widening = Filter::widening;
  using lanes = std::array<simd::bytes, widening>;
  using step = sweep_step<Filter>;

 public:
  /// If there are two `steps`, each has a lower row and one output row. `cache` holds the previous
  /// lower row, in `widening * chunk_table::get_max_row_bytes(...)` bytes.
  static void write(const chunk_table& table, interval columns, std::span<step> steps,
                    std::byte* cache) {
    const index_t first = columns.begin * table.chunks_per_pixel;
    const index_t end = columns.end * table.chunks_per_pixel;
    if (simd::width > 16 && table.pitch == simd::width) {
      for (const step& s : steps) write_step<simd::width, false>(table, {first, end}, s, cache);
      return;
    }
    // A chunk that exceeds its pixel needs the next one, in the source and in the output.
    const index_t limit = table.pitch < 16 ? std::min(end - 1, table.readable_end) : end;
    const index_t count = std::max<index_t>(limit - first, 0) & -index_t{simd::blocks_per_vector};
    if (steps.size() == 1) {
      write_step<16, false>(table, {first, first + count}, steps[0], cache);
    } else if constexpr (widening == 1) {
      write_two_steps(table, {first, first + count}, steps[0], steps[1], cache);
    }
    if (first + count == end) return;
    for (step& s : steps) {
      s.out.data += count * table.pitch;
      write_step<16, true>(table, {first + count, end}, s, cache + count * 16 * Filter::widening);
    }
  }

 private:
  // With `Exact`, a chunk is accessed as its first 8 bytes and its last 8.
  template <index_t ChunkBytes, bool Exact>
  static simd::bytes load(auto get_address, index_t pitch) {
    if constexpr (Exact) {
      return simd::as<std::uint8_t>(simd::gather<std::uint64_t>(
          [&](std::size_t k) { return get_address(k / 2) + (k % 2 == 0 ? 0 : pitch - 8); }));
    } else {
      return simd::load_blocks<ChunkBytes>(get_address);
    }
  }

  template <index_t ChunkBytes, bool Exact>
  static void store(std::byte* out, simd::bytes values, index_t pitch, index_t chunk_count) {
    if constexpr (Exact) {
      simd::for_each_block(values, [&](index_t k, simd::block chunk) TENSOROPS_INLINE {
        if (k >= chunk_count) return;
        std::array<std::byte, 16> halves;
        simd::store(halves.data(), chunk);
        std::memcpy(out + k * pitch, halves.data(), 8);
        std::memcpy(out + k * pitch + pitch - 8, &halves[8], 8);
      });
    } else if constexpr (ChunkBytes == simd::width || widening > 1) {
      simd::store(out, values);
    } else {
      simd::store_blocks([&](std::size_t k) { return out + static_cast<index_t>(k) * pitch; },
                         values);
    }
  }

  static lanes blend_taps(simd::bytes first, simd::bytes second, simd::bytes weights) {
    if constexpr (widening == 1) {
      return {Blend{}(simd::opaque(first), second, weights)};
    } else {
      const auto pairs = simd::zip_blocks<size_of<typename Filter::lane> / 2>(first, second);
      return {Blend{}(pairs[0], weights), Blend{}(pairs[1], weights)};
    }
  }

  // The loop is much faster without branches, so the commonest cases are passed as constants.
  struct known_step {
    bool reads_upper;
    bool reads_lower;
    step rows;
  };

  // `weights` is a local copy: stores cannot alias it, so its elements stay in registers.
  static known_step fix_counts(const step& s, bool reads_upper,
                               std::span<const typename Filter::weight> weights,
                               std::size_t blended_count) {
    return {
        reads_upper, true, {s.upper, s.lower, {weights, blended_count, s.out.data, s.out.stride}}};
  }

  template <index_t ChunkBytes, bool Exact>
  TENSOROPS_NOINLINE TENSOROPS_FLATTEN static void write_step(const chunk_table& table,
                                                              interval chunks, const step& s,
                                                              std::byte* cache) {
    const output_rows<Filter>& out = s.out;
    if (!Exact && s.lower != nullptr && out.weights.size() <= (s.upper == nullptr ? 2 : 1)) {
      const std::array weights{out.weights.front(), out.weights.back()};
      const auto run = [&](bool reads_upper, std::size_t count,
                           std::size_t blended_count) TENSOROPS_INLINE {
        run_loop<ChunkBytes, Exact>(
            table, chunks, cache,
            fix_counts(s, reads_upper, {weights.data(), count}, blended_count));
      };
      if (out.weights.size() == 1) return s.upper != nullptr ? run(true, 1, 1) : run(false, 1, 1);
      return Filter::blends_from_upper && out.blended_count == 1 ? run(false, 2, 1)
                                                                 : run(false, 2, 2);
    }
    run_loop<ChunkBytes, Exact>(table, chunks, cache,
                                known_step{s.upper != nullptr, s.lower != nullptr, s});
  }

  // The steps share the loads of the table, and the accesses to the cache.
  TENSOROPS_NOINLINE TENSOROPS_FLATTEN static void write_two_steps(const chunk_table& table,
                                                                   interval chunks, const step& a,
                                                                   const step& b,
                                                                   std::byte* cache) {
    const std::array weights{a.out.weights[0], b.out.weights[0]};
    const auto run = [&](bool a_reads_upper, bool b_reads_upper) TENSOROPS_INLINE {
      run_loop<16, false>(table, chunks, cache,
                          fix_counts(a, a_reads_upper, {weights.data(), 1}, 1),
                          fix_counts(b, b_reads_upper, {&weights[1], 1}, 1));
    };
    if (a.upper == nullptr) return b.upper == nullptr ? run(false, false) : run(false, true);
    b.upper == nullptr ? run(true, false) : run(true, true);
  }

  template <index_t ChunkBytes, bool Exact>
  TENSOROPS_INLINE static void run_loop(const chunk_table& table, interval chunks, std::byte* cache,
                                        std::same_as<known_step> auto... steps) {
    constexpr index_t vector_chunks = simd::width / ChunkBytes;
    const index_t pitch = ChunkBytes > 16 || widening > 1 ? ChunkBytes : table.pitch;
    const chunk_table::tap_offsets* const offsets = table.get_offsets();
    const simd::block_indices* const weight_table = table.get_weights();
    for (index_t i = chunks.begin; i < chunks.end; i += vector_chunks, cache += sizeof(lanes)) {
      const simd::bytes weights = vector_chunks == 1 ? simd::load_repeated(weight_table + i)
                                                     : simd::load<std::uint8_t>(weight_table + i);
      // A copy, which the stores of one step cannot change for the next.
      std::array<chunk_table::tap_offsets, vector_chunks> taps;
      simd::unrolled<vector_chunks>([&](std::size_t k) TENSOROPS_INLINE {
        taps[k].first = (offsets + i)[k].first;
        taps[k].second = (offsets + i)[k].second;
      });
      const auto resize = [&](const std::byte* row) {
        return blend_taps(
            load<ChunkBytes, Exact>([&](std::size_t k) { return row + taps[k].first; }, pitch),
            load<ChunkBytes, Exact>([&](std::size_t k) { return row + taps[k].second; }, pitch),
            weights);
      };
      lanes lower = load_vectors<widening>(cache);
      const auto run_step = [&](known_step& s) TENSOROPS_INLINE {
        const lanes upper = s.reads_upper ? resize(s.rows.upper) : lower;
        lower = s.reads_lower ? resize(s.rows.lower) : upper;
        s.rows.out.blend(upper, lower, [&](std::byte* row, index_t /*vector*/, simd::bytes values) {
          store<ChunkBytes, Exact>(row, widening > 1 ? simd::split_windows(values) : values, pitch,
                                   chunks.end - i);
        });
        s.rows.out.data += vector_chunks * pitch;
      };
      (run_step(steps), ...);
      simd::unrolled<widening>([&](std::size_t half) TENSOROPS_INLINE {
        simd::store(cache + half * simd::bytes::size, lower[half]);
      });
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
