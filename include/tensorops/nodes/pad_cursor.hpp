// Pads one axis with its own elements: the cursor of pad with a pad_mode.
#pragma once

#include <tensorops/base/image_modes.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

/// The input's indices are the interior. At most one period on each side of it is computed run by
/// run; the rest doubles what has been written, so the time is linear in the output.
class pad_cursor final : public cursor {
 public:
  pad_cursor(workspace& w, const dims& shape, cursor& input, std::size_t axis, index_t before,
             pad_mode mode)
      : cursor(w, shape, input),
        input_(input),
        axis_(axis),
        before_(before),
        extent_(input.shape()[axis]),
        mode_(extent_ == 1 ? pad_mode::edge : mode) {}

  void write(const box& region, const target& out) override {
    // Indices count from the interior's first element.
    const index_t begin = region.start[axis_] - before_;
    const index_t end = begin + region.count[axis_];
    const request r{region, out, begin, std::max<index_t>(begin, 0), std::min(end, extent_)};
    if (r.interior_begin < r.interior_end) {
      write_from_input(r, r.interior_begin,
                       {r.interior_begin, r.interior_end - r.interior_begin, 1});
    }
    write_margin(r, begin, std::min<index_t>(end, 0));
    write_margin(r, std::max(begin, extent_), end);
  }

  [[nodiscard]] axis_order order() const override { return input_.order(); }

 private:
  struct request {
    const box& region;
    const target& out;
    index_t begin;
    index_t interior_begin;
    index_t interior_end;
  };

  // Consecutive source indices.
  struct run {
    index_t first;
    index_t count;
    index_t step;
  };

  // The longest run for the outputs from `index` on.
  [[nodiscard]] run find_run(index_t index) const {
    if (mode_ == pad_mode::edge) return {index < 0 ? 0 : extent_ - 1, 1, 1};
    const index_t period = get_period();
    const index_t phase = index % period + (index % period < 0 ? period : 0);
    if (mode_ == pad_mode::wrap || phase < extent_ - 1) return {phase, extent_ - phase, 1};
    return {period - phase, period - phase + 1, -1};
  }

  [[nodiscard]] index_t get_period() const {
    if (mode_ == pad_mode::edge) return 1;
    return mode_ == pad_mode::wrap ? extent_ : 2 * (extent_ - 1);
  }

  void write_margin(const request& r, index_t begin, index_t end) {
    const index_t period_end = begin + std::min(get_period(), end - begin);
    for (index_t index = begin; index < period_end;) {
      run source = find_run(index);
      source.count = std::min(source.count, period_end - index);
      const index_t last = source.first + (source.count - 1) * source.step;
      if (std::min(source.first, last) >= r.interior_begin &&
          std::max(source.first, last) < r.interior_end) {
        copy_written(r, index, source);
      } else {
        write_from_input(r, index, source);
      }
      index += source.count;
    }
    if (mode_ == pad_mode::edge) {
      if (period_end < end) copy_written(r, period_end, {begin, end - period_end, 0});
      return;
    }
    for (index_t index = period_end; index < end;) {
      const index_t count = std::min(index - begin, end - index);
      copy_written(r, index, {begin, count, 1});
      index += count;
    }
  }

  // The output from `index` on, with the step along the axis multiplied by `step`.
  [[nodiscard]] target locate_output(const request& r, index_t index, index_t step,
                                     per_axis& strides) const {
    std::copy_n(r.out.strides, shape().size(), strides.begin());
    strides[axis_] *= step;
    return {r.out.data + (index - r.begin) * r.out.strides[axis_], strides.data()};
  }

  void write_from_input(const request& r, index_t index, const run& source) {
    const index_t skipped = source.step < 0 ? source.count - 1 : 0;
    per_axis strides;
    input_.write(r.region.with(axis_, source.first - skipped, source.count),
                 locate_output(r, index + skipped, source.step, strides));
  }

  // `source` names outputs that have been written.
  TENSOROPS_NOINLINE void copy_written(const request& r, index_t index, const run& source) {
    per_axis source_strides;
    per_axis strides;
    workspace_.copy(r.region.with(axis_, 0, source.count).count, element_size_,
                    as_source(locate_output(r, source.first, source.step, source_strides)),
                    locate_output(r, index, 1, strides));
  }

  cursor& input_;
  std::size_t axis_;
  index_t before_;
  index_t extent_;
  pad_mode mode_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
