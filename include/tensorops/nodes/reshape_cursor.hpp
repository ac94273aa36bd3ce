// The cursor of a reshape that strides cannot express.
#pragma once

#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA {

/// Splits both shapes into the shortest runs of axes that hold equally many elements.
class reshape_groups {
 public:
  struct axis_range {
    std::size_t first;
    std::size_t end;
  };

  struct group {
    axis_range in;
    axis_range out;
  };

  /// Axes of extent 1 between groups belong to none.
  reshape_groups(const dims& from, const dims& to) {
    std::size_t in = 0;
    std::size_t out = 0;
    while (true) {
      while (in < from.size() && from[in] == 1) ++in;
      while (out < to.size() && to[out] == 1) ++out;
      if (in == from.size()) return;
      group& g = groups_[size_++];
      g.in.first = in;
      g.out.first = out;
      for (index_t a = from[in++], b = to[out++]; a != b;) a < b ? a *= from[in++] : b *= to[out++];
      g.in.end = in;
      g.out.end = out;
    }
  }

  [[nodiscard]] std::span<const group> all() const { return {groups_.data(), size_}; }

  [[nodiscard]] bool merges_axes() const {
    return std::ranges::any_of(all(), [](const group& g) { return g.in.end > g.in.first + 1; });
  }

 private:
  std::array<group, max_rank> groups_{};
  std::size_t size_ = 0;
};

/// Whether these axes coalesce, in row-major order, into one. Its stride goes to `stride`.
inline bool try_get_flat_stride(reshape_groups::axis_range axes, const dims& count,
                                const index_t* strides, index_t& stride) {
  kernels::strided_axis flat{1, 0};
  for (std::size_t axis = axes.end; axis-- > axes.first;) {
    const kernels::strided_axis outer{count[axis], strides[axis]};
    if (outer.count == 1) continue;
    if (flat.count == 1) {
      flat = outer;
    } else if (!kernels::try_coalesce(flat, outer, 1)) {
      return false;
    }
  }
  stride = flat.stride;
  return true;
}

/// Within a group, a box is several ranges of the flat index, and each range a few input boxes.
class reshape_cursor final : public cursor {
 public:
  reshape_cursor(workspace& w, const dims& shape, cursor& input, const reshape_groups& groups)
      : cursor(w, shape, input), input_(input), groups_(groups) {
    traits_.splits_boxes |= groups.merges_axes();
    traits_.interleaves |= groups.merges_axes();
    traits_.row_axis = cursor_traits::no_axis;
    for (const reshape_groups::group& g : groups.all()) {
      if (std::cmp_equal(g.in.first, input.traits().row_axis) && g.in.end == g.in.first + 1 &&
          g.out.end == g.out.first + 1) {
        traits_.row_axis = static_cast<int>(g.out.first);
      }
    }
  }

  void set_output_layout(const axis_order& layout) override {
    axis_order input_layout;
    for (const std::size_t output_axis : layout) {
      for (const reshape_groups::group& g : groups_.all()) {
        if (output_axis + 1 != g.out.end) continue;
        for (std::size_t axis = g.in.end; axis-- > g.in.first;) input_layout.push_back(axis);
      }
    }
    for (std::size_t axis = 0; axis < input_.shape().size(); ++axis) input_layout.push_back(axis);
    input_.set_output_layout(input_layout);
  }

  void write(const box& region, const target& out) override {
    // One copy that both merges axes and transposes them has no long run on either side.
    if (groups_.merges_axes()) {
      const axis_order traversal = order();
      if (requires_transpose(traversal, axis_order::of(out.strides, region.count), region.count,
                             element_size_)) {
        return write_through_scratch(region, out, traversal);
      }
    }
    request requested{region, out, {{}, dims::filled(input_.shape().size(), 1)}, {}, {}, {}};
    for (std::size_t g = 0; g < groups_.all().size(); ++g) {
      const reshape_groups::axis_range axes = groups_.all()[g].out;
      std::size_t first = axes.end - 1;
      while (first > axes.first && region.count[first] == shape()[first]) --first;
      requested.range_axis[g] = first;
      if (!try_get_flat_stride({first, axes.end}, region.count, out.strides, requested.step[g])) {
        return write_through_scratch(region, out, axis_order::row_major(shape().size()));
      }
    }
    write_group(0, requested, out.data);
  }

  [[nodiscard]] axis_order order() const override {
    axis_order result;
    for (const std::size_t input_axis : input_.order()) {
      for (const reshape_groups::group& g : groups_.all()) {
        if (input_axis + 1 != g.in.end) continue;
        for (std::size_t axis = g.out.end; axis-- > g.out.first;) result.push_back(axis);
      }
    }
    for (std::size_t axis = 0; axis < shape().size(); ++axis) result.push_back(axis);
    return result;
  }

 private:
  struct request {
    const box& region;
    const target& out;
    box input_region;  // filled in group by group, like input_strides
    per_axis input_strides;
    std::array<std::size_t, max_rank> range_axis;  // the outermost axis within a group's ranges
    per_axis step;                                 // the output's stride along them
  };

  void write_group(std::size_t g, request& state, std::byte* out) {
    if (g == groups_.all().size()) {
      return input_.write(state.input_region, {out, state.input_strides.data()});
    }
    write_ranges(g, groups_.all()[g].out.first, 0, state, out);
  }

  // `flat` is the flat index on the group's axes before `axis`.
  void write_ranges(std::size_t g, std::size_t axis, index_t flat, request& state, std::byte* out) {
    flat = flat * shape()[axis] + state.region.start[axis];
    if (axis < state.range_axis[g]) {
      for (index_t i = 0; i < state.region.count[axis]; ++i) {
        write_ranges(g, axis + 1, flat + i, state, out + i * state.out.strides[axis]);
      }
      return;
    }
    index_t inner = 1;
    for (std::size_t a = axis + 1; a < groups_.all()[g].out.end; ++a) inner *= shape()[a];
    const index_t begin = flat * inner;
    const index_t end = begin + state.region.count[axis] * inner;
    for (index_t at = begin; at < end;) {
      const index_t selected_count = select_largest_box(g, at, end - at, state);
      write_group(g + 1, state, out + (at - begin) * state.step[g]);
      at += selected_count;
    }
  }

  // Sets the group's input axes to the largest box that starts at `flat` and has at most `limit`
  // consecutive elements. Returns their number.
  index_t select_largest_box(std::size_t g, index_t flat, index_t limit, request& state) const {
    const reshape_groups::axis_range axes = groups_.all()[g].in;
    index_t selected_count = 1;
    bool can_grow = true;
    for (std::size_t axis = axes.end; axis-- > axes.first;) {
      const index_t extent = input_.shape()[axis];
      const index_t start = flat % extent;
      const index_t count = can_grow ? std::min(extent - start, limit / selected_count) : 1;
      state.input_region.start[axis] = start;
      state.input_region.count[axis] = count;
      state.input_strides[axis] = count > 1 ? selected_count * state.step[g] : 0;
      can_grow = can_grow && count == extent;
      selected_count *= count;
      flat /= extent;
    }
    return selected_count;
  }

  cursor& input_;
  reshape_groups groups_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
