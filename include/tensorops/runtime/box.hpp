// Boxes of a result, the layouts that hold them, and their division into tiles.
#pragma once

#include <tensorops/base/dims.hpp>
#include <tensorops/kernels/loop_nest.hpp>
#include <tensorops/runtime/bit_set.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace tensorops::inline TENSOROPS_ISA {

/// Indices [start, start + count) on each axis. A box is never empty.
struct box {
  per_axis start;
  dims count;

  /// A copy with another range on `axis`.
  [[nodiscard]] box with(std::size_t axis, index_t first, index_t extent) const {
    box changed{start, count};  // GCC would call memcpy for the whole
    changed.start[axis] = first;
    changed.count[axis] = extent;
    return changed;
  }
};

using axis_set = bit_set;

/// A permutation of the axes, innermost first.
class axis_order {
 public:
  axis_order() = default;

  static axis_order row_major(std::size_t rank) {
    axis_order order;
    while (rank > 0) order.insert(order.size(), --rank);
    return order;
  }

  /// The order in memory. Axes of extent 1 or stride 0 come last.
  TENSOROPS_NOINLINE static axis_order of(const index_t* strides, const dims& count) {
    axis_order order;
    per_axis magnitudes;
    for (std::size_t axis = count.size(); axis-- > 0;) {
      const bool has_stride = count[axis] > 1 && strides[axis] != 0;
      magnitudes[axis] = has_stride ? detail::magnitude(strides[axis]) : detail::max_index;
      std::size_t position = 0;
      for (std::size_t other = axis + 1; other < count.size(); ++other) {
        position += magnitudes[other] <= magnitudes[axis] ? 1U : 0U;
        detail::prevent_vectorization();
      }
      order.insert(position, axis);
    }
    return order;
  }

  /// Adds `axis`, unless it is there already.
  void push_back(std::size_t axis) {
    if (std::find(begin(), end(), axis) == end()) insert(size(), axis);
  }

  [[nodiscard]] const std::uint8_t* begin() const {
    return reinterpret_cast<const std::uint8_t*>(&axes_);
  }
  [[nodiscard]] const std::uint8_t* end() const { return begin() + size(); }

 private:
  static_assert(std::endian::native == std::endian::little && max_rank == 8);

  [[nodiscard]] std::size_t size() const {
    return max_rank - detail::to_size(std::countl_one(axes_)) / 8;
  }

  void insert(std::size_t position, std::size_t axis) {
    const std::uint64_t shifted = axes_ & (~std::uint64_t{0} << (8 * position));
    axes_ = (axes_ ^ shifted) | (std::uint64_t{axis} << (8 * position)) | (shifted << 8);
  }

  // A byte for each axis, padded with ones. It is written as one word, because byte stores would
  // stall store-to-load forwarding in its copies.
  std::uint64_t axes_ = ~std::uint64_t{0};
};

inline source as_source(const target& memory) { return {memory.data, memory.strides}; }

/// Sets `strides` to those of a box with no gaps, and returns them.
TENSOROPS_NOINLINE inline const index_t* set_dense_strides(per_axis& strides, const dims& count,
                                                           const axis_order& order,
                                                           index_t element_size) {
  for (const std::size_t axis : order) {
    strides[axis] = element_size;
    element_size *= count[axis];
  }
  return strides.data();
}

/// The number of consecutive elements at the start of a traversal in `order`.
TENSOROPS_NOINLINE inline index_t get_dense_length(const index_t* strides, const dims& count,
                                                   const axis_order& order, index_t element_size) {
  return kernels::count_dense_elements(strides, count.data(), order, element_size);
}

/// The size of the gap-free address ranges that a box covers. A slice may read all of one.
TENSOROPS_NOINLINE inline index_t get_contiguous_bytes(const index_t* strides, const dims& count,
                                                       index_t element_size) {
  const auto get_axis = [&](std::size_t axis) {
    return kernels::strided_axis{count[axis], strides[axis]};
  };
  return kernels::get_gap_free_bytes(count.size(), get_axis, element_size, detail::max_index);
}

/// Whether a traversal in `order` has several contiguous runs, of fewer than `min_length` elements.
inline bool has_short_runs(const index_t* strides, const dims& count, const axis_order& order,
                           index_t element_size, index_t min_length) {
  const index_t length = get_dense_length(strides, count, order, element_size);
  return length < min_length && length < element_count(count);
}

