// An evaluation is a sequence of stages. Each writes one fused cursor tree to memory.
#pragma once

#include <tensorops/base/dims.hpp>

namespace tensorops::inline TENSOROPS_ISA {

class cursor;

/// A buffer whose address is unknown at open time: a plan's input, or an intermediate result.
/// All workers share it.
struct memory_slot {
  std::byte* address = nullptr;
  index_t heap_bytes = 0;    // of an intermediate result that is too large for the arena
  index_t last_reader = -1;  // the index of the last stage that reads it
};

struct stage {
  cursor* root;
  memory_slot* output;  // null for the last stage, which writes the destination
  dims count;           // the root's shape, with 1 on axes that only repeat
  per_axis strides;     // of `output`
};

/// How much of a node's result the evaluation reads.
struct demand {
  double fraction = 1;
  double element_count = 0;

  /// The demand that this node puts on an input with `input_count` elements.
  [[nodiscard]] demand get_input_demand(index_t input_count) const {
    const auto total = static_cast<double>(input_count);
    if (fraction >= 1 || element_count >= total) return {1, total};
    if (element_count > fraction * total) return {element_count / total, element_count};
    return {fraction, fraction * total};
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA
