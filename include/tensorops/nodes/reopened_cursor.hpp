// Wraps an op that does not declare `is_reusable`. Its cursor may read input values when it is
// opened and may cache them, so it is opened during each run.
#pragma once

#include <tensorops/nodes/shared_cursor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

class reopened_cursor final : public cursor {
 public:
  using opener = cursor& (*)(workspace&, const void* op, const dims& shape,
                             std::span<cursor* const> inputs);

  reopened_cursor(workspace& w, const dims& shape, index_t element_size,
                  std::initializer_list<cursor*> inputs, const void* op, opener open_op)
      : cursor(w, shape, element_size, inputs), op_(op), open_(open_op) {
    w.reserve_run_arena(8 * index_t{1024});
    traits_.is_constant = false;
    traits_.depth += 2;  // for the op's cursor, and those that share its inputs
  }

  void begin_run() override { opened_ = nullptr; }

  void write(const box& region, const target& out) override {
    if (opened_ == nullptr) open();
    opened_->write(region, out);
  }

 private:
  TENSOROPS_NOINLINE void open() {
    const std::span<cursor*> shared = workspace_.make_array<cursor*>(inputs().size());
    for (std::size_t i = 0; i < shared.size(); ++i) {
      shared[i] = &open_shared(workspace_, *inputs()[i]);
    }
    opened_ = &open_(workspace_, op_, shape(), shared);
  }

  const void* op_;
  opener open_;
  cursor* opened_ = nullptr;
};

}  // namespace tensorops::inline TENSOROPS_ISA
