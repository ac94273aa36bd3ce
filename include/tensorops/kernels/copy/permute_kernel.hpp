// Builds several narrow rows at a time. A step loads a few windows of the sources, and permutes
// them into consecutive output vectors. Every step uses the same permutations.
#pragma once

#include <tensorops/kernels/copy/row_layout.hpp>
#include <tensorops/simd/shuffle.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Runs the steps that `permute_planner` plans.
class permute_kernel {
 public:
  /// The rows below `rows` that whole steps can write without an out-of-bounds access, if
  /// `spare_rows` more exist.
  [[nodiscard]] row_range get_writable_rows(index_t rows, index_t spare_rows) const {
    const index_t last_start = std::min(rows + spare_rows - 1 - margin_.after, rows - step_rows_);
    return last_start < margin_.before ? row_range{0, 0}
                                       : row_range{margin_.before, last_start + step_rows_};
  }

  /// Writes a range that `get_writable_rows` returned, at each position on `outer`.
  void run(const std::byte* const* sources, std::byte* out, row_range rows,
           std::span<const copy_axis> outer) const {
    const loop write =
        select_loop(std::make_index_sequence<max_register_count * max_register_count>{});
    const copy_axis inner = outer.empty() ? copy_axis{1, 0, 0} : outer[0];
    for_each_offset(outer.subspan(outer.empty() ? 0 : 1),
                    [&](index_t in_offset, index_t out_offset) {
                      (this->*write)(sources, in_offset, out + out_offset, rows, inner);
                    });
  }

 protected:
  static constexpr index_t width = simd::window_width;
  static constexpr std::size_t max_windows = 16;
  static constexpr index_t max_outputs = 16;
  static constexpr std::size_t max_permutes = 4096 / simd::width;
  // Up to this many windows and outputs, all state stays in registers.
  static constexpr std::size_t max_register_count = 4;

  struct window_source {
    std::size_t source;
    index_t offset;
    index_t stride;
    std::uint64_t mask;
  };

  struct output_target {
    index_t offset;
    std::uint64_t mask;
  };

  // The first permutation of an output takes two windows, and each further one adds another.
  static constexpr std::size_t count_permutes(std::size_t windows) {
    return std::max<std::size_t>(windows - 1, 1);
  }

  static bool has_loop(std::size_t windows, std::size_t outputs) {
    return windows == 2 || windows == max_register_count || windows == 6 || windows == 8 ||
           windows == max_windows ||
           (windows < max_register_count && outputs <= max_register_count);
  }

  alignas(simd::width) std::array<std::array<std::uint8_t, simd::width>, max_permutes> indices_;
  std::array<window_source, max_windows> windows_;
  std::array<output_target, max_outputs> outputs_;
  std::size_t window_count_;
  std::size_t output_count_;
  index_t out_stride_;
  index_t step_rows_;
  index_t rows_overwritten_;  // rows that a step's unmasked stores cover
  row_margin margin_;         // around a step's first row

 private:
  using loop = void (permute_kernel::*)(const std::byte* const*, index_t, std::byte*, row_range,
                                        copy_axis) const;

  template <std::size_t... I>
  [[nodiscard]] loop select_loop(std::index_sequence<I...> /*pairs*/) const {
    static constexpr std::array<loop, sizeof...(I)> register_loops{
        &permute_kernel::write_steps<I / max_register_count + 1, I % max_register_count + 1>...};
    if (window_count_ <= max_register_count && output_count_ <= max_register_count) {
      return register_loops[(window_count_ - 1) * max_register_count + output_count_ - 1];
    }
    switch (window_count_) {
      case 2: return &permute_kernel::write_steps<2, 0>;
      case max_register_count: return &permute_kernel::write_steps<max_register_count, 0>;
      case 6: return &permute_kernel::write_steps<6, 0>;
      case 8: return &permute_kernel::write_steps<8, 0>;
      default: return &permute_kernel::write_steps<max_windows, 0>;
    }
  }

  template <std::size_t Windows>
  static simd::bytes permute(const std::array<simd::bytes, Windows>& in, auto indices) {
    if constexpr (Windows == 1) {
      return simd::shuffle(in[0], indices(0));
    } else {
      simd::bytes result = simd::shuffle(in[0], in[1], indices(0));
      TENSOROPS_UNROLL
      for (std::size_t k = 2; k < Windows; ++k) {
        result = simd::merge_shuffle(result, in[k], indices(k - 1));
      }
      return result;
    }
  }

