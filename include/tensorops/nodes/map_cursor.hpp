// A chain of elementwise operators, which is planned once per box.
#pragma once

#include <tensorops/nodes/map_program.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace tensorops::inline TENSOROPS_ISA {

class map_cursor final : public cursor {
 public:
  /// Append to the program, and then call `update_from_program`.
  map_cursor(workspace& w, cursor& input)
      : cursor(w, input.shape(), input.element_size()),
        program_(input),
        min_element_size_(element_size_) {}

  map_program& get_program() { return program_; }

  void update_from_program() {
    element_size_ = program_.steps().back().out_size;
    min_element_size_ = std::min(min_element_size_, element_size_);
    set_inputs(program_.inputs(), input_access::same_index);
    // Each lazy input is computed inside the tile loop of the previous one.
    for (const cursor* operand : inputs().subspan(1)) {
      traits_.depth += operand->memory() == nullptr ? 1 : 0;
    }
  }

  void write(const box& region, const target& out) override {
    sources in;
    for (std::size_t i = 0; i < inputs().size(); ++i) {
      const source* values = inputs()[i]->memory();
      in[i] = values != nullptr ? locate(*values, zeros, region) : source{};
    }
    write_from(in, {}, region, out);
  }

  [[nodiscard]] axis_order order() const override {
    for (std::size_t i = 0; i < inputs().size(); ++i) {
      if (inputs()[i]->memory() == nullptr) return inputs()[i]->order();
    }
    return inputs()[0]->order();
  }

  map_cursor* as_map() override { return this; }

 private:
  using sources = std::array<source, kernels::max_inputs>;  // null while an input is not computed
  using input_set = bit_set;
  static_assert(kernels::max_inputs <= 32);

  // Whether the result has fewer bytes to transpose than the inputs have.
  [[nodiscard]] bool prefers_transposing_result(const box& region, const axis_order& layout) const {
    if (!requires_transpose(order(), layout, region.count, element_size_)) return false;
    index_t bytes = 0;
    for (const cursor* input : inputs()) {
      if (input->is_transposed_in(layout, region.count)) bytes += input->element_size();
    }
    return bytes > element_size_;
  }

  // Stages each input that the kernels cannot read directly, and then runs them.
  void write_from(const sources& in, input_set staged, const box& region, const target& out) {
    const axis_order layout = axis_order::of(out.strides, region.count);
    // Shorter rows are faster when gathered into long ones.
    const index_t min_row_length =
        simd::has_cheap_partials
            ? simd::width / 2 >> std::countr_zero(detail::to_size(min_element_size_))
            : kernels::group_length(min_element_size_);
    if (has_short_runs(out.strides, region.count, layout, element_size_, min_row_length)) {
      return write_through_scratch(region, out, layout);
    }
    if (const std::size_t lazy = find_lazy_input(in); lazy < inputs().size()) {
      return stage_or_transpose(lazy, in, staged, region, out, layout);
    }
    kernels::map_nest nest({in.data(), inputs().size()}, out, region.count.data(),
                           {layout.begin(), layout.end()});
    std::size_t row_axes = nest.count_dense_output_axes(element_size_);
    for (bool has_converged = false; !has_converged;) {
      has_converged = true;
      for (std::size_t i = 0; i < inputs().size(); ++i) {
        const std::size_t dense_axes =
            nest.count_dense_input_axes(i, inputs()[i]->element_size(), row_axes);
        if (dense_axes == row_axes) continue;
        if (!staged[i] && (nest.length(dense_axes) < min_row_length ||
                           pays_to_expand(in[i], nest.length(dense_axes), region, layout))) {
          return stage_or_transpose(i, in, staged, region, out, layout);
        }
        row_axes = dense_axes;
        has_converged = false;
      }
    }
    run_kernels(nest, row_axes, in, out);
  }

  // The axes that repeat long rows of `values`. Staging holds those rows only once.
  static axis_set find_reuse_axes(const source& values, const box& region,
                                  const axis_order& layout) {
    constexpr index_t min_reused_length = 256;
    axis_set axes;
    index_t length = 1;
    for (const std::size_t axis : layout) {
      axes.set(axis, values.strides[axis] == 0 && length >= min_reused_length);
      length *= region.count[axis];
    }
    return axes;
  }

  // Whether an input in runs of `run_length` is reused so often that staging it costs less than the
  // set-up of those runs.
  [[nodiscard]] bool pays_to_expand(const source& values, index_t run_length, const box& region,
                                    const axis_order& layout) const {
    if (run_length >= 4 * kernels::group_length(min_element_size_)) return false;
    const axis_set axes = find_reuse_axes(values, region, layout);
    index_t use_count = 1;
    for (const std::size_t axis : layout) use_count *= axes[axis] ? region.count[axis] : 1;
    return use_count > 1 && 4 * run_length < use_count * kernels::group_length(min_element_size_);
  }

