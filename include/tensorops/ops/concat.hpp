// concat(axis, xs...) joins inputs that agree on all other axes. stack(axis, xs...) joins inputs of
// one shape along a new axis. Both also take a run-time list of at least one input.
// With an output quant after the axis, each input is requantized to it; without, quants must agree.
#pragma once

#include <tensorops/expression/operand_list.hpp>
#include <tensorops/nodes/concat_cursor.hpp>
#include <tensorops/ops/quantize.hpp>
#include <tensorops/plan/direct_path.hpp>
#include <tensorops/rewrite/fold_views.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// Checks the inputs one by one, and computes the result's shape.
class concat_shape {
 public:
  enum class kind : std::uint8_t { concat, stack };

  concat_shape(kind operation, index_t axis)
      : requested_axis_(axis), stacks_(operation == kind::stack) {}

  TENSOROPS_NOINLINE void add(const dims& input, quant q) {
    if (count_ == 0) {
      if (stacks_ && input.size() == max_rank) {
        fail("stack: input rank ", input.size(), " plus the new axis exceeds max_rank ", max_rank);
      }
      axis_ = checked_axis(name(), requested_axis_, input.size() + (stacks_ ? 1 : 0));
      first_ = input;
      quant_ = q;
    }
    bool matches = input.size() == first_.size();
    for (std::size_t axis = 0; matches && axis < input.size(); ++axis) {
      matches = input[axis] == first_[axis] || (!stacks_ && axis == axis_);
    }
    if (!matches) {
      fail(name(), ": input ", count_, " has shape ", input, ", which does not match input 0's ",
           first_, " on axis ", requested_axis_);
    }
    if (q != quant_) {
      fail(name(), ": input ", count_, " has quant ", q, ", but input 0 has ", quant_,
           "; pass an output quant");
    }
    const index_t extent = stacks_ ? 1 : input[axis_];
    if (extent > detail::max_index - extent_) {
      fail(name(), ": the extent of axis ", requested_axis_, " overflows");
    }
    extent_ += extent;
    ++count_;
  }

  [[nodiscard]] dims result() const {
    if (count_ == 0) fail(name(), ": the list of inputs is empty");
    dims shape = first_;
    if (stacks_) {
      shape.push_back(0);
      for (std::size_t axis = first_.size(); axis > axis_; --axis) shape[axis] = shape[axis - 1];
    }
    shape[axis_] = extent_;
    return shape;
  }

  [[nodiscard]] const char* name() const { return stacks_ ? "stack" : "concat"; }
  [[nodiscard]] quant common_quant() const { return quant_; }
  [[nodiscard]] std::size_t axis() const { return axis_; }
  [[nodiscard]] bool stacks() const { return stacks_; }

 private:
  dims first_;
  quant quant_;
  index_t requested_axis_;
  index_t extent_ = 0;
  std::size_t axis_ = 0;
  std::size_t count_ = 0;
  bool stacks_;
};

struct concat_op {
  static constexpr bool is_reusable = true;
  std::size_t axis;
  bool stacks;

  bool try_run_direct(const dense_output& out,
                      const std::same_as<dense_input> auto&... inputs) const {
    constexpr index_t max_rows = 32;
    index_t rows = 1;
    for (std::size_t outer = 0; outer < axis; ++outer) rows *= (*out.shape)[outer];
    if (rows > max_rows || !(is_disjoint(out, inputs) && ...)) return false;
    const index_t row_bytes = out.bytes / rows;
    std::byte* next = out.data;
    for (const dense_input* input : {&inputs...}) {
      const index_t size = input->bytes / rows;
      kernels::copy_rows(input->data, next, size, {rows, size, row_bytes});
      next += size;
    }
    return true;
  }

  TENSOROPS_NOINLINE cursor& open(workspace& w, const dims& shape,
                                  std::span<cursor*> inputs) const {
    if (stacks) {
      dims& input_shape = w.make<dims>(shape);
      input_shape[axis] = 1;
      axis_map map;
      for (std::size_t to = 0; to < shape.size(); ++to) {
        if (to != axis) map.map_axis(to, to < axis ? to : to - 1);
      }
      for (cursor*& input : inputs) input = &open_remap(w, input_shape, *input, map);
    }
    return open_concat(w, shape, axis, inputs);
  }

