// Type-erased nodes, which may be shared and deeply nested. Nothing here recurses over them.
#pragma once

#include <tensorops/nodes/shared_cursor.hpp>
#include <tensorops/rewrite/materialize.hpp>

#include <algorithm>
#include <cstdint>

namespace tensorops::inline TENSOROPS_ISA {

class erased_node;

/// Receives the erased nodes that a typed expression holds, with the fraction that it reads of
/// each.
class node_visitor {
 public:
  virtual void visit(const erased_node& node, double fraction) = 0;

 protected:
  ~node_visitor() = default;
};

/// What an `any_expression` points to.
class erased_node {
 public:
  erased_node(const erased_node&) = delete;
  erased_node& operator=(const erased_node&) = delete;

  virtual cursor& open(workspace& w) const = 0;
  virtual void visit_children(demand parent, node_visitor& visitor) const = 0;

  [[nodiscard]] index_t get_result_bytes() const { return result_bytes_; }
  [[nodiscard]] index_t get_depth() const { return depth_; }

  /// Deletes `node`. Children that this releases are queued, and deleted by the same loop.
  static void release(const erased_node* node) {
    thread_local const erased_node* queue = nullptr;
    thread_local bool is_releasing = false;
    node->next_released_ = std::exchange(queue, node);
    if (std::exchange(is_releasing, true)) return;
    while (queue != nullptr) delete std::exchange(queue, queue->next_released_);
    is_releasing = false;
  }

 protected:
  erased_node(index_t result_bytes, index_t depth) : result_bytes_(result_bytes), depth_(depth) {}
  virtual ~erased_node() = default;

 private:
  index_t result_bytes_;
  index_t depth_;
  mutable const erased_node* next_released_ = nullptr;
};

template <class Function>
class function_visitor final : public node_visitor {
 public:
  explicit function_visitor(Function function) : function_(function) {}
  void visit(const erased_node& node, double fraction) override { function_(node, fraction); }

 private:
  Function function_;
};

/// Opens each erased node of an expression once, children first.
class node_graph {
 public:
  using root_visitor = void (*)(const void* root, node_visitor& visitor);

  node_graph(workspace& w, const void* root, root_visitor visit_root) : workspace_(w) {
    sort_topologically(root, visit_root);
    propagate_demand(root, visit_root);
    w.current.graph = this;
    for (entry* node = first_; node != nullptr; node = node->next) open(*node);
    w.current.demand = {};
  }

  /// A cursor for one parent of `node`, or null if `node` is not part of the graph.
  cursor* take_cursor(const erased_node& node) {
    const entry* const found = buckets_.empty() ? nullptr : find_bucket(node);
    if (found == nullptr || found->opened == nullptr) return nullptr;
    return found->parent_count == 1 ? found->opened : &open_shared(workspace_, *found->opened);
  }

 private:
  struct entry {
    const erased_node* node;
    entry* previous = nullptr;  // in topological order
    entry* next = nullptr;
    cursor* opened = nullptr;
    double fraction = 0;  // summed over the parents
    index_t parent_count = 0;
    int recomputed_ancestors = 0;  // shared nodes above it that are not materialized
    bool is_expanded = false;
    bool is_materialized = false;
  };

  struct stack_item {
    entry* node;
    stack_item* below;
    bool is_exit;
  };

  // Open addressing with linear probing.
  [[nodiscard]] entry*& find_bucket(const erased_node& node) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::size_t index = reinterpret_cast<std::uintptr_t>(&node) * golden_ratio >> 32;
    while (true) {
      entry*& bucket = buckets_[index++ & (buckets_.size() - 1)];
      if (bucket == nullptr || bucket->node == &node) return bucket;
    }
  }

  entry& find_or_insert(const erased_node& node) {
    if (2 * size_ >= buckets_.size()) {
      const std::span<entry*> old_buckets = buckets_;
      buckets_ = workspace_.make_array<entry*>(std::max<std::size_t>(4 * buckets_.size(), 8));
      std::ranges::fill(buckets_, nullptr);
      for (entry* moved : old_buckets) {
        if (moved != nullptr) find_bucket(*moved->node) = moved;
      }
    }
    entry*& bucket = find_bucket(node);
    if (bucket == nullptr) {
      bucket = &workspace_.make<entry>(entry{&node});
      ++size_;
    }
    return *bucket;
  }

  // A depth-first search. Its post-order keeps few intermediate results alive at a time.
  void sort_topologically(const void* root, root_visitor visit_root) {
    stack_item* top = nullptr;
    function_visitor push([&](const erased_node& node, double /*fraction*/) {
      entry& child = find_or_insert(node);
      ++child.parent_count;
      top = &workspace_.make<stack_item>(stack_item{&child, top, false});
    });
    visit_root(root, push);
    while (top != nullptr) {
      entry& node = *top->node;
      if (!std::exchange(node.is_expanded, true)) {
        top->is_exit = true;
        node.node->visit_children({}, push);
        continue;
      }
      if (std::exchange(top, top->below)->is_exit) {
        node.previous = last_;
        (last_ != nullptr ? last_->next : first_) = &node;
        last_ = &node;
      }
    }
  }

  // A shared node is materialized if its parents together read more than all of it. Parents that
  // read disjoint parts share its cursor instead, but not at so many levels that requests multiply.
  void propagate_demand(const void* root, root_visitor visit_root) {
    constexpr int max_recomputed_levels = 3;
    constexpr index_t max_optional_bytes = index_t{1} << 30;
    int recomputed_ancestors = 0;
    function_visitor add_demand([&](const erased_node& node, double fraction) {
      entry& child = *find_bucket(node);
      child.fraction += fraction;
      child.recomputed_ancestors = std::max(child.recomputed_ancestors, recomputed_ancestors);
    });
    visit_root(root, add_demand);
    for (entry* node = last_; node != nullptr; node = node->previous) {
      const bool is_shared = node->parent_count > 1;
      const bool is_huge = node->node->get_result_bytes() > max_optional_bytes;
      node->is_materialized =
          is_shared && ((node->fraction > 1.01 && !is_huge) ||
                        node->recomputed_ancestors >= max_recomputed_levels * (is_huge ? 2 : 1));
      node->fraction = node->is_materialized ? 1 : std::min(node->fraction, 1.0);
      recomputed_ancestors =
          node->is_materialized ? 0 : node->recomputed_ancestors + (is_shared ? 1 : 0);
      node->node->visit_children({node->fraction}, add_demand);
    }
  }

  void open(entry& node) {
    workspace_.current.demand = {node.fraction};
    cursor& result = node.node->open(workspace_);
    node.opened =
        node.is_materialized ? &materialize(workspace_, result, "materialize_shared") : &result;
  }

  workspace& workspace_;
  std::span<entry*> buckets_;
  std::size_t size_ = 0;
  entry* first_ = nullptr;
  entry* last_ = nullptr;
};

TENSOROPS_RUNTIME void open_node_graph(workspace& w, const void* root,
                                       node_graph::root_visitor visit_root) {
  w.make<node_graph>(w, root, visit_root);
}

TENSOROPS_RUNTIME cursor& open_erased(workspace& w, const erased_node& node) {
  cursor* const opened = w.current.graph != nullptr ? w.current.graph->take_cursor(node) : nullptr;
  return opened != nullptr ? *opened : node.open(w);
}

}  // namespace tensorops::inline TENSOROPS_ISA
