// The cursor of argmax. It keeps running maxima for a tile of the result, and reads the input a few
// slices at a time, so a lazy input such as a resize is never stored whole.
#pragma once

#include <tensorops/kernels/reduce/argmax.hpp>
#include <tensorops/kernels/resample/image_rows.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

template <class T>
class argmax_cursor final : public cursor {
  using kernel = kernels::argmax<T>;
  static constexpr index_t lanes = simd::lanes<T>;

 public:
  argmax_cursor(workspace& w, const dims& shape, index_t index_size, cursor& input,
                std::size_t axis)
      : cursor(w, shape, index_size, {&input}),
        input_(input),
        axis_(axis),
        extent_(input.shape()[axis]) {
    // The number of outputs that vary faster than `axis` in the input.
    bool is_inside = true;
    for (const std::size_t other : input.order()) {
      is_inside = is_inside && other != axis;
      if (other == axis) continue;
      order_.push_back(other > axis ? other - 1 : other);
      column_layout_.push_back(other);
      inner_count_ *= is_inside ? input.shape()[other] : 1;
    }
    column_layout_.push_back(axis);
    row_layout_.push_back(axis);
    for (const std::size_t other : column_layout_) row_layout_.push_back(other);
    const int row_axis = input.traits().row_axis;
    if (std::cmp_not_equal(row_axis, axis)) {
      traits_.row_axis = std::cmp_greater(row_axis, axis) ? row_axis - 1 : row_axis;
    }
  }

  void write(const box& region, const target& out) override {
    const index_t count = element_count(region.count);
    if (get_dense_length(out.strides, region.count, order_, element_size_) < count) {
      return write_through_scratch(region, out, order_);
    }
    const tiling plan = select_tiling(region);
    const dims tile =
        grow_tile(dims::filled(region.count.size(), 1), region.count, order_, plan.output_count);
    for_each_tile(region, tile, order_, [&](const box& part) {
      write_tile(plan, part, locate(out, region.start, part).data);
    });
  }

  [[nodiscard]] axis_order order() const override { return order_; }

 private:
  struct tiling {
    bool by_rows;         // vectors run along the reduced axis
    index_t slice_count;  // read at a time
    index_t output_count;
  };

  // Maxima with their indices, for a segment of the axis and for all segments so far.
  static constexpr index_t segment_state_size = size_of<T> + size_of<index_t>;
  // The column kernel counts in lanes of T's size.
  static constexpr index_t max_segment =
      sizeof(T) < 8 ? index_t{1} << (8 * sizeof(T) % 64) : detail::max_index;

  [[nodiscard]] box get_input_box(const box& region, index_t first, index_t count) const {
    box slices{};
    for (std::size_t axis = 0; axis <= region.count.size(); ++axis) {
      const std::size_t from = axis > axis_ ? axis - 1 : axis;
      slices.start[axis] = axis == axis_ ? first : region.start[from];
      slices.count.push_back(axis == axis_ ? count : region.count[from]);
    }
    return slices;
  }

  // The loop over the outputs in the input's memory. It has fewer steps if they do not coalesce.
  [[nodiscard]] kernels::strided_axis get_memory_loop(const box& tile) const {
    if (input_.memory() == nullptr) return {0, 0};
    return kernels::coalesce_leading_axes(input_.memory()->strides,
                                          get_input_box(tile, 0, 1).count.data(), column_layout_);
  }

  [[nodiscard]] bool has_rows_in_memory(const box& tile) const {
    return get_memory_loop(tile).count == element_count(tile.count) &&
           input_.memory()->strides[axis_] == size_of<T>;
  }

  [[nodiscard]] tiling select_tiling(const box& region) const {
    const index_t count = element_count(region.count);
    const index_t budget = workspace_.tile_elements(size_of<T>);
    const bool by_rows = extent_ >= lanes && (inner_count_ == 1 || count < lanes);
    index_t slices = 0;
    if (by_rows) {
      if (has_rows_in_memory(region)) {
        return {true, extent_, workspace_.tile_elements(segment_state_size)};
      }
      slices = std::max(budget, lanes);
    } else if (inner_count_ >= 4 * lanes) {
      // With few slices, a tile holds many rows of each, which suits prefetchers and row caches.
      slices = std::max<index_t>(input_.memory() != nullptr ? 8 : 3, budget / 2 / count);
    } else {
      slices = std::max<index_t>(budget / (8 * lanes), 1);
    }
    slices = std::min(slices, extent_);
    const index_t state_size = has_segments(by_rows, slices) ? 2 * segment_state_size
                               : by_rows                     ? segment_state_size
                                                             : 2 * size_of<T>;
    return {by_rows, slices, workspace_.tile_elements(slices * size_of<T> + state_size)};
  }