/// Whether two orders diverge within a cache line, so that a copy between them is a transpose.
inline bool requires_transpose(const axis_order& a, const axis_order& b, const dims& count,
                               index_t element_size) {
  const std::uint8_t* other = b.begin();
  for (const std::size_t axis : a) {
    if (count[axis] == 1) continue;
    while (count[*other] == 1) ++other;
    if (axis != *other++) return element_size < 64;
    element_size *= count[axis];
  }
  return false;
}

inline constexpr per_axis zeros{};

/// The address of `region`, if `memory` holds the box that begins at `origin`.
template <class Byte>
strided<Byte> locate(strided<Byte> memory, const per_axis& origin, const box& region) {
  index_t offset = 0;
  for (std::size_t axis = 0; axis < region.count.size(); ++axis) {
    offset += (region.start[axis] - origin[axis]) * memory.strides[axis];
    detail::prevent_vectorization();
  }
  memory.data += offset;
  return memory;
}

/// Grows `tile_shape` along `order` to at most `elements`, but never shrinks it.
TENSOROPS_NOINLINE inline dims grow_tile(dims tile_shape, const dims& count,
                                         const axis_order& order, index_t elements) {
  for (const std::size_t axis : order) {
    if (tile_shape[axis] == count[axis]) continue;
    const index_t max_extent = elements / (element_count(tile_shape) / tile_shape[axis]);
    if (max_extent < count[axis]) {
      // Equal tiles avoid a narrow last one.
      const index_t tile_count = detail::ceil_div(count[axis], std::max<index_t>(max_extent, 1));
      const index_t extent = detail::ceil_div(count[axis], tile_count);
      const index_t vector_multiple = detail::round_up(extent, simd::width);
      tile_shape[axis] =
          std::max(tile_shape[axis], vector_multiple <= max_extent ? vector_multiple : extent);
      break;
    }
    tile_shape[axis] = count[axis];
  }
  return tile_shape;
}

/// A tile that follows `order`, and still has runs worth vectorizing in `other_order`.
/// It spans the `free_axes`, which do not count towards `elements`.
TENSOROPS_NOINLINE inline dims select_tile_shape(const dims& count, const axis_order& order,
                                                 const axis_order& other_order, index_t elements,
                                                 axis_set free_axes = {}) {
  constexpr index_t min_run_length = 128;
  if (element_count(count) <= elements) return count;
  dims counted_extents = count;
  for (const std::size_t axis : order) counted_extents[axis] = free_axes[axis] ? 1 : count[axis];
  dims tile_shape = dims::filled(count.size(), 1);
  tile_shape =
      grow_tile(tile_shape, counted_extents, other_order, std::min(min_run_length, elements));
  tile_shape = grow_tile(tile_shape, counted_extents, order, elements);
  for (const std::size_t axis : order) {
    tile_shape[axis] = free_axes[axis] ? count[axis] : tile_shape[axis];
  }
  return tile_shape;
}

/// Moves `region` to the next tile of `bounds` in `order`. False if it was the last.
TENSOROPS_NOINLINE inline bool advance_tile(box& region, const box& bounds, const dims& tile_shape,
                                            const axis_order& order) {
  for (const std::size_t axis : order) {
    const index_t next = region.start[axis] + region.count[axis];
    const index_t remaining = bounds.start[axis] + bounds.count[axis] - next;
    region.start[axis] = remaining > 0 ? next : bounds.start[axis];
    region.count[axis] = remaining > 0 ? std::min(remaining, tile_shape[axis]) : tile_shape[axis];
    if (remaining > 0) return true;
  }
  return false;
}

/// Calls `visit(part)` for the tiles of `bounds`, stepping through them in `order`.
template <class Visit>
void for_each_tile(const box& bounds, const dims& tile_shape, const axis_order& order,
                   Visit visit) {
  box region{bounds.start, tile_shape};
  for (bool more = true; more; more = advance_tile(region, bounds, tile_shape, order)) {
    visit(static_cast<const box&>(region));
  }
}

}  // namespace tensorops::inline TENSOROPS_ISA