  cursor& open(workspace& w, const dims& shape, std::same_as<cursor> auto&... inputs) const {
    using list = std::array<cursor*, sizeof...(inputs)>;
    return open(w, shape, std::span<cursor*>(w.make<list>(list{&inputs...})));
  }
};

template <class Node, class... Held>
auto make_concat(const concat_shape& result_shape, Held&&... inputs) {
  return expression<typename Node::value_type, quantized_operand<Node>, concat_op,
                    std::remove_cvref_t<Held>...>(
      result_shape.name(), result_shape.result(), result_shape.common_quant(),
      {result_shape.axis(), result_shape.stacks()}, std::forward<Held>(inputs)...);
}

template <class First, class... Rest>
auto concat_nodes(concat_shape result_shape, First&& first, Rest&&... rest) {
  static_assert(
      (std::is_same_v<element_of<First>, element_of<Rest>> && ...),
      "tensorops: mixed element types in concat or stack; convert with cast or requantize");
  static_assert(((quantized_operand<First> == quantized_operand<Rest>) && ...),
                "tensorops: concat or stack of quantized with plain operands");
  result_shape.add(first.shape(), quant_of(first));
  (result_shape.add(rest.shape(), quant_of(rest)), ...);
  return make_concat<std::remove_cvref_t<First>>(result_shape, std::forward<First>(first),
                                                 std::forward<Rest>(rest)...);
}

/// Concatenates the operands in a pack, or in one range, after passing each through `prepare`.
template <class Prepare, class... Xs>
auto concat_operands(concat_shape result_shape, Prepare prepare, Xs&&... xs) {
  if constexpr (sizeof...(Xs) == 1 && (operand_range<Xs> && ...)) {
    return [&]<class Range>(Range&& range) {
      using node = std::remove_cvref_t<std::invoke_result_t<Prepare, listed_operand<Range>>>;
      node_list<node> inputs;
      for (auto&& x : range) {
        node input = prepare(static_cast<listed_operand<Range>>(std::forward<decltype(x)>(x)));
        result_shape.add(input.shape(), quant_of(input));
        inputs.push_back(std::move(input));
      }
      return make_concat<node>(result_shape, std::move(inputs));
    }(std::forward<Xs>(xs)...);
  } else {
    return concat_nodes(result_shape, prepare(std::forward<Xs>(xs))...);
  }
}

struct hold_operand {
  template <class X>
  decltype(auto) operator()(X&& x) const {
    return hold(std::forward<X>(x));
  }
};

struct requantize_operand {
  const char* name;
  quant out;

  template <class X>
  auto operator()(X&& x) const {
    static_assert(
        quantized_operand<X>,
        "tensorops: concat or stack with an output quant needs operands from quantized(x, quant)");
    detail::check_quant<element_of<X>>(name, out);
    return requantize<element_of<X>>(std::forward<X>(x), out);
  }
};

template <class... Xs>
concept concat_inputs = sizeof...(Xs) > 0 && ((operand<Xs> && ...) ||
                                              (sizeof...(Xs) == 1 && (operand_range<Xs> && ...)));

template <class... Xs>
  requires concat_inputs<Xs...>
auto concat(index_t axis, Xs&&... xs) {
  return concat_operands({concat_shape::kind::concat, axis}, hold_operand{},
                         std::forward<Xs>(xs)...);
}

template <class... Xs>
  requires concat_inputs<Xs...>
auto concat(index_t axis, quant out, Xs&&... xs) {
  return concat_operands({concat_shape::kind::concat, axis}, requantize_operand{"concat", out},
                         std::forward<Xs>(xs)...);
}

template <class... Xs>
  requires concat_inputs<Xs...>
auto stack(index_t axis, Xs&&... xs) {
  return concat_operands({concat_shape::kind::stack, axis}, hold_operand{},
                         std::forward<Xs>(xs)...);
}

template <class... Xs>
  requires concat_inputs<Xs...>
auto stack(index_t axis, quant out, Xs&&... xs) {
  return concat_operands({concat_shape::kind::stack, axis}, requantize_operand{"stack", out},
                         std::forward<Xs>(xs)...);
}

}  // namespace tensorops::inline TENSOROPS_ISA
