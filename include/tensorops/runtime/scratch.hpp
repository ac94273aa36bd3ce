// Short-lived memory for tiles.
#pragma once

#include <tensorops/runtime/workspace.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// One block of the workspace's scratch stack, or of the heap if the stack is exhausted.
class scratch {
 public:
  explicit scratch(workspace& w) : workspace_(w) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() { workspace_.scratch_free_ += size_; }

  /// Call it at most once.
  std::byte* allocate(index_t size) {
    if (size > workspace_.scratch_free_) return overflow_.reserve(size);
    size_ = (size + arena::max_alignment - 1) & -arena::max_alignment;
    return workspace_.scratch_base_ + (workspace_.scratch_free_ -= size_);
  }

  /// Dense storage for a box.
  target allocate(const dims& count, const axis_order& order, index_t element_size) {
    return {allocate(element_count(count) * element_size),
            set_dense_strides(strides_, count, order, element_size)};
  }

  /// Storage for the strides of whatever is read into this block.
  per_axis& strides() { return strides_; }

 private:
  workspace& workspace_;
  per_axis strides_;
  index_t size_ = 0;
  kernels::buffer<std::byte> overflow_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
