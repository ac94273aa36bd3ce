// The immutable, typed side of an operator. Opening it gives the cursor that does the work.
#pragma once

#include <tensorops/base/quant.hpp>
#include <tensorops/base/view.hpp>
#include <tensorops/expression/input_tuple.hpp>
#include <tensorops/expression/node_graph.hpp>
#include <tensorops/nodes/reopened_cursor.hpp>

#include <type_traits>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

struct erased_op;

template <class Container, class Node>
Container evaluate_as(const Node& node);

template <class Node>
concept has_erased_nodes = Node::contains_erased_nodes;

/// Passes each `any_expression` in `node` to `visitor`, but not those nested inside one.
template <class Node>
void visit_erased_nodes(const Node& node, demand parent, node_visitor& visitor) {
  if constexpr (has_erased_nodes<Node>) node.visit_erased(parent, visitor);
}

/// A lazy tensor of T. `Op` holds the operator's parameters and has
/// `cursor& open(workspace&, const dims& shape, cursor&... inputs) const`. It may also have
///   is_reusable       true if its cursor supports `begin_run` and reads no input when it is opened
///   selects_elements  true if each element of the result needs one element of the input
///   try_run_direct    see plan/direct_path.hpp
template <class T, bool Quantized, class Op, class... Inputs>
class expression {
 public:
  using value_type = T;
  static constexpr bool is_quantized = Quantized;
  static constexpr bool contains_erased_nodes =
      std::is_same_v<Op, erased_op> || (has_erased_nodes<Inputs> || ...);

  template <class... Arguments>
  expression(const char* name, const dims& shape, tensorops::quant q, Op op, Arguments&&... inputs)
      : shape_(shape),
        name_(name),
        quant_(q),
        op_(std::move(op)),
        inputs_{{Inputs(std::forward<Arguments>(inputs))}...} {
    detail::check_shape(name, shape_, size_of<T>);
  }

  [[nodiscard]] const dims& shape() const { return shape_; }

  [[nodiscard]] tensorops::quant quant() const
    requires Quantized
  {
    return quant_;
  }

  [[nodiscard]] const Op& get_op() const { return op_; }
  [[nodiscard]] const input_tuple<Inputs...>& get_inputs() const { return inputs_; }

  cursor& open(workspace& w) const {
    const index_t count = element_count(shape_);
    if (count == 0) return open_empty(w, shape_, size_of<T>);
    const workspace::open_state parent = w.current;
    const demand own = parent.demand.get_input_demand(count);
    w.current.demand = get_demand_on_inputs(own);
    const auto open_with = [&](auto&&... inputs) -> cursor& {
      w.current.name = name_;
      w.current.demand = own;
      return open_op(w, limit_depth(w, inputs)...);
    };
    cursor& result = inputs_.apply(
        [&](const Inputs&... inputs) -> cursor& { return open_with(open_input(w, inputs)...); });
    w.current = parent;
    return result;
  }

  void visit_erased(demand parent, node_visitor& visitor) const {
    const index_t count = element_count(shape_);
    if (count == 0) return;
    const demand own = parent.get_input_demand(count);
    if constexpr (std::is_same_v<Op, erased_op>) {
      visitor.visit(*op_.node, own.fraction);
    } else {
      inputs_.apply([&](const Inputs&... inputs) {
        (visit_erased_nodes(inputs, get_demand_on_inputs(own), visitor), ...);
      });
    }
  }

  template <result_container Container>
  operator Container() const {
    return evaluate_as<Container>(*this);
  }

 private:
  static demand get_demand_on_inputs(demand own) {
    if constexpr (requires { requires Op::selects_elements; }) own.fraction = 0;
    return own;
  }

  cursor& open_op(workspace& w, auto&&... inputs) const {
    if constexpr (!requires { requires Op::is_reusable; }) {
      if (w.is_plan() || !(inputs.is_constant() && ...)) {
        return w.make<reopened_cursor>(w, shape_, size_of<T>,
                                       std::initializer_list<cursor*>{&inputs...}, &op_, reopen);
      }
    }
    return op_.open(w, shape_, inputs...);
  }

  static cursor& reopen(workspace& w, const void* op, const dims& shape,
                        std::span<cursor* const> inputs) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> cursor& {
      return static_cast<const Op*>(op)->open(w, shape, *inputs[I]...);
    }(std::index_sequence_for<Inputs...>{});
  }

  dims shape_;
  const char* name_;
  tensorops::quant quant_;
  [[no_unique_address]] Op op_;
  input_tuple<Inputs...> inputs_;
};

/// Opens `*node`, a `Node` at the root of an expression.
template <class Node>
cursor& open_root(workspace& w, const void* node) {
  if constexpr (has_erased_nodes<Node>) {
    open_node_graph(w, node, [](const void* root, node_visitor& visitor) {
      visit_erased_nodes(*static_cast<const Node*>(root), {}, visitor);
    });
  }
  return open_input(w, *static_cast<const Node*>(node));
}

}  // namespace tensorops::inline TENSOROPS_ISA
