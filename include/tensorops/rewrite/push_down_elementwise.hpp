// push_down_elementwise: an elementwise step moves below a concat or an upsample. So
// prelu(concat(upsample(a), b)) runs as concat(upsample(prelu(a)), prelu(b)), in one pass.
#pragma once

#include <tensorops/kernels/elementwise/map_step.hpp>
#include <tensorops/nodes/memory_cursor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// A lazy operand cannot be split, and work in place must stay at its own indices. Each level of
/// `input` multiplies the number of copies of the step, so its depth is limited.
inline bool can_push_down(const kernels::map_step& step, const cursor& input,
                          std::span<cursor* const> operands) {
  constexpr int max_depth = 5;
  for (const cursor* operand : operands) {
    if (operand->memory() == nullptr || operand->destination_overlap() != overlap::none) {
      return false;
    }
  }
  return step.in_size == step.out_size && step.kind != kernels::step_kind::user_code &&
         input.memory() == nullptr && input.traits().depth <= max_depth;
}

/// The part of `operand`, which is in memory, that has `shape` and begins at `start` on `axis`.
inline cursor& slice_operand(workspace& w, cursor& operand, const dims& shape, std::size_t axis,
                             index_t start) {
  const index_t* const strides = operand.memory()->strides;
  return w.make<memory_cursor>(w, *memory_cursor::from(operand))
      .set_view(shape, start * strides[axis], strides, skipped_elements::unreadable);
}

}  // namespace tensorops::inline TENSOROPS_ISA
