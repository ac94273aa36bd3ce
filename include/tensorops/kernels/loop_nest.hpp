// Axis coalescing and N-dimensional iteration. Axes are listed innermost first; strides are in
// bytes.
#pragma once

#include <tensorops/simd/isa.hpp>

#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The deepest loop nest. Upsampling splits each axis in two.
inline constexpr std::size_t max_loop_depth = 2 * max_rank;

/// One loop over one operand.
struct strided_axis {
  index_t count;
  index_t stride;

  [[nodiscard]] index_t get_stride(std::size_t /*operand*/) const { return stride; }
};

/// One loop over the source and the destination of a copy.
struct copy_axis {
  index_t count;
  index_t in_stride;
  index_t out_stride;

  [[nodiscard]] index_t get_stride(std::size_t operand) const {
    return operand == 0 ? in_stride : out_stride;
  }

  friend bool operator==(const copy_axis&, const copy_axis&) = default;
};

/// Merges `outer` into `inner` if one loop addresses the same elements in every operand.
template <class Axis>
TENSOROPS_INLINE inline bool try_coalesce(Axis& inner, const Axis& outer,
                                          std::size_t operand_count) {
  for (std::size_t k = 0; k < operand_count; ++k) {
    if (outer.get_stride(k) != inner.count * inner.get_stride(k)) return false;
  }
  inner.count *= outer.count;
  return true;
}

/// The longest prefix of `order`, a range of axis indices, as one loop. Axes of extent 1 are
/// skipped. They extend `loop`, or by default start a new one.
TENSOROPS_INLINE inline strided_axis coalesce_leading_axes(const index_t* strides,
                                                           const index_t* counts, const auto& order,
                                                           strided_axis loop = {1, 0}) {
  for (const std::size_t index : order) {
    const strided_axis axis{counts[index], strides[index]};
    if (axis.count == 1) continue;
    if (loop.count == 1 && loop.stride == 0) {
      loop = axis;
    } else if (!try_coalesce(loop, axis, 1)) {
      break;
    }
  }
  return loop;
}

/// The number of consecutive elements at the start of a traversal in `order`.
TENSOROPS_INLINE inline index_t count_dense_elements(const index_t* strides, const index_t* counts,
                                                     const auto& order, index_t element_size) {
  return coalesce_leading_axes(strides, counts, order, {1, element_size}).count;
}

/// The size of the gap-free address ranges that the axes `get_axis(0)` to `get_axis(rank - 1)`
/// cover, in any order and direction. The search stops at `max_bytes`.
TENSOROPS_INLINE inline index_t get_gap_free_bytes(std::size_t rank, auto get_axis,
                                                   index_t element_size, index_t max_bytes) {
  index_t bytes = element_size;
  for (index_t previous = 0; bytes != previous && bytes < max_bytes;) {
    previous = bytes;
    for (std::size_t index = rank; index-- > 0;) {
      const strided_axis axis = get_axis(index);
      if (detail::magnitude(axis.stride) == bytes) bytes *= axis.count;
    }
  }
  return bytes;
}

/// Calls `visit()` at each position of `axes`. In between, `advance(axis, steps)` moves the
/// caller's addresses.
template <class Axis>
TENSOROPS_INLINE inline void for_each_position(std::span<const Axis> axes, auto visit,
                                               auto advance) {
  std::array<index_t, max_loop_depth> position;
  detail::clear_positions(position.data(), position.data() + axes.size());
  while (true) {
    visit();
    std::size_t index = 0;
    // GCC would otherwise peel this loop to the full depth in every caller.
    TENSOROPS_UNROLL_BY(1)
    for (; index < axes.size() && ++position[index] == axes[index].count; ++index) {
      advance(axes[index], 1 - axes[index].count);
      position[index] = 0;
    }
    if (index == axes.size()) return;
    advance(axes[index], index_t{1});
  }
}

/// Calls `visit(in_offset, out_offset)` at each position of `axes`.
template <class Visit>
TENSOROPS_INLINE inline void for_each_offset(std::span<const copy_axis> axes, Visit visit) {
  const copy_axis inner = axes.empty() ? copy_axis{1, 0, 0} : axes[0];
  index_t in = 0;
  index_t out = 0;
  for_each_position(
      axes.subspan(axes.empty() ? 0 : 1),
      [&]() TENSOROPS_INLINE {
        for (index_t i = 0; i < inner.count; ++i) {
          visit(in + i * inner.in_stride, out + i * inner.out_stride);
        }
      },
      [&](const copy_axis& axis, index_t steps) TENSOROPS_INLINE {
        in += steps * axis.in_stride;
        out += steps * axis.out_stride;
      });
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
