// An operator written as a user would, without `is_reusable`.
#pragma once

#include <atomic>
#include <cstring>

#include "harness/direct.hpp"

namespace harness {

struct evaluation_counts {
  std::atomic<std::int64_t> opens = 0;
  std::atomic<std::int64_t> elements = 0;
};

class counting_cursor final : public to::cursor {
 public:
  counting_cursor(to::workspace& w, to::cursor& input, evaluation_counts& counts)
      : cursor(w, input.shape(), input), input_(input), counts_(counts) {
    ++counts.opens;
  }

  void write(const to::box& region, const to::target& out) override {
    counts_.elements += to::element_count(region.count);
    input_.write(region, out);
  }

 private:
  to::cursor& input_;
  evaluation_counts& counts_;
};

struct counting_op {
  evaluation_counts* counts;

  to::cursor& open(to::workspace& w, const to::dims& /*shape*/, to::cursor& input) const {
    return w.make<counting_cursor>(w, input, *counts);
  }
};

// Passes `x` through, and counts how often it is opened and how many elements are computed.
auto count_evaluations(const auto& x, evaluation_counts& counts) {
  return to::make_like("counter", x.shape(), counting_op{&counts}, to::hold(x));
}

}  // namespace harness
