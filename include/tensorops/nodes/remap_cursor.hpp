// The same values under other indices: transposing, slicing, flipping and broadcasting.
#pragma once

#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

/// One step along axis `a` of the result is `step[a]` steps along axis `from[a]` of the input.
/// A step of 0 repeats.
struct axis_map {
  per_axis origin{};  // the input's index of the result's first element
  per_axis step{};
  std::array<std::uint8_t, max_rank> input_axis{};

  static axis_map identity(std::size_t rank) {
    axis_map map;
    for (std::size_t axis = 0; axis < rank; ++axis) map.map_axis(axis, axis);
    return map;
  }

  void map_axis(std::size_t axis, std::size_t source_axis) {
    input_axis[axis] = static_cast<std::uint8_t>(source_axis);
    step[axis] = 1;
  }

  /// Sets `strides` to those of a result of this `rank`. Returns the offset of its first element,
  /// whose index in the input is `first`.
  [[nodiscard]] index_t apply(const index_t* input_strides, std::size_t input_rank,
                              const per_axis& first, std::size_t rank, per_axis& strides) const {
    index_t offset = 0;
    for (std::size_t axis = 0; axis < input_rank; ++axis) {
      offset += first[axis] * input_strides[axis];
      detail::prevent_vectorization();
    }
    for (std::size_t axis = 0; axis < rank; ++axis) {
      strides[axis] = step[axis] != 0 ? step[axis] * input_strides[input_axis[axis]] : 0;
    }
    return offset;
  }

  /// Whether the axes of a result of `shape` come in another order than in the input.
  [[nodiscard]] bool permutes_axes(const dims& shape) const {
    int previous = -1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1 || step[axis] == 0) continue;
      if (std::exchange(previous, input_axis[axis]) > input_axis[axis]) return true;
    }
    return false;
  }
};

