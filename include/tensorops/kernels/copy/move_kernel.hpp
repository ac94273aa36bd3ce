// Builds rows in output order, with moves of one fixed size. A move that is longer than its segment
// overruns into bytes that later moves overwrite.
#pragma once

#include <tensorops/kernels/copy/row_layout.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

class move_kernel {
 public:
  static constexpr std::size_t max_unrolled_moves = 8;

  /// Returns the estimated cycles per row, or `baseline_cycles` if no move size takes fewer.
  double plan(const row_layout& layout, double baseline_cycles) {
    move_size_ = 0;
    return try_move_size(layout, long_move, try_move_size(layout, short_move, baseline_cycles));
  }

  /// The rows below `rows` that moves can write without an out-of-bounds access, if `spare_rows`
  /// more exist.
  [[nodiscard]] row_range get_writable_rows(index_t rows, index_t spare_rows) const {
    const index_t end = rows - std::max<index_t>(margin_.after - spare_rows, 0);
    return move_size_ == 0 || end <= margin_.before ? row_range{0, 0}
                                                    : row_range{margin_.before, end};
  }

  /// Writes `rows` at each position on `outer`. The following rows must be written afterwards.
  TENSOROPS_NOINLINE void run(const row_layout& layout, const std::byte* const* sources,
                              std::byte* out, row_range rows,
                              std::span<const copy_axis> outer) const {
    std::array<move, max_moves> moves;
    std::size_t count = 0;
    TENSOROPS_UNROLL_BY(1)
    for (index_t plane = 0; plane < layout.planes.count; ++plane) {
      index_t column = plane * layout.planes.out_stride;
      for (const row_segment& segment : layout.segments) {
        const std::byte* const in =
            sources[segment.source] +
            (segment.offset + plane * layout.planes.in_stride + rows.begin * segment.stride);
        const index_t last = std::max<index_t>(segment.size - move_size_, 0);
        TENSOROPS_UNROLL_BY(1)
        for (index_t next = 0; next < segment.size; next += move_size_) {
          const index_t offset = std::min(next, last);
          moves[count++] = {in + offset, segment.stride, column + offset};
        }
        column += segment.size;
      }
    }
    constexpr std::make_index_sequence<max_unrolled_moves + 1> counts;
    const loop write = move_size_ == short_move ? select_loop<short_move>(count, counts)
                                                : select_loop<long_move>(count, counts);
    for_each_offset(outer, [&](index_t in_offset, index_t out_offset) {
      write({moves.data(), count}, in_offset, out + (out_offset + rows.begin * layout.out_stride),
            {rows.end - rows.begin, layout.out_stride});
    });
  }

 private:
  // An unaligned move of 64 bytes would always cross a cache line.
  static constexpr index_t short_move = 16;
  static constexpr index_t long_move = std::min<index_t>(simd::width, 32);
  static constexpr std::size_t max_moves = 32;

  struct move {
    const std::byte* in;
    index_t in_stride;
    index_t out_offset;
  };

  using loop = void (*)(std::span<const move>, index_t, std::byte*, strided_axis);

  TENSOROPS_NOINLINE double try_move_size(const row_layout& layout, index_t size,
                                          double min_cycles) {
    row_margin margin;
    index_t count = 0;
    index_t row_size = 0;
    index_t size_bits = 0;
    for (const row_segment& segment : layout.segments) {
      count += layout.planes.count * detail::ceil_div(segment.size, size);
      row_size += segment.size;
      size_bits |= segment.size;
      if (segment.size < size &&
          !(layout.gaps_readable && margin.try_reserve(size - segment.size, segment.stride))) {
        return min_cycles;
      }
    }
    if (row_size < 4) return min_cycles;  // exact copies of so few bytes rarely cross a boundary
    const index_t overrun = size - layout.segments.back().size;
    if (overrun > 0 && !(row_size == layout.out_stride && margin.try_reserve(overrun, row_size))) {
      return min_cycles;
    }
    // Measured on Zen 2 and 3. A store that crosses a 32-byte boundary takes longer, the more so if
    // it is not aligned to 4 bytes. The addresses of only 4 moves stay in registers.
    const double crossing_cycles = (size_bits % 4 == 0 ? 0.75 : 2) * static_cast<double>(size) / 32;
    const double cycles = (1 + crossing_cycles) * static_cast<double>(count) +
                          0.25 * static_cast<double>(std::max<index_t>(count - 4, 0)) + 0.5;
    if (std::cmp_greater(count, max_moves) || cycles >= min_cycles) return min_cycles;
    move_size_ = size;
    margin_ = margin;
    return cycles;
  }

  template <index_t Size, std::size_t... Count>
  static loop select_loop(std::size_t count, std::index_sequence<Count...> /*counts*/) {
    static constexpr std::array<loop, sizeof...(Count)> loops{&write_rows<Size, Count>...};
    return loops[count < loops.size() ? count : 0];
  }

  // `Count` is 0 for a run-time number of moves.
  template <index_t Size, std::size_t Count>
  static void write_rows(std::span<const move> moves, index_t in_offset, std::byte* out,
                         strided_axis rows) {
    std::array<move, Count> local;
    simd::unrolled<Count>([&](std::size_t k) TENSOROPS_INLINE {
      local[k] = {moves[k].in + in_offset, moves[k].in_stride, moves[k].out_offset};
    });
    // clang would unroll this loop, and spill its addresses.
    TENSOROPS_UNROLL_BY(1)
    for (index_t row = 0; row < rows.count; ++row) {
      std::byte* const to = out + row * rows.stride;
      simd::unrolled<Count>([&](std::size_t k) TENSOROPS_INLINE {
        move_bytes<Size>(local[k].in + row * local[k].in_stride, to + local[k].out_offset);
      });
      if constexpr (Count == 0) {
        for (const move& m : moves) {
          move_bytes<Size>(m.in + (in_offset + row * m.in_stride), to + m.out_offset);
        }
      }
    }
  }

  index_t move_size_ = 0;  // 0 if the kernel is not used
  row_margin margin_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
