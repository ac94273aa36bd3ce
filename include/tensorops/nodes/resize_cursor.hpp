// The cursor of the resizes.
#pragma once

#include <tensorops/kernels/resample/resized_axis.hpp>
#include <tensorops/kernels/resample/table_cache.hpp>
#include <tensorops/nodes/input_rows.hpp>

#include <algorithm>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

/// The two resized axes. Which is `y` never depends on the layout, as it sets the order of passes.
struct resize_geometry {
  std::size_t y;
  std::size_t x;
  kernels::resized_axis vertical;
  kernels::resized_axis horizontal;
};

/// Runs a resize kernel, such as kernels::two_tap_resize, on each plane.
template <class Kernel>
class resize_cursor final : public cursor {
 public:
  resize_cursor(workspace& w, const dims& shape, cursor& input, const resize_geometry& geometry,
                const auto&... kernel_parameters)
      : cursor(w, shape, input),
        axes_(input.order(), geometry.y, geometry.x),
        rows_(w, input, axes_),
        kernel_(w.make_shared<typename Kernel::tables>(), geometry.vertical, geometry.horizontal,
                kernel_parameters...),
        max_table_columns_(geometry.horizontal.max_table_columns) {
    // A large downscale with few taps skips most of the input's rows.
    const double read_fraction =
        static_cast<double>(kernel_.get_max_row_taps()) / geometry.vertical.get_ratio();
    if (read_fraction < 1) traits_.work *= read_fraction;
    traits_.work += kernel_.get_cost() * get_result_bytes();
    declare_row_cache(geometry.y);
  }

  void preallocate() override {
    const index_t plane_count = element_count(shape()) / shape()[axes_.y] / shape()[axes_.x];
    const index_t channels =
        std::max(axes_.count_channels(shape()), std::min(plane_count, max_interleaved_planes));
    const kernels::pixel_format max_pixel{channels, element_size_, false};
    rows_.preallocate(max_pixel, kernel_.preallocate(max_pixel));
  }

  void begin_run() override {
    rows_.invalidate();
    kernel_.invalidate_row_cache();
  }

  void write(const box& region, const target& out) override {
    if (region.count[axes_.y] > kernels::max_table_rows ||
        region.count[axes_.x] > max_table_columns_) {
      return write_in_table_ranges(region, out);
    }
    const auto get_interval = [&](std::size_t axis) {
      return kernels::interval{region.start[axis], region.start[axis] + region.count[axis]};
    };
    const auto is_contiguous = [&](index_t step) {
      return axes_.has_contiguous_rows(out.strides, region.count, region.count[axes_.x], step);
    };
    kernels::pixel_format pixel = rows_.get_pixel_format(region);
    // A kernel that restores the order of reversed source channels can also reverse the output.
    const bool flips =
        may_flip_ && !pixel.reversed && pixel.channels > 1 && is_contiguous(-element_size_);
    if (!flips && !is_contiguous(element_size_)) {
      return write_through_scratch(region, out, axes_.all);
    }
    pixel.reversed = pixel.reversed || flips;
    const kernels::source_requirements requirements =
        kernel_.plan(get_interval(axes_.y), get_interval(axes_.x), pixel);
    if (flips && !requirements.reversed) {
      may_flip_ = false;
      return write_through_scratch(region, out, axes_.all);
    }
    pixel.reversed = requirements.reversed && !flips;
    rows_.prepare(region, pixel, requirements);
    const target rows{out.data - (flips ? pixel.size() - element_size_ : 0), out.strides};

    dims plane = dims::filled(region.count.size(), 1);
    for (const std::size_t axis : axes_.row) plane[axis] = region.count[axis];
    plane[axes_.y] = region.count[axes_.y];
    for_each_tile(region, plane, axes_.all, [&](const box& plane_region) {
      if (rows_.select_plane(plane_region)) kernel_.invalidate_row_cache();
      kernel_.run(rows_, {get_interval(axes_.y), get_interval(axes_.x),
                          locate(rows, region.start, plane_region).data, out.strides[axes_.y]});
    });
  }

  void set_output_layout(const axis_order& layout) override {
    select_interleaved_layout(layout);
    cursor::set_output_layout(axes_.all);
  }

  [[nodiscard]] axis_order order() const override { return axes_.all; }

 private:
  static constexpr index_t max_interleaved_planes = 4096;

  TENSOROPS_NOINLINE void write_in_table_ranges(const box& region, const target& out) {
    dims tile = region.count;
    tile[axes_.y] = std::min(tile[axes_.y], kernels::max_table_rows);
    tile[axes_.x] = std::min(tile[axes_.x], max_table_columns_);
    for_each_tile(region, tile, axes_.all,
                  [&](const box& range) { write(range, locate(out, region.start, range)); });
  }

  // If many planes are interleaved in the output, treats them as channels to avoid narrow tiles.
  void select_interleaved_layout(const axis_order& layout) {
    constexpr index_t min_plane_ratio = 8;
    const plane_axes interleaved(layout, axes_.y, axes_.x);
    if (interleaved.count_channels(shape()) >= min_plane_ratio * axes_.count_channels(shape()) &&
        interleaved.count_channels(shape()) <= max_interleaved_planes) {
      axes_ = interleaved;
      workspace_.record_rewrite("select_interleaved_layout");
    }
  }

  plane_axes axes_;
  input_rows rows_;
  Kernel kernel_;
  index_t max_table_columns_;
  bool may_flip_ = true;  // false once the kernel has declined to reverse channels
};

}  // namespace tensorops::inline TENSOROPS_ISA