  [[nodiscard]] bool has_segments(bool by_rows, index_t slice_count) const {
    return extent_ > (by_rows ? slice_count : max_segment);
  }

  TENSOROPS_NOINLINE void write_tile(const tiling& plan, const box& tile, std::byte* out) {
    const index_t count = element_count(tile.count);
    const index_t capacity = detail::round_up(count, lanes);
    const bool merges = has_segments(plan.by_rows, plan.slice_count);
    const index_t index_size = plan.by_rows ? size_of<index_t> : size_of<T>;
    scratch state(workspace_);
    std::byte* const maxima =
        state.allocate(capacity * (size_of<T> + index_size + (merges ? segment_state_size : 0)));
    std::byte* const indices = maxima + capacity * size_of<T>;
    std::byte* const merged_indices = indices + capacity * index_size;
    const index_t segment = plan.by_rows ? plan.slice_count : max_segment;
    for (index_t next = 0; next < extent_; next += segment) {
      // The last segment of a row overlaps its predecessor, so that it fills a vector.
      const index_t first = plan.by_rows ? std::min(next, extent_ - segment) : next;
      if (plan.by_rows) {
        reduce_rows(tile, get_input_box(tile, first, segment), maxima, indices);
      } else {
        reduce_columns(tile, {first, first + std::min(segment, extent_ - first)}, plan.slice_count,
                       {maxima, indices});
      }
      if (!merges) {
        return kernels::convert_indices<T>(indices, index_size, count, out, element_size_);
      }
      kernel::merge({maxima, indices}, index_size, first, count,
                    {merged_indices + capacity * size_of<index_t>, merged_indices});
    }
    kernels::convert_indices<T>(merged_indices, size_of<index_t>, count, out, element_size_);
  }

  void reduce_rows(const box& tile, const box& slices, std::byte* maxima, std::byte* indices) {
    const index_t length = slices.count[axis_];
    scratch storage(workspace_);
    const bool in_place = has_rows_in_memory(tile);
    const source rows = in_place ? locate(*input_.memory(), zeros, slices)
                                 : input_.read_dense(slices, row_layout_, storage);
    kernel::reduce_rows(
        rows.data,
        {element_count(tile.count), in_place ? get_memory_loop(tile).stride : length * size_of<T>},
        length, {maxima, indices});
  }

  void reduce_columns(const box& tile, kernels::interval segment, index_t slice_count,
                      typename kernel::state state) {
    const index_t count = element_count(tile.count);
    const kernels::strided_axis loop = get_memory_loop(tile);
    const bool in_place = loop.count == count && loop.stride == size_of<T> && count >= lanes;
    for (index_t first = segment.begin; first < segment.end; first += slice_count) {
      const box slices = get_input_box(tile, first, std::min(slice_count, segment.end - first));
      scratch storage(workspace_);
      const source columns =
          in_place ? locate(*input_.memory(), zeros, slices) : read_padded(slices, storage);
      kernel::update_columns(columns.data, {slices.count[axis_], columns.strides[axis_]}, count,
                             first - segment.begin, state);
    }
  }

  source read_padded(const box& slices, scratch& storage) {
    const index_t size = element_count(slices.count) * size_of<T>;
    const target values{
        storage.allocate(size + simd::width),
        set_dense_strides(storage.strides(), slices.count, column_layout_, size_of<T>)};
    simd::store(values.data + size, simd::bytes(std::uint8_t{0}));
    input_.write(slices, values);
    return as_source(values);
  }

  cursor& input_;
  std::size_t axis_;
  index_t extent_;
  index_t inner_count_ = 1;
  axis_order order_;
  axis_order row_layout_;     // of the input, with `axis_` innermost
  axis_order column_layout_;  // with `axis_` outermost
};

template <class T>
cursor& open_argmax(workspace& w, const dims& shape, index_t index_size, cursor& input,
                    std::size_t axis) {
  return w.make<argmax_cursor<T>>(w, shape, index_size, input, axis);
}

}  // namespace tensorops::inline TENSOROPS_ISA
