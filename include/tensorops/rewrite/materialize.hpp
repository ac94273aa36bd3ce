// The cost model: where fusing would recompute a result, or read it out of order, it is
// materialized instead. That means computed once, by an earlier stage, into an intermediate buffer.
#pragma once

#include <tensorops/nodes/memory_cursor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// Trees up to this depth can run with scratch on the stack.
inline constexpr int max_stack_scratch_depth = 8;

/// Results up to this size are stored in the arena.
inline index_t get_max_arena_result_bytes(const workspace& w) {
  return std::min<index_t>(w.tile_bytes() / 12, 2048);
}

/// The stage that stores `node` densely in its own order, with stride 0 on axes that only repeat.
inline stage make_stage(cursor& node) {
  stage result{&node, nullptr, node.shape(), {}};
  const axis_set repeated = node.repeated_axes();
  for (std::size_t axis = 0; axis < result.count.size(); ++axis) {
    if (repeated[axis]) result.count[axis] = 1;
  }
  set_dense_strides(result.strides, result.count, node.order(), node.element_size());
  for (std::size_t axis = 0; axis < result.count.size(); ++axis) {
    if (result.count[axis] == 1) result.strides[axis] = 0;
  }
  return result;
}

/// Computes the constant `node` now, into memory that all workers share.
TENSOROPS_RUNTIME cursor& fold_constant(workspace& w, cursor& node) {
  const stage folded = make_stage(node);
  std::byte* const data = w.compute_shared([&] {
    const index_t bytes = element_count(folded.count) * node.element_size();
    const target out{w.make_array<std::byte>(detail::to_size(bytes)).data(), folded.strides.data()};
    w.run_with_stack_scratch([&] { node.write({{}, folded.count}, out); });
    return out.data;
  });
  return open_memory(w, node.shape(), node.element_size(), data,
                     [&](std::size_t axis) { return folded.strides[axis]; });
}

/// A cursor on the result of `input` in memory. `rewrite` names the reason for `plan::describe`.
TENSOROPS_RUNTIME cursor& materialize(workspace& w, cursor& input,
                                      const char* rewrite = "materialize_reread") {
  if (input.memory() != nullptr || w.is_running()) return input;
  w.record_rewrite(rewrite);
  stage producer = make_stage(input);
  const index_t bytes = element_count(producer.count) * input.element_size();
  const bool fits_arena = bytes <= get_max_arena_result_bytes(w);
  if (fits_arena && input.is_constant() && input.traits().depth <= max_stack_scratch_depth / 2) {
    return fold_constant(w, input);
  }
  producer.output = &w.compute_shared([&] {
    return fits_arena ? memory_slot{w.make_array<std::byte>(detail::to_size(bytes)).data()}
                      : memory_slot{.heap_bytes = bytes};
  });
  if (!fits_arena) w.allow_heap();
  w.add_stage(producer);
  const char* const name = std::exchange(w.current.name, "intermediate");
  cursor& result = w.make<memory_cursor>(w, input.shape(), input.element_size(), *producer.output,
                                         producer.strides);
  w.current.name = name;
  return result;
}

/// The same, unless the evaluation reads only a small part of the operator that is being opened.
inline cursor& materialize_if_demanded(workspace& w, cursor& input, const char* rewrite) {
  return w.current.demand.fraction >= 0.25 ? materialize(w, input, rewrite) : input;
}

/// Whether an intermediate buffer for `node` would still be in the cache when it is read.
inline bool fits_cache(const cursor& node) {
  constexpr index_t max_cached_bytes = 2 << 20;
  return element_count(node.shape()) * node.element_size() <= max_cached_bytes;
}

/// Bounds the recursion of `write`, and so the stack. Well before that bound, tiles have become so
/// small that a buffer is faster if it stays in the cache.
inline cursor& limit_depth(workspace& w, cursor& input) {
  constexpr int max_depth = 16;
  constexpr int max_efficient_depth = 8;
  const int depth = input.traits().depth;
  if (depth < max_efficient_depth) return input;
  if (depth >= max_depth) return materialize(w, input, "materialize_deep");
  return fits_cache(input) ? materialize_if_demanded(w, input, "materialize_deep") : input;
}

inline std::span<cursor*> limit_depth(workspace& w, std::span<cursor*> inputs) {
  for (cursor*& input : inputs) input = &limit_depth(w, *input);
  return inputs;
}

/// For a consumer that reads overlapping bands of rows in ascending order of `row_axis`. A producer
/// with a row cache serves those only if its rows run the same way, and each further level of
/// caches recomputes more of the overlap.
inline cursor& prepare_row_input(workspace& w, cursor& input, std::size_t row_axis) {
  const cursor_traits& traits = input.traits();
  const bool streams = traits.row_cache_depth == 0 ||
                       (traits.row_cache_depth == 1 && std::cmp_equal(traits.row_axis, row_axis));
  return streams ? input : materialize_if_demanded(w, input, "materialize_out_of_order");
}

}  // namespace tensorops::inline TENSOROPS_ISA
