// Runs several elementwise kernels over a strided box, on strips that stay in L1.
#pragma once

#include <tensorops/kernels/copy/strided_copy.hpp>
#include <tensorops/kernels/elementwise/map_step.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

inline constexpr std::size_t max_steps = 6;
inline constexpr std::size_t max_inputs = max_steps + 1;

/// An operand that repeats after this many bytes or fewer is expanded into a dense pattern.
inline constexpr index_t max_period_bytes = 1024;

/// A box's axes in the output's order, with each one's strides in the output and in every input.
struct map_nest {
  struct axis {
    index_t count;
    index_t out;
    std::array<index_t, max_inputs> in;

    [[nodiscard]] index_t get_stride(std::size_t operand) const {
      return operand == 0 ? out : in[operand - 1];
    }
  };

  std::array<axis, max_rank + 1> axes;
  std::size_t rank = 0;
  std::size_t inputs;

  /// Drops axes of extent 1, and coalesces the others.
  map_nest(std::span<const source> in, const target& out, const index_t* count,
           std::span<const std::uint8_t> order)
      : inputs(in.size()) {
    for (const std::size_t a : order) {
      if (count[a] == 1) continue;
      axis& next = axes[rank];
      next.count = count[a];
      next.out = out.strides[a];
      for (std::size_t i = 0; i < inputs; ++i) {
        next.in[i] = in[i].strides[a];
        detail::prevent_vectorization();
      }
      if (rank == 0 || !try_coalesce(axes[rank - 1], next, inputs + 1)) ++rank;
    }
  }

  [[nodiscard]] index_t length(std::size_t leading_axes) const {
    index_t elements = 1;
    for (std::size_t a = 0; a < leading_axes; ++a) elements *= axes[a].count;
    return elements;
  }

  /// How many leading axes of the output form one flat row.
  [[nodiscard]] std::size_t count_dense_output_axes(index_t size) const {
    std::size_t a = 0;
    for (; a < rank && axes[a].out == size; ++a) size *= axes[a].count;
    return a;
  }

  /// The same for an input, up to `limit`. All but the first may also repeat a short period.
  [[nodiscard]] std::size_t count_dense_input_axes(std::size_t input, index_t size,
                                                   std::size_t limit) const {
    std::size_t axis_count = 0;
    bool dense = true;
    index_t period = size;
    for (std::size_t a = 0; a < limit; size *= axes[a++].count) {
      const index_t stride = axes[a].in[input];
      dense = dense && stride == size;
      if (stride != 0) period = size * axes[a].count;
      if (dense || (input > 0 && stride == 0 && period <= max_period_bytes)) axis_count = a + 1;
    }
    return axis_count;
  }
};

class map_chain {
 public:
  // A period is doubled to less than 128 elements, and no element has more than 8 bytes.
  static constexpr index_t pattern_bytes = max_period_bytes + 8 * map_operand::overhang;

  /// The scratch that `run` needs, for strips of `strip_bytes`.
  static index_t get_scratch_bytes(std::span<const map_step> steps, std::size_t inputs,
                                   index_t strip_bytes) {
    return static_cast<index_t>(inputs - 1) * pattern_bytes +
           (steps.size() > 1 ? 2 * strip_bytes : 0);
  }

  /// The first `row_axes` of `nest` are dense or periodic in the output and in every input.
  map_chain(std::span<const map_step> steps, map_nest& nest, std::size_t row_axes,
            interleaver_cache& interleavers, std::byte* scratch, index_t strip_bytes)
      : steps_(steps),
        nest_(nest),
        interleavers_(interleavers),
        row_axes_(row_axes),
        length_(nest.length(row_axes)) {
    if (row_axes == nest.rank) {
      map_nest::axis& unit_axis = nest.axes[nest.rank++];
      unit_axis.count = 1;
      unit_axis.out = 0;
      unit_axis.in = {};
    }
    block_rows_ = nest.axes[row_axes].count;
    index_t max_element_size = 1;
    std::size_t input = 1;
    for (const map_step& step : steps) {
      max_element_size = std::max(max_element_size, step.out_size);
      for (std::size_t k = 0; k < step.operands; ++k, scratch += pattern_bytes) {
        plan_operand(input++, step.operand_sizes[k], scratch);
      }
    }
    strips_ = {scratch, scratch + (steps.size() > 1 ? strip_bytes : 0)};
    strip_length_ = steps.size() > 1 ? strip_bytes / max_element_size : map_operand::aperiodic;
  }

  void run(const source* inputs, std::byte* out) {
    addresses in;
    for (std::size_t i = 0; i < nest_.inputs; ++i) in[i] = inputs[i].data;
    const auto advance = [&](const map_nest::axis& axis, index_t steps) {
      out += steps * axis.out;
      for (std::size_t i = 0; i < nest_.inputs; ++i) in[i] += steps * axis.in[i];
    };
    const map_nest::axis& rows = nest_.axes[row_axes_];
    const auto run_blocks = [&] {
      for (index_t row = 0;; row += block_rows_) {
        run_rows(in, out, std::min(block_rows_, rows.count - row));
        if (block_rows_ >= rows.count - row) return advance(rows, -row);
        advance(rows, block_rows_);
      }
    };
    for_each_position(std::span(&rows + 1, nest_.rank - row_axes_ - 1), run_blocks, advance);
  }

