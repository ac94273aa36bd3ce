// Lets several parents read one cursor.
#pragma once

#include <tensorops/nodes/memory_cursor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// Forwards requests to its input, and hides it from rewrites, which modify cursors in place.
class shared_cursor final : public cursor {
 public:
  shared_cursor(workspace& w, cursor& input)
      : cursor(w, input.shape(), input.element_size()), input_(&input) {
    set_inputs({&input_, 1}, input_access::same_index);
  }

  void write(const box& region, const target& out) override { input_->write(region, out); }

  source read(const box& region, const axis_order& layout, scratch& storage) override {
    return input_->read(region, layout, storage);
  }

  [[nodiscard]] axis_order order() const override { return input_->order(); }
  [[nodiscard]] axis_set repeated_axes() const override { return input_->repeated_axes(); }
  void set_output_layout(const axis_order& /*layout*/) override {}

 private:
  cursor* input_;
};

/// A cursor on the result of `input` that one more parent can use as its own.
TENSOROPS_RUNTIME cursor& open_shared(workspace& w, cursor& input) {
  if (const memory_cursor* values = memory_cursor::from(input)) {
    return w.make<memory_cursor>(w, *values);
  }
  return w.make<shared_cursor>(w, input);
}

}  // namespace tensorops::inline TENSOROPS_ISA
