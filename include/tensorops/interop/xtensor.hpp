// xtensor's containers, views and expressions as operands, and its containers as results.
#pragma once

#include <tensorops/plan/assign.hpp>
#include <tensorops/rewrite/fold_views.hpp>

#if !__has_include(<xtensor/core/xtensor_config.hpp>)
#include "tensorops needs xtensor 0.27 or newer"
#endif
#include <xtensor/core/xtensor_config.hpp>
#if XTENSOR_VERSION_MAJOR == 0 && XTENSOR_VERSION_MINOR < 27
#include "tensorops needs xtensor 0.27 or newer"
#endif

#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/generators/xgenerator.hpp>
#include <xtensor/views/xbroadcast.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace tensorops {
namespace detail {

template <class X>
concept xtensor_expression = xt::is_xexpression<X>::value;

// The storage of reshape_view and flatten has no data(), but its iterator is a pointer if their
// operand is dense.
template <class X>
concept xtensor_with_strides = xtensor_expression<X> && requires(const X& x) {
  x.data_offset();
  x.strides();
  { x.storage().begin() } -> std::contiguous_iterator;
};

template <class X>
inline constexpr bool is_broadcast_of_memory = false;
template <class Operand, class Shape>
inline constexpr bool is_broadcast_of_memory<xt::xbroadcast<Operand, Shape>> =
    xtensor_with_strides<std::remove_cvref_t<Operand>>;

template <class X>
concept xtensor_with_memory = xtensor_with_strides<X> || is_broadcast_of_memory<X>;

}  // namespace detail

template <detail::xtensor_with_memory X>
struct memory_adapter<X> {
  TENSOROPS_PER_ISA static auto view_of(auto& x) {
    if constexpr (detail::xtensor_with_strides<X>) {
      return view(std::to_address(x.storage().begin()) + x.data_offset(), dims(x.shape()),
                  dims(x.strides()));
    } else {
      const auto values = tensorops::view_of(x.expression());
      const dims shape(x.shape());
      dims strides = dims::filled(shape.size() - values.shape().size(), 0);
      for (std::size_t axis = 0; axis < values.shape().size(); ++axis) {
        strides.push_back(values.shape()[axis] > 1 ? values.strides()[axis] : 0);
      }
      return view(values.data(), shape, strides);
    }
  }
};

template <class Storage, xt::layout_type Layout, class Shape, class Tag>
struct result_adapter<xt::xarray_container<Storage, Layout, Shape, Tag>> {
  using container = xt::xarray_container<Storage, Layout, Shape, Tag>;
  TENSOROPS_PER_ISA static container allocate(const dims& shape) {
    return container::from_shape(shape);
  }
};

template <class Storage, std::size_t Rank, xt::layout_type Layout, class Tag>
struct result_adapter<xt::xtensor_container<Storage, Rank, Layout, Tag>> {
  using container = xt::xtensor_container<Storage, Rank, Layout, Tag>;

  TENSOROPS_PER_ISA static container allocate(const dims& shape) {
    if (shape.size() != Rank) {
      fail("eval: shape ", shape, " does not have the xtensor's rank, ", Rank);
    }
    return container::from_shape(shape);
  }
};

inline namespace TENSOROPS_ISA {

/// Evaluates one element at a time. Its operands are unknown, so they may overlap the destination.
template <class X>
class xexpression_cursor final : public cursor {
  using T = std::remove_cv_t<typename X::value_type>;

 public:
  xexpression_cursor(workspace& w, const dims& shape, const X* x)
      : cursor(w, shape, size_of<T>,
               w.destination() != nullptr ? overlap::other_index : overlap::none),
        x_(x) {}

  void write(const box& region, const target& out) override {
    const std::size_t rank = region.count.size();
    for_each_tile(region, dims::filled(rank, 1), order(), [&](const box& element) {
      std::array<std::size_t, max_rank> index{};
      std::transform(element.start.begin(), element.start.end(), index.begin(), detail::to_size);
      const T value = x_->element(index.data(), index.data() + rank);
      std::memcpy(locate(out, region.start, element).data, &value, sizeof(T));
    });
  }

 private:
  const X* x_;
};

/// `Held` is the expression, or a pointer to it.
template <class X, class Held>
struct xexpression_op {
  static constexpr bool is_reusable = true;
  Held held;

  cursor& open(workspace& w, const dims& shape) const {
    if constexpr (std::is_pointer_v<Held>) {
      return copy_if_captured(w, w.make<xexpression_cursor<X>>(w, shape, held));
    } else {
      return copy_if_captured(w, w.make<xexpression_cursor<X>>(w, shape, std::addressof(held)));
    }
  }
};

/// Allocates an xt::xarray, and computes `e` into it.
template <operand E>
xt::xarray<element_of<E>> eval(E&& e) {
  return evaluate_as<xt::xarray<element_of<E>>>(hold(e));
}

/// Borrows a node, which an expression would copy.
template <class Node>
struct node_reference {
  static constexpr bool contains_erased_nodes = has_erased_nodes<Node>;
  const Node* node;

  cursor& open(workspace& w) const { return open_input(w, *node); }

  void visit_erased(demand parent, node_visitor& visitor) const {
    visit_erased_nodes(*node, parent, visitor);
  }
};

/// Computes one element of a node for each call.
template <class Node>
struct element_function {
  using value_type = typename Node::value_type;
  Node node;

  value_type operator()(auto... index) const {
    const std::array<index_t, sizeof...(index)> indices{static_cast<index_t>(index)...};
    return element(indices.begin(), indices.end());
  }

  // As everywhere in xtensor, indices align with the last axes, and an extent of 1 broadcasts.
  template <class Iterator>
  value_type element(Iterator first, Iterator last) const {
    const dims& shape = node.shape();
    axis_map selection = axis_map::identity(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0 && last != first;) {
      --last;
      if (shape[axis] > 1) selection.origin[axis] = static_cast<index_t>(*last);
    }
    value_type value;
    const dims unit_shape = dims::filled(shape.size(), 1);
    assign_node(view<value_type>(&value, unit_shape),
                make_expression<value_type>("as_xexpression", unit_shape, remap_op{selection},
                                            node_reference<Node>{&node}),
                nullptr, {}, true);
    return value;
  }
};

/// A lazy xtensor expression that computes `e` one element at a time. To use all of them, `eval` is
/// far faster.
template <operand E>
auto as_xexpression(E&& e) {
  element_function<node_of<E>> function{hold(std::forward<E>(e))};
  const xt::dynamic_shape<std::size_t> shape(function.node.shape().begin(),
                                             function.node.shape().end());
  using generator =
      xt::xgenerator<decltype(function), element_of<E>, xt::dynamic_shape<std::size_t>>;
  return generator(std::move(function), shape);
}

}  // namespace TENSOROPS_ISA

template <detail::xtensor_expression X>
  requires(!detail::xtensor_with_memory<X>)
struct lazy_adapter<X> {
  template <class Given>
  TENSOROPS_PER_ISA static auto hold(Given&& x) {
    using T = std::remove_cv_t<typename X::value_type>;
    const dims shape(x.shape());
    if constexpr (std::is_lvalue_reference_v<Given>) {
      return make_expression<T>("operand", shape, xexpression_op<X, const X*>{std::addressof(x)});
    } else {
      return make_expression<T>("operand", shape, xexpression_op<X, X>{std::forward<Given>(x)});
    }
  }
};

}  // namespace tensorops