  // If consecutive steps are contiguous in each output, as in planar data, one vector holds
  // several. Returns the first row that it has not written.
  template <std::size_t Count>
  index_t write_planar_steps(const std::array<const std::byte*, Count>& data, std::byte* out,
                             index_t row, index_t last_unmasked) const {
    constexpr std::size_t permutes = count_permutes(Count);
    constexpr index_t steps = simd::windows_per_vector;
    std::array<simd::bytes, Count * permutes> indices;
    simd::unrolled<Count * permutes>(
        [&](std::size_t i) TENSOROPS_INLINE { indices[i] = simd::load_repeated(&indices_[i]); });
    std::array<index_t, Count> strides;
    std::array<std::byte*, Count> planes;
    simd::unrolled<Count>([&](std::size_t k) TENSOROPS_INLINE {
      strides[k] = windows_[k].stride;
      planes[k] = out + outputs_[k].offset;
    });
    const index_t step_rows = step_rows_;
    const index_t out_stride = out_stride_;
    for (; row + (steps - 1) * step_rows <= last_unmasked; row += steps * step_rows) {
      std::array<simd::bytes, Count> in;
      simd::unrolled<Count>([&](std::size_t k) TENSOROPS_INLINE {
        in[k] = simd::opaque(simd::load_blocks<width>([&](std::size_t part) {
          return data[k] + (row + static_cast<index_t>(part) * step_rows) * strides[k];
        }));
      });
      simd::unrolled<Count>([&](std::size_t j) TENSOROPS_INLINE {
        simd::store(planes[j] + row * out_stride,
                    permute(in, [&](std::size_t k) { return indices[j * permutes + k]; }));
      });
    }
    return row;
  }

  // `Outputs` is 0 for a run-time output count. The index tables then stay in memory.
  template <std::size_t Windows, std::size_t Outputs>
  TENSOROPS_FLATTEN void write_steps(const std::byte* const* sources, index_t in_offset,
                                     std::byte* out, row_range rows, copy_axis outer) const {
    constexpr std::size_t permutes = count_permutes(Windows);
    std::array<window_source, Windows> windows;
    TENSOROPS_UNROLL
    for (std::size_t k = 0; k < Windows; ++k) windows[k] = windows_[k];
    std::array<output_target, Outputs> outputs;
    std::array<simd::bytes, Outputs * permutes> indices;
    if constexpr (Outputs > 0) {
      TENSOROPS_UNROLL
      for (std::size_t j = 0; j < Outputs; ++j) outputs[j] = outputs_[j];
      TENSOROPS_UNROLL
      for (std::size_t i = 0; i < Outputs * permutes; ++i) {
        indices[i] = simd::load<std::uint8_t>(&indices_[i]);
      }
    }
    const std::size_t output_count = output_count_;
    const index_t step_rows = step_rows_;
    const index_t out_stride = out_stride_;
    const index_t last = rows.end - step_rows;
    const index_t last_unmasked = rows.end - rows_overwritten_;
    for (index_t i = 0; i < outer.count; ++i) {
      std::array<const std::byte*, Windows> data;
      TENSOROPS_UNROLL
      for (std::size_t k = 0; k < Windows; ++k) {
        data[k] =
            sources[windows[k].source] + (windows[k].offset + in_offset + i * outer.in_stride);
      }
      const auto step = [&](index_t row, auto store) {
        std::array<simd::bytes, Windows> in;
        TENSOROPS_UNROLL
        for (std::size_t k = 0; k < Windows; ++k) {
          in[k] = simd::load_masked(data[k] + row * windows[k].stride, windows[k].mask);
        }
        std::byte* const to = out + (i * outer.out_stride + row * out_stride);
        if constexpr (Outputs > 0) {
          TENSOROPS_UNROLL
          for (std::size_t j = 0; j < Outputs; ++j) {
            const auto table = [&](std::size_t k) { return indices[j * permutes + k]; };
            store(to + outputs[j].offset, permute(in, table), outputs[j].mask);
          }
        } else {
          for (std::size_t j = 0; j < output_count; ++j) {
            const auto table = [&](std::size_t k) {
              return simd::load<std::uint8_t>(&indices_[j * permutes + k]);
            };
            store(to + outputs_[j].offset, permute(in, table), outputs_[j].mask);
          }
        }
      };
      index_t row = rows.begin;
      if constexpr (simd::windows_per_vector > 1 && Windows == Outputs) {
        if (step_rows * out_stride == width) {
          row = write_planar_steps(data, out + i * outer.out_stride, row, last_unmasked);
        }
      }
      for (; row <= last_unmasked; row += step_rows) {
        step(row, [](std::byte* to, simd::bytes v, std::uint64_t /*mask*/) { simd::store(to, v); });
      }
      for (; row < rows.end; row += step_rows) {
        step(std::min(row, last), [](std::byte* to, simd::bytes v, std::uint64_t mask) {
          simd::store_masked(to, v, mask);
        });
      }
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
