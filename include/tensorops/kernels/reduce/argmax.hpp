// The index of the first largest element. NaN is larger than every number.
#pragma once

#include <tensorops/kernels/loop_nest.hpp>
#include <tensorops/simd/blocks.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T>
T load_element(const std::byte* array, index_t i) {
  T value;
  std::memcpy(&value, array + i * size_of<T>, sizeof(T));
  return value;
}

/// Changes the size of non-negative integers that fit both sizes. `in_size` is 8 or the size of T.
template <class T>
TENSOROPS_NOINLINE void convert_indices(const std::byte* in, index_t in_size, index_t count,
                                        std::byte* out, index_t out_size) {
  const auto convert = [=]<class From, class To>(From, To) {
    // The compiler vectorizes a loop of constant length.
    constexpr std::size_t length = 32;
    index_t i = 0;
    for (; i + index_t{length} <= count; i += index_t{length}) {
      std::array<From, length> from;
      std::array<To, length> to;
      std::memcpy(from.data(), in + i * size_of<From>, sizeof(from));
      for (std::size_t k = 0; k < length; ++k) to[k] = static_cast<To>(from[k]);
      std::memcpy(out + i * size_of<To>, to.data(), sizeof(to));
    }
    for (; i < count; ++i) {
      const auto index = static_cast<To>(load_element<From>(in, i));
      std::memcpy(out + i * size_of<To>, &index, sizeof(To));
    }
  };
  const auto convert_from = [=](auto from) {
    if (out_size == 1) return convert(from, std::uint8_t{});
    if (out_size == 2) return convert(from, std::uint16_t{});
    return out_size == 4 ? convert(from, std::uint32_t{}) : convert(from, std::uint64_t{});
  };
  in_size == 8 ? convert_from(std::uint64_t{}) : convert_from(xsimd::as_unsigned_integer_t<T>{});
}

template <class T>
class argmax {
  using values = simd::vec<T>;
  using index_lane = xsimd::as_unsigned_integer_t<T>;
  using indices = simd::vec<index_lane>;
  static constexpr index_t lanes = simd::lanes<T>;
  static constexpr bool is_float = std::is_floating_point_v<T>;

 public:
  /// An array of maxima and one of their indices.
  struct state {
    std::byte* maxima;
    std::byte* indices;
  };

  /// Reduces rows of `length` contiguous elements, which fill at least a vector. Indices have 64
  /// bits.
  TENSOROPS_FLATTEN TENSOROPS_NOINLINE static void reduce_rows(const std::byte* data,
                                                               strided_axis rows, index_t length,
                                                               state out) {
    for (index_t i = 0; i < rows.count; ++i) {
      const std::byte* const row = data + i * rows.stride;
      const index_t index = find_in_row(row, length);
      std::memcpy(out.indices + i * size_of<index_t>, &index, sizeof(index));
      std::memcpy(out.maxima + i * size_of<T>, row + index * size_of<T>, sizeof(T));
    }
  }

  /// Adds the result for the segment of the axis from `first` on to `merged`, whose indices have 64
  /// bits.
  static void merge(state segment, index_t index_size, index_t first, index_t count, state merged) {
    for (index_t i = 0; i < count; ++i) {
      const T value = load_element<T>(segment.maxima, i);
      if (first > 0 && !is_greater(value, load_element<T>(merged.maxima, i))) continue;
      const index_t index =
          first + (index_size == size_of<index_t>
                       ? load_element<index_t>(segment.indices, i)
                       : static_cast<index_t>(load_element<index_lane>(segment.indices, i)));
      std::memcpy(merged.maxima + i * size_of<T>, &value, sizeof(T));
      std::memcpy(merged.indices + i * size_of<index_t>, &index, sizeof(index));
    }
  }

