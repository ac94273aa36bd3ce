// fuse_bias: the int32 addition below a requantization becomes an operand of its kernel.
#pragma once

#include <tensorops/nodes/map_cursor.hpp>
#include <tensorops/nodes/memory_cursor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

struct biased_accumulators {
  cursor& accumulators;
  cursor& bias;
};

/// Two cursors of int32 whose sum is `x`. The bias is 0 unless `x` is a single addition.
inline biased_accumulators split_bias(workspace& w, cursor& x) {
  if (map_cursor* const chain = x.as_map()) {
    const map_program& program = chain->get_program();
    if (program.steps().size() == 1 && program.steps()[0].kind == kernels::step_kind::add_int32) {
      w.record_rewrite("fuse_bias");
      return {*program.inputs()[0], *program.inputs()[1]};
    }
  }
  static constexpr std::int32_t zero = 0;
  return {x, open_constant(w, x.shape(), &zero, size_of<std::int32_t>)};
}

}  // namespace tensorops::inline TENSOROPS_ISA
