// The cursor of upsample.
#pragma once

#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <array>

namespace tensorops::inline TENSOROPS_ISA {

/// Each scaled axis becomes two axes of a copy: one over the input, and one with stride 0.
class upsample_cursor final : public cursor {
 public:
  upsample_cursor(workspace& w, const dims& shape, cursor& input)
      : cursor(w, shape, input), input_(&input) {
    traits_.interleaves = true;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      scales_[axis] = shape[axis] / input.shape()[axis];
    }
  }

  void write(const box& region, const target& out) override {
    const axis_order layout = axis_order::of(out.strides, region.count);
    if (out.strides[*layout.begin()] < 0) return write_through_scratch(region, out, layout);
    box requested{region.start, region.count};
    for (std::size_t axis = 0; axis < region.count.size(); ++axis) {
      if (scales_[axis] == 1) continue;
      requested.start[axis] = region.start[axis] / scales_[axis];
      requested.count[axis] =
          (region.start[axis] + region.count[axis] - 1) / scales_[axis] + 1 - requested.start[axis];
    }
    // One copy that both reorders and repeats is much slower than two.
    const source* const values = input_->memory();
    if (values != nullptr && !has_short_runs(values->strides, requested.count, layout,
                                             element_size_, 64 / element_size_)) {
      return write_repeats(locate(*values, zeros, requested), requested, region, out);
    }

    input_->for_each_readable_tile(requested, layout, {}, [&](const box& tile) {
      scratch storage(workspace_);
      write_repeats(input_->read_dense(tile, layout, storage), tile, region, out);
    });
  }

  [[nodiscard]] axis_order order() const override { return input_->order(); }

  bool try_push_down(const elementwise_work& work) override {
    for (std::size_t axis = 0; axis < shape().size(); ++axis) {
      if (scales_[axis] > 1 && work.varies_along(axis)) return false;
    }
    input_ = &work.apply_to(*input_, 0, 0);
    set_inputs({&input_, 1}, input_access::any_index);
    traits_.interleaves = true;
    return true;
  }

 private:
  // `elements` input elements from `first` on, each written `repeats` times from `out_first` on.
  struct repeat_range {
    index_t first;
    index_t elements;
    index_t out_first;
    index_t repeats;
  };

  // Writes the part of `region` that comes from `input_region`.
  void write_repeats(const source& in, const box& input_region, const box& region,
                     const target& out) const {
    std::array<repeat_range, max_rank> ranges;
    split_axis(0, ranges, {in, input_region, region, out});
  }

  struct repeat_job {
    const source& in;
    const box& input_region;
    const box& region;
    const target& out;
  };

  // A box may begin and end among an element's repeats, so each axis has up to three ranges.
  TENSOROPS_NOINLINE void split_axis(std::size_t axis, std::array<repeat_range, max_rank>& ranges,
                                     const repeat_job& job) const {
    const index_t scale = scales_[axis];
    const index_t origin = job.region.start[axis];
    index_t element = job.input_region.start[axis];
    const index_t end =
        std::min(origin + job.region.count[axis], (element + job.input_region.count[axis]) * scale);
    for (index_t at = std::max(origin, element * scale); at < end;) {
      const index_t repeats = std::min((element + 1) * scale, end) - at;
      const index_t elements = repeats == scale ? (end - at) / scale : 1;
      ranges[axis] = {element - job.input_region.start[axis], elements, at - origin, repeats};
      axis + 1 < job.region.count.size() ? split_axis(axis + 1, ranges, job) : copy(ranges, job);
      element += elements;
      at += elements * repeats;
    }
  }

  void copy(const std::array<repeat_range, max_rank>& ranges, const repeat_job& job) const {
    const std::size_t rank = job.region.count.size();
    const std::byte* in = job.in.data;
    std::byte* out = job.out.data;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      in += ranges[axis].first * job.in.strides[axis];
      out += ranges[axis].out_first * job.out.strides[axis];
    }
    kernels::strided_copy copy(in, out, element_size_);
    for (std::size_t axis = rank; axis-- > 0;) {
      const repeat_range& s = ranges[axis];
      copy.add({s.repeats, 0, job.out.strides[axis]});
      copy.add({s.elements, job.in.strides[axis], s.repeats * job.out.strides[axis]});
    }
    copy.run(workspace_.interleavers());
  }

  cursor* input_;
  per_axis scales_{};
};

TENSOROPS_RUNTIME cursor& open_upsample(workspace& w, const dims& shape, cursor& input) {
  return shape == input.shape() ? input : w.make<upsample_cursor>(w, shape, input);
}

}  // namespace tensorops::inline TENSOROPS_ISA
