// Weighted sums of rows, with the weights of a `triangle_filter`.
#pragma once

#include <tensorops/kernels/resample/triangle_filter.hpp>

#include <algorithm>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The elements of each source row that a filter reads, and the columns that they must include.
struct row_span {
  index_t first;
  index_t length;
  interval columns;
};

/// Calls `add<Vectors>(offset, column)` for groups of vectors that cover `length` lanes, which is
/// at least one vector. The last vector overlaps the previous one in the source, so its sums are
/// stored at an `offset` greater than its `column`.
template <class Lane, std::size_t... Vectors>
void for_each_group(index_t length, auto add) {
  constexpr index_t lanes = simd::lanes<Lane>;
  index_t offset = 0;
  const auto add_groups = [&]<std::size_t Count>() {
    for (; offset + index_t{Count} * lanes <= length; offset += index_t{Count} * lanes) {
      add.template operator()<Count>(offset, offset);
    }
  };
  (add_groups.template operator()<Vectors>(), ...);
  for (; offset < length; offset += lanes) {
    add.template operator()<1>(offset, std::min(offset, length - lanes));
  }
}

/// Moves the last vector's completed sums from its `offset` to its `column`.
template <class Lane>
void move_last_group(Lane* sums, index_t length) {
  constexpr index_t lanes = simd::lanes<Lane>;
  simd::store(sums + length - lanes, simd::load<Lane>(sums + (length - 1) / lanes * lanes));
}

/// `length` running sums of one output; `length` is at least one vector. Taps are added in order,
/// and the result is independent of how they are split into calls. `totals` is used only by filters
/// of several chunks. Both arrays are padded to whole vectors.
template <class Math, class T>
struct weighted_sum {
  using lane = typename Math::lane;
  using filter_output = typename triangle_filter<Math>::output;

  lane* sums;
  typename Math::total* totals;
  index_t length;

  /// Adds `taps`, of which the first is the row at `in`.
  void add(const filter_output& output, interval taps, const std::byte* in, index_t stride) const {
    for_each_chunk(output, taps, in, stride, [this](const tap_rows& chunk_rows) {
      for_each_group<lane, 8, 3>(length, [&]<std::size_t Vectors>(index_t offset, index_t column) {
        add_group<Vectors>(chunk_rows, offset, column);
      });
    });
    if (taps.end == output.taps.end) move_last_group(sums, length);
  }

  /// Sets `length` sums for each of `outputs`, consecutively. `in` holds contiguous rows of whole
  /// vectors, starting with tap `first_tap`.
  void set_all(std::span<const filter_output> outputs, const std::byte* in,
               index_t first_tap) const {
    for_each_group<lane, 3>(length, [&]<std::size_t Vectors>(index_t offset, index_t /*column*/) {
      set_group<Vectors>(outputs, in, first_tap, offset);
    });
  }

 private:
  static constexpr index_t lanes = simd::lanes<lane>;

  struct tap_rows {
    const std::byte* first;
    index_t stride;
    const typename Math::weight* weights;
    index_t count;
    bool accumulates;
    tap_chunk<typename Math::weight> completed;  // chunk_count is 0 if there is nothing to carry
  };

  static void for_each_chunk(const filter_output& output, interval taps, const std::byte* in,
                             index_t stride, auto visit) {
    constexpr index_t chunk = Math::chunk;
    const index_t tap_count = output.taps.size();
    const index_t end = taps.end - output.taps.begin;
    for (index_t tap = taps.begin - output.taps.begin; tap < end;) {
      const index_t count = std::min(end - tap, chunk - tap % chunk);
      tap_rows chunk_rows{in, stride, output.weights + tap, count, tap % chunk != 0, {}};
      tap += count;
      if (tap_count > chunk && (tap % chunk == 0 || tap == tap_count)) {
        const index_t index = (tap - 1) / chunk;
        chunk_rows.completed = {output.weights[tap_count + index], index,
                                detail::ceil_div(tap_count, chunk)};
      }
      visit(chunk_rows);
      if (tap < end) in += count * stride;
    }
  }

  // Adds the values at `column` to the sums at `offset`. `opaque` keeps the sums in registers.
  template <std::size_t Vectors>
  void add_group(const tap_rows& rows, index_t offset, index_t column) const {
    group<lane, Vectors> sum;
    simd::unrolled<Vectors>([&](std::size_t k) TENSOROPS_INLINE {
      sum[k] = simd::opaque(rows.accumulates ? simd::load<lane>(sums + offset + k * lanes)
                                             : simd::vec<lane>(lane{0}));
    });
    for (index_t tap = 0; tap < rows.count; ++tap) {
      const std::byte* const from = rows.first + (tap * rows.stride + column * size_of<T>);
      simd::unrolled<Vectors>([&, weight = rows.weights[tap]](std::size_t k) TENSOROPS_INLINE {
        sum[k] = simd::opaque(
            sum[k] + Math::template load_weighted<T>(from + k * lanes * sizeof(T), weight));
      });
    }
    if (rows.completed.chunk_count > 0) Math::carry(sum, totals + offset, rows.completed);
    simd::unrolled<Vectors>(
        [&](std::size_t k) TENSOROPS_INLINE { simd::store(sums + offset + k * lanes, sum[k]); });
  }

  template <std::size_t Vectors>
  void set_group(std::span<const filter_output> outputs, const std::byte* in, index_t first_tap,
                 index_t offset) const {
    const index_t stride = length * size_of<T>;
    weighted_sum sum = *this;
    for (const filter_output& output : outputs) {
      const std::byte* const from = in + (output.taps.begin - first_tap) * stride;
      if (output.taps.size() <= Math::chunk) {
        sum.add_group<Vectors>({from, stride, output.weights, output.taps.size(), false, {}},
                               offset, offset);
      } else {
        for_each_chunk(output, output.taps, from, stride, [&](const tap_rows& chunk_rows) {
          sum.add_group<Vectors>(chunk_rows, offset, offset);
        });
      }
      sum.sums += sum.length;
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
