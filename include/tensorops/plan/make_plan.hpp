// make_plan(function, dst, inputs...) calls `function` with a placeholder for each input, and opens
// the expression that it returns. Every other operand is a constant, which the plan copies.
#pragma once

#include <tensorops/plan/plan_state.hpp>

#include <tuple>
#include <vector>

namespace tensorops::inline TENSOROPS_ISA {

struct plan_input_op {
  static constexpr bool is_reusable = true;
  std::uint64_t plan_id;
  std::size_t index;
  index_t element_size;
  per_axis strides;

  cursor& open(workspace& w, const dims& shape) const {
    if (w.context().plan_id != plan_id) {
      fail(
          "make_plan: a parameter of the function was evaluated outside its plan; it has no values "
          "until plan::run");
    }
    return w.make<memory_cursor>(w, shape, element_size, w.context().plan_inputs[index], strides);
  }
};

/// Collects the signatures of a plan's inputs.
class plan_input_recorder {
 public:
  /// A placeholder for `input`, or a std::vector of them for a range.
  template <class Input>
  auto add_argument(Input& input) {
    tensor_counts_.push_back(get_tensor_count(input));
    if constexpr (memory_range<Input>) {
      using element = std::ranges::range_reference_t<Input>;
      std::vector<decltype(add_tensor(view_of(std::declval<element&>()), 0))> placeholders;
      for_each_input_view(input, [&](const auto& v) {
        placeholders.push_back(add_tensor(v, std::ssize(placeholders)));
      });
      return placeholders;
    } else {
      for_each_input_view(input, [](const auto& /*only checked*/) {});
      return add_tensor(view_of(input), plan_interface::single_tensor);
    }
  }

  [[nodiscard]] std::uint64_t get_plan_id() const { return plan_id_; }
  [[nodiscard]] std::span<const tensor_signature> get_inputs() const { return inputs_; }
  [[nodiscard]] std::span<const index_t> get_tensor_counts() const { return tensor_counts_; }

 private:
  template <class T>
  auto add_tensor(const view<T>& v, index_t element) {
    const index_t argument = std::ssize(tensor_counts_) - 1;
    inputs_.push_back(tensor_signature::of(v, argument, element));
    const plan_input_op op{plan_id_, inputs_.size() - 1, size_of<T>, inputs_.back().byte_strides};
    return make_expression<std::remove_cv_t<T>>("input", v.shape(), op);
  }

  std::uint64_t plan_id_ = generate_plan_id();
  std::vector<tensor_signature> inputs_;
  std::vector<index_t> tensor_counts_;
};

template <class Function, has_memory Dst, class... Inputs>
plan make_plan(const tuning& settings, Function&& function, Dst&& dst, Inputs&&... inputs) {
  plan_input_recorder recorder;
  // Braces evaluate from left to right.
  std::tuple<decltype(recorder.add_argument(inputs))...> placeholders{
      recorder.add_argument(inputs)...};
  auto node = hold(std::apply(function, placeholders));
  using Node = decltype(node);
  const auto destination = view_of(dst);
  check_destination_type<std::remove_pointer_t<decltype(destination.data())>, Node>();
  const dims shape = node.shape();
  const auto open = [](workspace& w, const void* erased) -> cursor& {
    const auto* const base = static_cast<const erased_node*>(erased);
    return open_root<Node>(w, &static_cast<const typed_node<Node>*>(base)->get_node());
  };
  return create_plan({recorder.get_plan_id(), settings, erase_node(std::move(node)), open, shape,
                      tensor_signature::of(destination, -1, plan_interface::single_tensor),
                      recorder.get_inputs(), recorder.get_tensor_counts()});
}

template <class Function, has_memory Dst, class... Inputs>
  requires(!std::same_as<std::remove_cvref_t<Function>, tuning>)
plan make_plan(Function&& function, Dst&& dst, Inputs&&... inputs) {
  return make_plan(tuning{}, function, dst, inputs...);
}

}  // namespace tensorops::inline TENSOROPS_ISA
