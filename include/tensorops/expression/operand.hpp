// The operands that ops accept, and how an expression stores them.
#pragma once

#include <tensorops/base/view.hpp>
#include <tensorops/expression/expression.hpp>

#include <type_traits>
#include <utility>

namespace tensorops {

/// Specialize it to make a type with strided memory an operand and a destination:
/// `static view<T> view_of(X&)`, and the same with `const`. Lvalues are borrowed, rvalues owned.
template <class X>
struct memory_adapter;

template <class T>
struct memory_adapter<view<T>> {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers pass lvalues
  TENSOROPS_PER_ISA static const view<T>& view_of(const view<T>& v) { return v; }
};

/// Specialize it for an operand without memory: `static auto hold(X&&)` returns an expression.
template <class X>
struct lazy_adapter;

inline namespace TENSOROPS_ISA {

template <class X>
concept has_memory = requires(X& x) { memory_adapter<std::remove_cvref_t<X>>::view_of(x); };

template <class X>
concept is_expression = requires(const std::remove_cvref_t<X>& x, workspace& w) {
  { x.open(w) } -> std::same_as<cursor&>;
};

template <class X>
concept operand =
    is_expression<X> || has_memory<X> || requires { sizeof(lazy_adapter<std::remove_cvref_t<X>>); };

template <class X>
inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_view<view<T>> = true;

/// The operands for which this library defines operators such as + and <<.
template <class X>
concept own_operand = is_expression<X> || is_view<std::remove_cvref_t<X>>;

template <has_memory X>
decltype(auto) view_of(X& x) {
  return memory_adapter<std::remove_cv_t<X>>::view_of(x);
}

/// Borrows a view without its element type, so that the code that takes it is compiled once.
template <class Void>
struct untyped_view {
  Void* data;
  const dims& shape;
  const dims& strides;
  index_t element_size;

  template <class T>
  explicit untyped_view(const view<T>& v)
      : data(v.data()), shape(v.shape()), strides(v.strides()), element_size(size_of<T>) {}

  untyped_view(Void* address, const dims& extents, const dims& element_strides, index_t size)
      : data(address), shape(extents), strides(element_strides), element_size(size) {}

  /// The stride of an axis of extent 1 may be anything, so it becomes 0.
  [[nodiscard]] index_t get_byte_stride(std::size_t axis) const {
    return shape[axis] > 1 ? strides[axis] * element_size : 0;
  }

  void get_byte_strides(per_axis& result) const {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      result[axis] = get_byte_stride(axis);
      detail::prevent_vectorization();
    }
  }
};

/// A plan copies the values of `leaf`, because its function captured them.
inline cursor& copy_if_captured(workspace& w, cursor& leaf) {
  return w.is_plan() && !w.is_running() ? fold_constant(w, leaf) : leaf;
}

TENSOROPS_RUNTIME cursor& open_view(workspace& w, const untyped_view<const void>& v) {
  if (element_count(v.shape) == 0) return open_empty(w, v.shape, v.element_size);
  return copy_if_captured(w, open_memory(w, v.shape, v.element_size, v.data, [&](std::size_t axis) {
                            return v.get_byte_stride(axis);
                          }));
}

template <class T>
cursor& open_input(workspace& w, const view<T>& v) {
  return open_view(w, untyped_view<const void>(v));
}

template <class Node>
decltype(auto) open_input(workspace& w, const Node& node) {
  return node.open(w);
}

template <class Container>
struct owned_op {
  static constexpr bool is_reusable = true;
  Container container;

  cursor& open(workspace& w, const dims& /*shape*/) const {
    const auto values = view_of(container);
    return open_input(w, w.make<std::remove_const_t<decltype(values)>>(values));
  }
};

/// The node that an expression keeps for an operand: a view of const elements, or an expression.
template <operand X>
decltype(auto) hold(X&& x) {
  using plain = std::remove_cvref_t<X>;
  if constexpr (is_expression<X>) {
    return std::forward<X>(x);
  } else if constexpr (!has_memory<X>) {
    return lazy_adapter<plain>::hold(std::forward<X>(x));
  } else {
    using T = typename std::remove_cvref_t<decltype(view_of(x))>::value_type;
    if constexpr (std::is_same_v<plain, view<const T>>) {
      return std::forward<X>(x);
    } else if constexpr (std::is_lvalue_reference_v<X> || is_view<plain>) {
      return view<const T>(view_of(x));
    } else {
      const dims shape = view_of(x).shape();
      return expression<T, false, owned_op<plain>>("operand", shape, {}, {std::forward<X>(x)});
    }
  }
}

template <class X>
using node_of = std::remove_cvref_t<decltype(hold(std::declval<X>()))>;

template <class X>
using element_of = typename node_of<X>::value_type;

template <class X>
concept quantized_operand = node_of<X>::is_quantized;

/// A node's quant, or the default one if it has none.
template <class Node>
quant quant_of(const Node& node) {
  if constexpr (quantized_operand<Node>) {
    return node.quant();
  } else {
    return {};
  }
}

/// An expression of plain T over held `inputs`.
template <class T, class Op, class... Inputs>
auto make_expression(const char* name, const dims& shape, Op op, Inputs&&... inputs) {
  return expression<T, false, Op, std::remove_cvref_t<Inputs>...>(name, shape, {}, std::move(op),
                                                                  std::forward<Inputs>(inputs)...);
}

/// An expression of codes of T over held `inputs`.
template <class T, class Op, class... Inputs>
auto make_quantized(const char* name, const dims& shape, quant q, Op op, Inputs&&... inputs) {
  detail::check_quant<T>(name, q);
  return expression<T, true, Op, std::remove_cvref_t<Inputs>...>(name, shape, q, std::move(op),
                                                                 std::forward<Inputs>(inputs)...);
}

/// An expression with the element type and quant of the first of its held inputs.
template <class Op, class First, class... Rest>
auto make_like(const char* name, const dims& shape, Op op, First&& first, Rest&&... rest) {
  using node = std::remove_cvref_t<First>;
  const quant q = quant_of(first);
  return expression<typename node::value_type, quantized_operand<node>, Op, node,
                    std::remove_cvref_t<Rest>...>(
      name, shape, q, std::move(op), std::forward<First>(first), std::forward<Rest>(rest)...);
}

/// Passes on a held node as it was given: moved if `hold` made it or got an rvalue.
#define TENSOROPS_PASS(node) std::forward<decltype(node)>(node)

}  // namespace TENSOROPS_ISA
}  // namespace tensorops
