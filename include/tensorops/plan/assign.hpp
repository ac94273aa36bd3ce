// assign(dst, e) computes e into dst, as if all of e were read first.
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/plan/direct_path.hpp>
#include <tensorops/plan/executor.hpp>

#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA {

/// Checks that `dst` can hold a result of `shape`, and sets `strides` to its strides in bytes.
inline void check_destination(const char* caller, const untyped_view<void>& dst, const dims& shape,
                              const tuning& settings, per_axis& strides) {
  if (settings.tile_bytes < 1) fail(caller, ": tile_bytes is ", settings.tile_bytes, ", below 1");
  if (dst.shape != shape) {
    fail(caller, ": the destination has shape ", dst.shape, ", but the expression ", shape);
  }
  if (element_count(shape) == 0) return;
  dst.get_byte_strides(strides);
  if (!has_unique_addresses(strides.data(), shape, dst.element_size)) {
    fail(caller, ": the destination's strides ", dst.strides, " could make elements of shape ",
         shape, " share memory");
  }
}

/// `is_new` says that `dst` was allocated after the expression was built, so they cannot overlap.
TENSOROPS_RUNTIME void evaluate(const untyped_view<void>& dst, erased_root root, const dims& shape,
                                const tuning& settings, const scheduler* tasks, bool is_new) {
  per_axis strides;
  check_destination("assign", dst, shape, settings, strides);
  if (element_count(shape) == 0) return;
  const target out{static_cast<std::byte*>(dst.data), strides.data()};
  const address_range destination(out, shape, dst.element_size);
  const evaluation_context context{settings, is_new ? nullptr : &destination, 0, {}};
  executor stages(context, root, strides.data());
  stages.begin_run();
  stages.run(out.data, stages.get_root().destination_overlap() == overlap::other_index, tasks);
}

template <class T, class Node>
constexpr void check_destination_type() {
  static_assert(!std::is_const_v<T>, "tensorops: the destination is const");
  static_assert(std::is_same_v<std::remove_const_t<T>, typename Node::value_type>,
                "tensorops: mixed element types; the destination's must be the expression's");
}

template <class T, class Node>
void assign_node(const view<T>& dst, const Node& node, const scheduler* tasks,
                 const tuning& settings, bool is_new = false) {
  check_destination_type<T, Node>();
  const untyped_view<void> untyped(dst);
  if (settings.tile_bytes >= max_direct_bytes && try_assign_directly(untyped, node)) return;
  evaluate(untyped, {open_root<Node>, &node}, node.shape(), settings, tasks, is_new);
}

template <has_memory Dst, operand E>
void assign(Dst&& dst, const E& e, const tuning& settings = {}) {
  assign_node(view_of(dst), hold(e), nullptr, settings);
}

/// `policy` is `threads{n}`, or the caller's thread pool.
template <has_memory Dst, operand E, execution_policy Policy>
void assign(Dst&& dst, const E& e, Policy&& policy, const tuning& settings = {}) {
  with_scheduler("assign", policy, [&](const scheduler& tasks) {
    assign_node(view_of(dst), hold(e), &tasks, settings);
  });
}

template <class Container, class Node>
Container evaluate_as(const Node& node) {
  Container result = result_adapter<Container>::allocate(node.shape());
  assign_node(view_of(result), node, nullptr, {}, true);
  return result;
}

}  // namespace tensorops::inline TENSOROPS_ISA