  /// Compares `rows` with the running maxima of their columns, or starts these if `first_index` is
  /// 0. Indices have the size of T. It accesses at least one vector in each row.
  TENSOROPS_FLATTEN TENSOROPS_NOINLINE static void update_columns(const std::byte* data,
                                                                  strided_axis rows,
                                                                  index_t column_count,
                                                                  index_t first_index,
                                                                  state running) {
    const bool restarts = first_index == 0;
    const auto update = [&]<std::size_t Vectors>(std::integral_constant<std::size_t, Vectors>,
                                                 index_t offset) TENSOROPS_INLINE {
      std::array<values, Vectors> best;
      std::array<indices, Vectors> best_index;
      indices index(static_cast<index_lane>(first_index));
      const std::byte* row = data + offset;
      simd::unrolled<Vectors>([&](std::size_t v) TENSOROPS_INLINE {
        const std::size_t at = v * simd::bytes::size;
        best[v] = simd::load<T>((restarts ? row : running.maxima + offset) + at);
        best_index[v] = restarts ? index : simd::load<index_lane>(running.indices + offset + at);
      });
      for (index_t k = 0; k < rows.count; ++k, index += 1) {
        simd::unrolled<Vectors>([&](std::size_t v) TENSOROPS_INLINE {
          const values next = simd::load<T>(row + k * rows.stride + v * simd::bytes::size);
          const auto replaces = is_greater(next, best[v]);
          best[v] = xsimd::select(replaces, next, best[v]);
          best_index[v] =
              xsimd::select(xsimd::batch_bool_cast<index_lane>(replaces), index, best_index[v]);
        });
      }
      simd::unrolled<Vectors>([&](std::size_t v) TENSOROPS_INLINE {
        simd::store(running.maxima + offset + v * simd::bytes::size, best[v]);
        simd::store(running.indices + offset + v * simd::bytes::size, best_index[v]);
      });
    };
    // Vectors may overlap, because a second comparison with the same rows changes nothing.
    const index_t size = std::max(column_count * size_of<T>, simd::width);
    index_t offset = 0;
    for (; offset + 4 * simd::width <= size; offset += 4 * simd::width) {
      update(std::integral_constant<std::size_t, 4>{}, offset);
    }
    for (; offset < size; offset += simd::width) {
      update(std::integral_constant<std::size_t, 1>{}, std::min(offset, size - simd::width));
    }
  }

 private:
  /// The index of the maximum of `count` contiguous elements, which fill at least a vector.
  TENSOROPS_INLINE static index_t find_in_row(const std::byte* row, index_t count) {
    // One 64-bit mask covers a group, so the search within it needs no branch.
    const index_t group_size = std::min<index_t>(count, 64);
    const auto for_each_vector = [group_size](const std::byte* group, auto visit) TENSOROPS_INLINE {
      const index_t last = group_size - lanes;
      for (index_t i = 0; i < last; i += lanes) visit(i, simd::load<T>(group + i * size_of<T>));
      visit(last, simd::load<T>(group + last * size_of<T>));
    };
    const auto find_in_group = [&](index_t first, auto matches) TENSOROPS_INLINE {
      std::uint64_t mask = 0;
      for_each_vector(row + first * size_of<T>, [&](index_t i, values v) TENSOROPS_INLINE {
        mask |= std::uint64_t{matches(v).mask()} << i;
      });
      // The bound only matters if -ffast-math has removed the tests for NaN.
      return first + std::min<index_t>(std::countr_zero(mask), group_size - 1);
    };
    values best(T{0});
    index_t best_group = 0;
    for (index_t next = 0; next < count; next += group_size) {
      const index_t first = std::min(next, count - group_size);
      values maxima = simd::load<T>(row + first * size_of<T>);
      [[maybe_unused]] typename values::batch_bool_type has_nan(false);
      for_each_vector(row + first * size_of<T>, [&](index_t /*i*/, values v) TENSOROPS_INLINE {
        maxima = xsimd::max(maxima, v);
        if constexpr (is_float) has_nan = has_nan | xsimd::isnan(v);
      });
      if constexpr (is_float) {
        if (xsimd::any(has_nan)) {
          return find_in_group(first, [](values v) { return xsimd::isnan(v); });
        }
      }
      if (next == 0 || xsimd::any(maxima > best)) {
        best = broadcast_max(maxima);
        best_group = first;
      }
    }
    return find_in_group(best_group, [best](values v) { return v == best; });
  }

  /// Whether `a` replaces `b` as the maximum so far.
  static auto is_greater(auto a, auto b) {
    if constexpr (!is_float) {
      return a > b;
    } else if constexpr (std::is_same_v<decltype(a), T>) {
      return !(a <= b) && b == b;  // NOLINT(misc-redundant-expression): false for NaN
    } else {
      return xsimd::bitwise_andnot(b == b, a <= b);  // NOLINT(misc-redundant-expression)
    }
  }

  template <index_t Size = size_of<T>>
  static values broadcast_max(values v) {
    if constexpr (Size == simd::width) {
      return v;
    } else {
      return broadcast_max<2 * Size>(
          xsimd::max(v, simd::as<T>(simd::swap_groups<Size>(simd::as<std::uint8_t>(v)))));
    }
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