class remap_cursor final : public cursor {
 public:
  remap_cursor(workspace& w, const dims& shape, cursor& input, const axis_map& map)
      : cursor(w, shape, input), input_(input), map_(map) {
    const double selected =
        get_result_bytes() / static_cast<double>(element_count(input.shape()) * element_size_);
    traits_.work = input.traits().work * (selected < 1 ? selected : 1) + get_result_bytes();
    traits_.row_axis = cursor_traits::no_axis;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (map.step[axis] > 0 && std::cmp_equal(map.input_axis[axis], input.traits().row_axis)) {
        traits_.row_axis = static_cast<int>(axis);
      }
    }
  }

  void write(const box& region, const target& out) override {
    const input_region requested = get_input_region(region);
    per_axis strides{};
    target mapped{out.data, strides.data()};
    for (std::size_t axis = 0; axis < region.count.size(); ++axis) {
      if (region.count[axis] == 1) continue;
      if (detail::magnitude(map_.step[axis]) != 1) return write_in_tiles(region, out);
      strides[map_.input_axis[axis]] = map_.step[axis] * out.strides[axis];
      mapped.data += requested.first[map_.input_axis[axis]] * out.strides[axis];
    }
    input_.write(requested.bounds, mapped);
  }

  source read(const box& region, const axis_order& layout, scratch& storage) override {
    return has_steps() ? read_dense(region, layout, storage)
                       : read_bounding_box(region, layout, storage).values;
  }

  [[nodiscard]] axis_order order() const override {
    axis_order result;
    for (const std::size_t input_axis : input_.order()) {
      for (std::size_t axis = 0; axis < shape().size(); ++axis) {
        if (map_.step[axis] != 0 && map_.input_axis[axis] == input_axis) result.push_back(axis);
      }
    }
    for (const std::size_t axis : axis_order::row_major(shape().size())) result.push_back(axis);
    return result;
  }

  void set_output_layout(const axis_order& layout) override {
    input_.set_output_layout(get_input_layout(layout));
  }

  [[nodiscard]] axis_set repeated_axes() const override {
    return has_steps() ? axis_set{} : get_free_axes();
  }

 private:
  // Computing a larger gap costs more than a separate request after it.
  static constexpr index_t max_computed_gap_bytes = 2048;

  struct input_region {
    box bounds;
    per_axis first;  // of the result's first element, within that box
  };

  struct covering_values {
    source values;
    index_t readable_bytes;
  };

  [[nodiscard]] bool has_steps() const {
    return std::ranges::any_of(map_.step, [](index_t step) { return detail::magnitude(step) > 1; });
  }

  [[nodiscard]] axis_set get_free_axes() const {
    const axis_set inherited = input_.repeated_axes();
    axis_set axes;
    for (std::size_t axis = 0; axis < shape().size(); ++axis) {
      axes.set(axis,
               shape()[axis] > 1 && (map_.step[axis] == 0 || inherited[map_.input_axis[axis]]));
    }
    return axes;
  }

  [[nodiscard]] input_region get_input_region(const box& region) const {
    input_region requested{{map_.origin, dims::filled(input_.shape().size(), 1)}, {}};
    for (std::size_t axis = 0; axis < region.count.size(); ++axis) {
      if (map_.step[axis] == 0) continue;
      const std::size_t input_axis = map_.input_axis[axis];
      const index_t span = (region.count[axis] - 1) * map_.step[axis];
      requested.first[input_axis] = std::max<index_t>(-span, 0);
      requested.bounds.start[input_axis] +=
          region.start[axis] * map_.step[axis] - requested.first[input_axis];
      requested.bounds.count[input_axis] = detail::magnitude(span) + 1;
      // Whole rows coalesce, which saves more than their last few elements cost.
      const index_t extent = input_.shape()[input_axis];
      if (region.count[axis] > 8 &&
          extent - requested.bounds.count[input_axis] < detail::magnitude(map_.step[axis])) {
        requested.first[input_axis] += std::exchange(requested.bounds.start[input_axis], 0);
        requested.bounds.count[input_axis] = extent;
      }
    }
    return requested;
  }

  [[nodiscard]] axis_order get_input_layout(const axis_order& layout) const {
    axis_order input_layout;
    for (const std::size_t axis : layout) {
      if (map_.step[axis] != 0) input_layout.push_back(map_.input_axis[axis]);
    }
    for (std::size_t axis = 0; axis < input_.shape().size(); ++axis) input_layout.push_back(axis);
    return input_layout;
  }

  covering_values read_bounding_box(const box& region, const axis_order& layout, scratch& storage) {
    const input_region requested = get_input_region(region);
    per_axis strides{};
    const source values = input_.read(requested.bounds, get_input_layout(layout), storage);
    const index_t readable_bytes =
        has_steps() ? get_contiguous_bytes(values.strides, requested.bounds.count, element_size_)
                    : 0;
    const index_t offset =
        map_.apply(values.strides, input_.shape().size(), requested.first, shape().size(), strides);
    storage.strides() = strides;
    return {{values.data + offset, storage.strides().data()}, readable_bytes};
  }

  void write_in_tiles(const box& region, const target& out) {
    const axis_order traversal = order();
    const axis_set free_axes = get_free_axes();
    dims max_extents = region.count;
    index_t elements = workspace_.tile_elements(element_size_);
    index_t inner_bytes = element_size_;
    for (const std::size_t axis : traversal) {
      const index_t step = detail::magnitude(map_.step[axis]);
      if (free_axes[axis]) continue;
      if (step - 1 > max_computed_gap_bytes / inner_bytes) max_extents[axis] = 1;
      if (max_extents[axis] == 1) continue;
      elements = detail::ceil_div(elements, step);
      inner_bytes *= (max_extents[axis] - 1) * step + 1;
    }
    const dims tile_shape = select_tile_shape(
        max_extents, traversal, axis_order::of(out.strides, region.count), elements, free_axes);
    for_each_tile(region, tile_shape, traversal, [&](const box& tile) {
      scratch storage(workspace_);
      const auto [values, readable_bytes] = read_bounding_box(tile, traversal, storage);
      workspace_.copy(tile.count, element_size_, values, locate(out, region.start, tile),
                      readable_bytes);
    });
  }

  cursor& input_;
  axis_map map_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
