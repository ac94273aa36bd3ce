// fuse_elementwise: consecutive elementwise operators join one chain, which runs on strips in L1.
#pragma once

#include <tensorops/nodes/map_cursor.hpp>
#include <tensorops/rewrite/fuse_suffix.hpp>
#include <tensorops/rewrite/hoist_broadcast.hpp>
#include <tensorops/rewrite/push_down_elementwise.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// A step, with its operands, that is not yet part of a chain.
class pending_step final : public elementwise_work {
 public:
  pending_step(workspace& w, const kernels::map_step& step, std::span<cursor* const> operands)
      : workspace_(w), step_(step), operands_(operands) {}

  /// `input` has the operands' shape.
  TENSOROPS_NOINLINE cursor& open(cursor& input) const {
    map_cursor* chain = input.as_map();
    if (chain == nullptr && can_push_down(step_, input, operands_) &&
        workspace_.has_spare_arena() && input.try_push_down(*this)) {
      workspace_.record_rewrite("push_down_elementwise");
      return input;
    }
    if (chain == nullptr || !chain->get_program().can_append(step_)) {
      chain = &workspace_.make<map_cursor>(workspace_, input);
    } else {
      workspace_.record_rewrite("fuse_elementwise");
    }
    chain->get_program().append(workspace_.current.name, step_, operands_);
    fuse_suffix(workspace_, chain->get_program());
    chain->update_from_program();
    return *chain;
  }

  [[nodiscard]] bool varies_along(std::size_t axis) const override {
    return std::ranges::any_of(
        operands_, [axis](const cursor* operand) { return operand->memory()->strides[axis] != 0; });
  }

  [[nodiscard]] cursor& apply_to(cursor& input, std::size_t axis, index_t start) const override {
    std::array<cursor*, kernels::max_operands> slices;
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      slices[k] = &slice_operand(workspace_, *operands_[k], input.shape(), axis, start);
    }
    return pending_step(workspace_, step_, {slices.data(), operands_.size()}).open(input);
  }

 private:
  workspace& workspace_;
  const kernels::map_step& step_;
  std::span<cursor* const> operands_;
};

/// Broadcasts `inputs`, the step's input and then its operands, to `shape` and runs `step` on them.
TENSOROPS_RUNTIME cursor& open_step(workspace& w, const dims& shape, const kernels::map_step& step,
                                    std::initializer_list<cursor*> inputs) {
  std::array<cursor*, 1 + kernels::max_operands> broadcast{};
  for (std::size_t k = 0; cursor* input : inputs) {
    broadcast[k++] = &open_broadcast(w, shape, *input);
  }
  return pending_step(w, step, {broadcast.data() + 1, step.operands}).open(*broadcast[0]);
}

/// Applies a function object, as kernels/elementwise/map_loop.hpp describes it, to each element.
template <class Function>
cursor& open_map(workspace& w, const dims& shape, const Function& function, cursor& input,
                 std::same_as<cursor*> auto... operands) {
  return open_step(w, shape, kernels::map_step::of(w.make<Function>(function)),
                   {&input, operands...});
}

/// Whether a binary step is faster with `b` as its input and `a` as its operand. Only an operand
/// can repeat at no cost, and only the input continues a chain.
inline bool prefers_swapped_operands(const dims& shape, cursor& a, cursor& b) {
  return b.shape() == shape &&
         (a.shape() != shape || (b.as_map() != nullptr && a.as_map() == nullptr));
}

}  // namespace tensorops::inline TENSOROPS_ISA
