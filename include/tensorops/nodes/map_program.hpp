// The steps of an elementwise chain, with their inputs.
#pragma once

#include <tensorops/kernels/elementwise/map_chain.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <array>
#include <initializer_list>
#include <span>

namespace tensorops::inline TENSOROPS_ISA {

/// The suffix is the last step that turns bytes into floats and all later ones, or else all steps.
class map_program {
 public:
  explicit map_program(cursor& input) { inputs_[0] = &input; }

  [[nodiscard]] std::span<const kernels::map_step> steps() const {
    return {steps_.data(), step_count_};
  }

  /// The input of the first step, and then the operands of each.
  [[nodiscard]] std::span<cursor* const> inputs() const { return {inputs_.data(), input_count_}; }

  [[nodiscard]] const char* get_step_name(std::size_t index) const { return names_[index]; }
  [[nodiscard]] const dims& shape() const { return inputs_[0]->shape(); }

  [[nodiscard]] std::span<const kernels::map_step> get_suffix() const {
    return steps().subspan(suffix_step_);
  }

  [[nodiscard]] std::span<cursor* const> get_suffix_operands() const {
    return inputs().subspan(suffix_input_);
  }

  [[nodiscard]] bool can_append(const kernels::map_step& step) const {
    return step_count_ < kernels::max_steps && input_count_ + step.operands <= kernels::max_inputs;
  }

  /// `operands` have the input's shape.
  void append(const char* name, const kernels::map_step& step, std::span<cursor* const> operands) {
    if (step.fused_kernels != nullptr) {
      suffix_step_ = step_count_;
      suffix_input_ = input_count_;
    }
    names_[step_count_] = name;
    steps_[step_count_++] = step;
    for (cursor* operand : operands) inputs_[input_count_++] = operand;
  }

  /// Replaces the suffix with one kernel that has the same input and output types.
  void replace_suffix(const char* name, kernels::map_function run, const void* state,
                      index_t operand_size, std::initializer_list<cursor*> operands,
                      kernels::step_kind kind = kernels::step_kind::other) {
    kernels::map_step& fused = steps_[suffix_step_];
    fused.run = run;
    fused.function = state;
    fused.out_size = steps().back().out_size;
    fused.out_flip = steps().back().out_flip;
    fused.operand_sizes.fill(static_cast<std::uint8_t>(operand_size));
    fused.operands = operands.size();
    fused.kind = kind;
    names_[suffix_step_] = name;
    step_count_ = suffix_step_ + 1;
    input_count_ = suffix_input_;
    for (cursor* operand : operands) inputs_[input_count_++] = operand;
  }

 private:
  std::array<kernels::map_step, kernels::max_steps> steps_;
  std::array<const char*, kernels::max_steps> names_;
  std::array<cursor*, kernels::max_inputs> inputs_;
  std::size_t step_count_ = 0;
  std::size_t input_count_ = 1;
  std::size_t suffix_step_ = 0;
  std::size_t suffix_input_ = 1;
};

}  // namespace tensorops::inline TENSOROPS_ISA
