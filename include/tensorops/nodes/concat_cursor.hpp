// Concatenation along one axis: the cursor of concat, stack and pad.
#pragma once

#include <tensorops/kernels/copy/row_interleaver.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

/// A row is one position on the axes that lie outside the concatenated axis in the output's memory.
class concat_cursor final : public cursor {
 public:
  /// No input is empty.
  concat_cursor(workspace& w, const dims& shape, std::size_t axis, std::span<cursor*> inputs)
      : cursor(w, shape, inputs[0]->element_size()),
        parts_(inputs),
        starts_(w.make_array<index_t>(inputs.size() + 1)),
        axis_(axis) {
    starts_[0] = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      starts_[i + 1] = starts_[i] + inputs[i]->shape()[axis];
    }
    update_from_inputs();
    // A row with short segments is staged whole, even if it exceeds a tile.
    w.reserve_scratch(std::min(min_long_segment_bytes * std::ssize(inputs),
                               element_count(shape) * element_size_));
  }

  void write(const box& region, const target& out) override {
    const input_range inputs =
        region.count[axis_] == starts_.back()
            ? input_range{0, parts_.size()}
            : input_range{find_input(region.start[axis_]),
                          find_input(region.start[axis_] + region.count[axis_] - 1) + 1};
    const index_t bytes = element_count(region.count) * element_size_;
    if (inputs.size() == 1 || bytes <= max_tiny_segment_bytes * inputs.size()) {
      return write_each_input(inputs, region, out);
    }

    const axis_order layout = axis_order::of(out.strides, region.count);
    const dims row = get_row_shape(region.count, layout);
    const index_t row_bytes = element_count(row) * element_size_;
    const index_t mean_segment_bytes = row_bytes / inputs.size();
    if (row_bytes == bytes || mean_segment_bytes >= min_long_segment_bytes) {
      return write_each_input(inputs, region, out);
    }
    const axis_order traversal = order();
    const bool is_wide = mean_segment_bytes >= simd::width / 2;
    const bool is_lazy = dominant_input_->memory() == nullptr;
    const bool transposes = requires_transpose(traversal, layout, region.count, element_size_);
    if (transposes && ((is_wide && is_lazy) || transposes_whole_pixels(region, layout))) {
      return write_through_scratch(region, out, traversal);
    }
    if (mean_segment_bytes >= 2 * simd::width && bytes <= workspace_.tile_bytes()) {
      return write_each_input(inputs, region, out);
    }
    if (is_wide && (is_lazy || transposes)) {
      // Adjacent inputs write the same output cache lines. Tile so that those lines stay in L2.
      const index_t elements =
          std::max(workspace_.large_tile_bytes(), 16 * row_bytes) / element_size_;
      for_each_tile(region, grow_tile(row, region.count, traversal, elements), traversal,
                    [&](const box& tile) {
                      write_each_input(inputs, tile, locate(out, region.start, tile));
                    });
      return;
    }
    if (get_dense_length(out.strides, row, layout, element_size_) < element_count(row)) {
      return write_through_scratch(region, out, layout);
    }
    for (std::size_t first = inputs.first; first < inputs.end; first += batch_size) {
      const input_range batch{first, std::min(first + batch_size, inputs.end)};
      const box columns = get_covered_region(batch, region);
      interleave(batch, columns, locate(out, region.start, columns), layout);
    }
  }

  /// That of the dominant input. If its extent on `axis_` is 1, that axis is placed as in
  /// row-major.
  [[nodiscard]] axis_order order() const override {
    const axis_order inner = dominant_input_->order();
    if (dominant_input_->shape()[axis_] > 1) return inner;
    axis_order result;
    for (const std::size_t axis : inner) {
      if (axis < axis_) result.push_back(axis_);
      if (axis != axis_) result.push_back(axis);
    }
    result.push_back(axis_);
    return result;
  }

  /// Wide inputs then reach the destination in one pass. Each takes memory in the arena.
  bool try_push_down(const elementwise_work& work) override {
    constexpr std::size_t max_inputs = 4;
    constexpr index_t min_segment_bytes = 128;
    if (parts_.size() > max_inputs) return false;
    const index_t slice =
        element_count(get_row_shape(shape(), order())) / shape()[axis_] * element_size_;
    for (const cursor* input : parts_) {
      if (input->shape()[axis_] * slice < min_segment_bytes) return false;
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      parts_[i] = &work.apply_to(*parts_[i], axis_, starts_[i]);
    }
    update_from_inputs();
    return true;
  }

 private:
  static constexpr index_t max_tiny_segment_bytes = 64;
  static constexpr index_t min_long_segment_bytes = 2048;
  static constexpr index_t min_direct_rows = 16;
  static constexpr std::size_t batch_size = 32;

  struct input_range {
    std::size_t first;
    std::size_t end;

    [[nodiscard]] index_t size() const { return static_cast<index_t>(end - first); }
  };

  // The number of rows at a constant stride, or 0 if a row is not contiguous.
  struct row_run {
    index_t rows;
    index_t stride;
  };

  // Kept in scratch, because concats nest and the stack is small.
  struct batch_plan {
    std::array<kernels::row_segment, batch_size> segments;
    std::array<const std::byte*, batch_size> sources;
    std::array<source, batch_size> inputs;  // null where staged
  };

  void update_from_inputs() {
    set_inputs(parts_, input_access::any_index);
    traits_.interleaves = true;
    dominant_input_ = *std::ranges::max_element(parts_, {}, [this](const cursor* input) {
      return std::pair(input->memory() == nullptr, input->shape()[axis_]);
    });
  }

  [[nodiscard]] std::size_t find_input(index_t index) const {
    return detail::to_size(std::ranges::upper_bound(starts_, index) - starts_.begin() - 1);
  }

  // The part of `region` that `inputs` supply, relative to `origin`.
  [[nodiscard]] box get_covered_region(input_range inputs, const box& region,
                                       index_t origin = 0) const {
    const index_t first = std::max(region.start[axis_], starts_[inputs.first]);
    const index_t end = std::min(region.start[axis_] + region.count[axis_], starts_[inputs.end]);
    return region.with(axis_, first - origin, end - first);
  }

  // In the input's own indices.
  [[nodiscard]] box get_input_region(std::size_t input, const box& region) const {
    return get_covered_region({input, input + 1}, region, starts_[input]);
  }

  [[nodiscard]] dims get_row_shape(dims count, const axis_order& layout) const {
    bool outside = false;
    for (const std::size_t axis : layout) {
      if (outside) count[axis] = 1;
      outside = outside || axis == axis_;
    }
    return count;
  }

  [[nodiscard]] row_run get_row_run(const index_t* strides, const dims& count,
                                    const axis_order& layout) const {
    const dims row = get_row_shape(count, layout);
    if (get_dense_length(strides, row, layout, element_size_) < element_count(row)) return {0, 0};
    dims outer = count;
    for (const std::size_t axis : layout) outer[axis] = count[axis] == row[axis] ? 1 : count[axis];
    const auto [rows, stride] = kernels::coalesce_leading_axes(strides, outer.data(), layout);
    return {rows, stride};
  }

  // Whether the output keeps the concatenated pixels contiguous, but in another order than every
  // input. Transposing after the concatenation then moves larger elements.
  [[nodiscard]] bool transposes_whole_pixels(const box& region, const axis_order& layout) const {
    return *order().begin() == *layout.begin() &&
           std::ranges::all_of(parts_, [&](const cursor* input) {
             return requires_transpose(input->order(), layout, region.with(axis_, 0, 1).count,
                                       element_size_);
           });
  }

  void write_each_input(input_range inputs, const box& region, const target& out) {
    for (std::size_t i = inputs.first; i < inputs.end; ++i) {
      const index_t skipped = std::max<index_t>(starts_[i] - region.start[axis_], 0);
      parts_[i]->write(get_input_region(i, region),
                       {out.data + skipped * out.strides[axis_], out.strides});
    }
  }

  // Inputs that are lazy, or laid out otherwise than the output, are staged in dense tiles first.
  TENSOROPS_NOINLINE void interleave(input_range batch, const box& region, const target& out,
                                     const axis_order& layout) {
    const dims row = get_row_shape(region.count, layout);
    const index_t row_length = element_count(row);
    const index_t total_rows = element_count(region.count) / row_length;
    const row_run out_run = get_row_run(out.strides, region.count, layout);
    if (out_run.stride < 0) return write_through_scratch(region, out, layout);

    scratch plan_storage(workspace_);
    batch_plan& plan = *new (plan_storage.allocate(size_of<batch_plan>)) batch_plan;
    const auto count = detail::to_size(batch.size());
    const index_t slice_bytes = row_length / row[axis_] * element_size_;
    index_t run_rows = out_run.rows;
    index_t staged_bytes = 0;
    bool gaps_readable = true;
    for (std::size_t k = 0; k < count; ++k) {
      const source* values = parts_[batch.first + k]->memory();
      const box input_region = get_input_region(batch.first + k, region);
      const index_t size = input_region.count[axis_] * slice_bytes;
      const row_run run =
          values != nullptr ? get_row_run(values->strides, input_region.count, layout) : row_run{};
      const bool staged = run.rows < std::min(min_direct_rows, total_rows) ||
                          (!simd::has_window_masks && size < 8 && run.stride != size);
      plan.inputs[k] = staged ? source{} : locate(*values, zeros, input_region);
      plan.segments[k] = {k, 0, staged ? size : run.stride, size};
      gaps_readable = gaps_readable && plan.segments[k].stride == size;
      staged_bytes += staged ? size : 0;
      if (!staged) run_rows = std::min(run_rows, run.rows);
    }
    const index_t max_rows = staged_bytes > 0 ? workspace_.tile_elements(staged_bytes) : total_rows;
    const dims tile_shape =
        grow_tile(row, region.count, layout, std::min(max_rows, total_rows) * row_length);
    const index_t tile_rows = element_count(tile_shape) / row_length;
    const dims run = grow_tile(row, tile_shape, layout, run_rows * row_length);
    const kernels::row_layout output_rows{
        {plan.segments.data(), count}, out_run.stride, gaps_readable};

    scratch tile_storage(workspace_);
    std::byte* const storage = tile_storage.allocate(tile_rows * staged_bytes);
    for_each_tile(region, tile_shape, layout, [&](const box& tile) {
      std::byte* next_free = storage;
      for (std::size_t k = 0; k < count; ++k) {
        if (plan.inputs[k].data != nullptr) continue;
        const box input_region = get_input_region(batch.first + k, tile);
        parts_[batch.first + k]->write(
            input_region, {next_free, set_dense_strides(tile_storage.strides(), input_region.count,
                                                        layout, element_size_)});
        plan.sources[k] = std::exchange(next_free, next_free + tile_rows * plan.segments[k].size);
      }
      const kernels::row_interleaver& interleaver = workspace_.interleavers().get_interleaver(
          output_rows, element_count(run) / row_length, total_rows);
      dims clipped = run;
      for (const std::size_t axis : layout) clipped[axis] = std::min(run[axis], tile.count[axis]);
      for_each_tile(tile, clipped, layout, [&](const box& rows) {
        for (std::size_t k = 0; k < count; ++k) {
          if (plan.inputs[k].data != nullptr) {
            plan.sources[k] = locate(plan.inputs[k], region.start, rows).data;
          }
        }
        const index_t row_count = element_count(rows.count) / row_length;
        interleaver.run(plan.sources.data(), locate(out, region.start, rows).data, row_count);
        for (std::size_t k = 0; k < count; ++k) {
          if (plan.inputs[k].data == nullptr) plan.sources[k] += row_count * plan.segments[k].size;
        }
      });
    });
  }

  std::span<cursor*> parts_;
  std::span<index_t> starts_;
  const cursor* dominant_input_ = nullptr;  // the largest lazy input, or else the largest
  std::size_t axis_;
};

/// Modifies `inputs`, which must live as long as the workspace.
TENSOROPS_RUNTIME cursor& open_concat(workspace& w, const dims& shape, std::size_t axis,
                                      std::span<cursor*> inputs) {
  const auto dropped = std::ranges::remove_if(
      inputs, [axis](const cursor* input) { return input->shape()[axis] == 0; });
  inputs = inputs.first(inputs.size() - dropped.size());
  return inputs.size() == 1 ? *inputs[0] : w.make<concat_cursor>(w, shape, axis, inputs);
}

}  // namespace tensorops::inline TENSOROPS_ISA