  // `input` is lazy, or lies in runs that are too short.
  void stage_or_transpose(std::size_t input, const sources& in, input_set staged, const box& region,
                          const target& out, const axis_order& layout) {
    if (staged.none() && prefers_transposing_result(region, layout)) {
      return write_through_scratch(region, out, order());
    }
    if (input == 0 && prefers_staging_in_output(in, staged, region, out, layout)) {
      return stage_in_output(in, staged, region, out, layout);
    }
    stage_input(input, in, staged, region, out, layout);
  }

  // For a first input that is lazy or transposed, both of which are faster in large tiles.
  [[nodiscard]] bool prefers_staging_in_output(const sources& in, input_set staged,
                                               const box& region, const target& out,
                                               const axis_order& layout) const {
    const cursor& first = *inputs()[0];
    if (destination_overlap() != overlap::none || first.element_size() != element_size_ ||
        first.repeated_axes().any() ||
        get_dense_length(out.strides, region.count, layout, element_size_) <
            element_count(region.count)) {
      return false;
    }
    if (in[0].data == nullptr) return true;
    // A plan learns only during a run that an operand is the destination.
    const auto is_output = [&](const source& values) { return values.data == out.data; };
    return first.memory() != nullptr && staged.none() &&
           std::none_of(in.begin(), in.begin() + std::ssize(inputs()), is_output) &&
           requires_transpose(first.order(), layout, region.count, element_size_);
  }

  // Broadcast inputs go first, so that each of their tiles serves all of its repeats.
  [[nodiscard]] std::size_t find_lazy_input(const sources& in) const {
    std::size_t next = inputs().size();
    for (std::size_t i = inputs().size(); i-- > 0;) {
      if (in[i].data != nullptr) continue;
      if (inputs()[i]->repeated_axes().any()) return i;
      next = i;
    }
    return next;
  }

  [[nodiscard]] sources locate_inputs(const sources& in, const box& region, const box& tile) const {
    sources result;
    for (std::size_t i = 0; i < inputs().size(); ++i) {
      result[i] = in[i].data != nullptr ? locate(in[i], region.start, tile) : in[i];
    }
    return result;
  }

  // This needs no scratch, so tiles can be as large as suits the L2 cache, and fewer.
  TENSOROPS_NOINLINE void stage_in_output(const sources& in, input_set staged, const box& region,
                                          const target& out, const axis_order& layout) {
    const axis_order traversal = inputs()[0]->order();
    const index_t elements = std::max<index_t>(workspace_.large_tile_bytes() / element_size_, 1);
    for_each_tile(region, select_tile_shape(region.count, traversal, layout, elements), traversal,
                  [&](const box& tile) {
                    sources tile_inputs = locate_inputs(in, region, tile);
                    const target values = locate(out, region.start, tile);
                    inputs()[0]->write(tile, values);
                    tile_inputs[0] = as_source(values);
                    write_from(tile_inputs, staged, tile, values);
                  });
  }

  // Computes or copies one input into scratch, a tile at a time, and recurses for the others.
  TENSOROPS_NOINLINE void stage_input(std::size_t input, const sources& in, input_set staged,
                                      const box& region, const target& out,
                                      const axis_order& layout) {
    cursor& producer = *inputs()[input];
    const bool lazy = in[input].data == nullptr;
    const axis_set free_axes =
        lazy ? producer.repeated_axes() : find_reuse_axes(in[input], region, layout);
    const bool stays_strided = lazy && free_axes.any();
    staged.set(input, !stays_strided);
    producer.for_each_readable_tile(region, layout, free_axes, [&](const box& tile) {
      sources tile_inputs = locate_inputs(in, region, tile);
      scratch storage(workspace_);
      source& values = tile_inputs[input];
      if (stays_strided) {
        values = producer.read(tile, layout, storage);
      } else {
        box distinct = tile;
        for (const std::size_t axis : layout) {
          if (free_axes[axis]) distinct.count[axis] = 1;
        }
        const target dense = storage.allocate(distinct.count, layout, producer.element_size());
        if (lazy || producer.memory() != nullptr) {
          producer.write(distinct, dense);
        } else {
          workspace_.copy(distinct.count, producer.element_size(), values, dense);
        }
        for (const std::size_t axis : layout) {
          if (free_axes[axis]) storage.strides()[axis] = 0;
        }
        values = as_source(dense);
      }
      write_from(tile_inputs, staged, tile, locate(out, region.start, tile));
    });
  }

  void run_kernels(kernels::map_nest& nest, std::size_t row_axes, const sources& in,
                   const target& out) {
    const std::span<const kernels::map_step> steps = program_.steps();
    const index_t tile_shape = std::min(workspace_.tile_elements(1), workspace_.tile_bytes());
    const index_t strip_bytes = steps.size() > 1 ? detail::round_up(tile_shape, 3 * 64) / 3 : 0;
    scratch storage(workspace_);
    kernels::map_chain chain(steps, nest, row_axes, workspace_.interleavers(),
                             storage.allocate(kernels::map_chain::get_scratch_bytes(
                                 steps, inputs().size(), strip_bytes)),
                             strip_bytes);
    chain.run(in.data(), out.data);
  }

  map_program program_;
  index_t min_element_size_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