 private:
  using addresses = std::array<const std::byte*, max_inputs>;

  struct operand_plan {
    index_t size;
    index_t period;
    std::size_t period_axes;  // 0 unless the operand needs a pattern
    std::byte* pattern;       // its period, repeated
    index_t pattern_stride;   // 0 if all rows have the same pattern
    const std::byte* pattern_source;
  };

  void plan_operand(std::size_t input, index_t size, std::byte* pattern) {
    std::size_t varying_axes = 0;
    bool dense = true;
    for (std::size_t a = 0; a < row_axes_; ++a) {
      const index_t stride = nest_.axes[a].in[input];
      if (stride != 0) varying_axes = a + 1;
      dense = dense && stride == nest_.length(a) * size;
    }
    operand_plan& plan = operands_[input];
    plan = {size, dense ? map_operand::aperiodic : 1, 0, pattern, 0, nullptr};
    if (dense || varying_axes == 0) return;
    plan.period_axes = varying_axes;
    plan.period = nest_.length(varying_axes);
    while (plan.period < map_operand::overhang) plan.period *= 2;
    if (nest_.axes[row_axes_].in[input] == 0) return;
    plan.pattern_stride = (plan.period + map_operand::overhang) * size;
    block_rows_ = std::min(block_rows_, pattern_bytes / plan.pattern_stride);
  }

  void expand_patterns(std::size_t input, const std::byte* values, index_t row_count) {
    operand_plan& plan = operands_[input];
    const index_t stride = plan.pattern_stride;
    const index_t pattern_count = stride == 0 ? 1 : row_count;
    const index_t distinct = nest_.length(plan.period_axes);
    strided_copy copy(values, plan.pattern, plan.size);
    for (std::size_t a = 0; a < plan.period_axes; ++a) {
      copy.add({nest_.axes[a].count, nest_.axes[a].in[input], nest_.length(a) * plan.size});
    }
    copy.add({plan.period / distinct, 0, distinct * plan.size});
    copy.add({pattern_count, nest_.axes[row_axes_].in[input], stride});
    copy.run(interleavers_);
    copy_rows(plan.pattern, plan.pattern + plan.period * plan.size,
              map_operand::overhang * plan.size, {pattern_count, stride, stride});
    // A later block may start at the same address, and have more rows.
    plan.pattern_source = stride == 0 || row_count == block_rows_ ? values : nullptr;
  }

  [[nodiscard]] map_operand locate_operand(std::size_t input, const std::byte* values, index_t row,
                                           index_t column) const {
    const operand_plan& plan = operands_[input];
    if (plan.period_axes > 0) {
      return {plan.pattern + row * plan.pattern_stride, plan.pattern_stride, plan.period,
              column < plan.period ? column : column % plan.period};
    }
    const index_t stride = nest_.axes[row_axes_].in[input];
    return {values + row * stride + (plan.period == 1 ? 0 : column * plan.size), stride,
            plan.period, 0};
  }

  void run_rows(const addresses& in, std::byte* out, index_t rows) {
    for (std::size_t i = 1; i < nest_.inputs; ++i) {
      if (operands_[i].period_axes > 0 && operands_[i].pattern_source != in[i]) {
        expand_patterns(i, in[i], rows);
      }
    }
    const map_nest::axis& row_axis = nest_.axes[row_axes_];
    const index_t strip_rows =
        steps_.size() == 1 ? rows : std::max<index_t>(strip_length_ / length_, 1);
    for (index_t row = 0; row < rows; row += strip_rows) {
      for (index_t column = 0, length = 0; column < length_; column += length) {
        length = std::min(strip_length_, length_ - column);
        // With braces, GCC would first zero the whole struct, which is slow.
        map_job job;
        job.in = in[0] + row * row_axis.in[0] + column * steps_[0].in_size;
        job.in_stride = row_axis.in[0];
        job.rows = std::min(strip_rows, rows - row);
        job.length = length;
        std::size_t input = 1;
        std::size_t strip = 0;
        for (const map_step& step : steps_) {
          const bool last = &step == &steps_.back();
          if (step.out_size != step.in_size) strip ^= 1;
          job.out = last ? out + row * row_axis.out + column * step.out_size : strips_[strip];
          job.out_stride = last ? row_axis.out : length * step.out_size;
          for (std::size_t k = 0; k < step.operands; ++k, ++input) {
            job.operands[k] = locate_operand(input, in[input], row, column);
          }
          step.run(step.function, job);
          job.in = job.out;
          job.in_stride = job.out_stride;
        }
      }
    }
  }

  std::span<const map_step> steps_;
  const map_nest& nest_;
  interleaver_cache& interleavers_;
  std::size_t row_axes_;
  index_t length_;
  index_t strip_length_;
  std::array<std::byte*, 2> strips_;
  std::array<operand_plan, max_inputs> operands_;
  index_t block_rows_;  // the rows whose patterns fit the scratch
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
