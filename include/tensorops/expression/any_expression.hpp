// One type for any operand, for graphs that are built at run time.
#pragma once

#include <tensorops/expression/operand.hpp>

#include <memory>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

/// The deepest nesting of `any_expression`.
inline constexpr index_t max_expression_depth = 65536;

template <class Node>
class typed_node final : public erased_node {
 public:
  explicit typed_node(Node&& node)
      : erased_node(element_count(node.shape()) * size_of<typename Node::value_type>,
                    get_checked_depth(node)),
        node_(std::move(node)) {}

  [[nodiscard]] const Node& get_node() const { return node_; }
  cursor& open(workspace& w) const override { return open_input(w, node_); }

  void visit_children(demand parent, node_visitor& visitor) const override {
    visit_erased_nodes(node_, parent, visitor);
  }

 private:
  static index_t get_checked_depth(const Node& node) {
    index_t depth = 0;
    function_visitor find_deepest([&depth](const erased_node& child, double /*fraction*/) {
      depth = std::max(depth, child.get_depth() + 1);
    });
    visit_erased_nodes(node, {}, find_deepest);
    if (depth > max_expression_depth) {
      fail("any_expression: the nesting depth exceeds max_expression_depth ", max_expression_depth);
    }
    return depth;
  }

  Node node_;
};

template <class Node>
std::shared_ptr<const erased_node> erase_node(Node node) {
  const erased_node* const erased = new typed_node<Node>(std::move(node));
  return {erased, erased_node::release};
}

struct erased_op {
  static constexpr bool is_reusable = true;
  std::shared_ptr<const erased_node> node;

  cursor& open(workspace& w, const dims& /*shape*/) const { return open_erased(w, *node); }
};

/// Holds its operand on the heap, and shares it between copies. It fuses like any other expression.
template <class T, bool Quantized>
class any_operand : public expression<T, Quantized, erased_op> {
  using base = expression<T, Quantized, erased_op>;

 public:
  template <class X>
    requires(!std::same_as<std::remove_cvref_t<X>, any_operand> && operand<X> &&
             std::same_as<element_of<X>, T> && quantized_operand<X> == Quantized)
  any_operand(X&& x) : base(erase<node_of<X>>(hold(std::forward<X>(x)))) {}

 private:
  template <class Node>
  static base erase(Node node) {
    const dims shape = node.shape();
    const quant q = quant_of(node);
    return base("any_expression", shape, q, erased_op{erase_node(std::move(node))});
  }
};

template <class T>
using any_expression = any_operand<T, false>;

template <class T>
using any_quantized = any_operand<T, true>;

}  // namespace tensorops::inline TENSOROPS_ISA
