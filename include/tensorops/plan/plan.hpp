// A plan opens an expression once, and then runs it on other addresses. Its type is the same for
// all instruction sets; make_plan.hpp has the implementation.
#pragma once

#include <tensorops/base/type_name.hpp>
#include <tensorops/expression/operand_list.hpp>
#include <tensorops/runtime/scheduler.hpp>

#include <atomic>
#include <string>
#include <utility>

namespace tensorops {

/// One tensor that is passed to `plan::run`.
struct plan_tensor {
  const void* data;
  const dims& shape;
  const dims& strides;
  const char* type_name;
};

/// The part of a plan that was compiled with the caller of `make_plan`.
struct plan_interface {
  /// The `tensor_count` of an argument that is not a range.
  static constexpr index_t single_tensor = -1;

  void (*check_argument_count)(const plan_interface&, index_t count);
  void (*check_argument)(const plan_interface&, index_t argument, index_t tensor_count);
  void (*bind_input)(plan_interface&, index_t index, const plan_tensor&);
  void (*run)(plan_interface&, const plan_tensor& destination, const scheduler*);
  const char* (*describe)(const plan_interface&);
  void (*destroy)(plan_interface*);
  std::atomic<bool> is_running;
};

inline namespace TENSOROPS_ISA {

template <class Range>
concept memory_range = !has_memory<Range> && std::ranges::forward_range<Range> &&
                       has_memory<std::remove_reference_t<std::ranges::range_reference_t<Range>>>;

template <class T>
plan_tensor make_plan_tensor(const view<T>& v) {
  return {v.data(), v.shape(), v.strides(), get_type_name<std::remove_cv_t<T>>()};
}

/// Calls `visit(view)` for `input`, or for each of its elements if it is a range.
/// The deduced return type makes its assertion the first error that the compiler reports.
template <class Input>
auto for_each_input_view(Input& input, auto visit) {
  static_assert(has_memory<Input> || memory_range<Input>,
                "tensorops: an input of a plan is an operand with memory, or a range of them; "
                "apply quantized() and other operators inside the plan's function");
  if constexpr (has_memory<Input>) {
    visit(view_of(input));
  } else if constexpr (memory_range<Input>) {
    for (auto&& element : input) visit(view_of(element));
  }
}

template <class Input>
index_t get_tensor_count(Input& input) {
  if constexpr (memory_range<Input>) return std::ranges::distance(input);
  return plan_interface::single_tensor;
}

}  // namespace TENSOROPS_ISA

class plan {
 public:
  TENSOROPS_PER_ISA plan() = default;

  /// Takes ownership of `state`. Use `make_plan`.
  TENSOROPS_PER_ISA explicit plan(plan_interface* state) : state_(state) {}

  TENSOROPS_PER_ISA plan(plan&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}

  TENSOROPS_PER_ISA plan& operator=(plan&& other) noexcept {
    plan previous(std::move(other));
    std::swap(state_, previous.state_);
    return *this;
  }

  TENSOROPS_PER_ISA ~plan() {
    if (state_ != nullptr) state_->destroy(state_);
  }

  /// The arguments must have the types, shapes and strides that `make_plan` was given.
  template <has_memory Dst, class... Inputs>
  TENSOROPS_PER_ISA void run(Dst&& dst, Inputs&&... inputs) {
    bind_and_run(nullptr, view_of(dst), inputs...);
  }

  /// `policy` is `threads{n}`, or the caller's thread pool.
  template <class Policy, has_memory Dst, class... Inputs>
    requires(!has_memory<Policy> && execution_policy<Policy>)
  TENSOROPS_PER_ISA void run(Policy&& policy, Dst&& dst, Inputs&&... inputs) {
    with_scheduler("plan::run", policy,
                   [&](const scheduler& tasks) { bind_and_run(&tasks, view_of(dst), inputs...); });
  }

  /// The stages, nodes, fused kernels, rewrites, tile shapes and memory, for people to read.
  TENSOROPS_PER_ISA [[nodiscard]] std::string describe() const {
    return state_ != nullptr ? state_->describe(*state_) : "empty plan\n";
  }

 private:
  template <class T>
  TENSOROPS_PER_ISA void bind_and_run(const scheduler* tasks, const view<T>& dst, auto&... inputs) {
    static_assert(!std::is_const_v<T>, "tensorops: the destination is const");
    if (state_ == nullptr) fail("plan::run: the plan is empty; assign it the result of make_plan");
    if (state_->is_running.exchange(true, std::memory_order_acquire)) {
      fail("plan::run: the plan is already running; make one plan for each concurrent caller");
    }
    struct release_on_exit {
      plan_interface& state;
      ~release_on_exit() { state.is_running.store(false, std::memory_order_release); }
    } const guard{*state_};
    state_->check_argument_count(*state_, sizeof...(inputs));
    [[maybe_unused]] index_t argument = 0;
    (state_->check_argument(*state_, argument++, get_tensor_count(inputs)), ...);
    index_t index = 0;
    [[maybe_unused]] const auto bind = [&](const auto& v) {
      state_->bind_input(*state_, index++, make_plan_tensor(v));
    };
    (for_each_input_view(inputs, bind), ...);
    state_->run(*state_, make_plan_tensor(dst), tasks);
  }

  plan_interface* state_ = nullptr;
};

}  // namespace tensorops
