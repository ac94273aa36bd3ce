// Presents a tensor to a resize kernel as planes of rows, whatever its rank, layout and laziness.
#pragma once

#include <tensorops/kernels/resample/row_cache.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

/// Input axes that are inner to both resized axes form a pixel; the others index planes.
struct plane_axes {
  std::size_t y;
  std::size_t x;
  axis_order pixel;
  axis_order row;  // the pixel's axes, and x
  axis_order all;  // those, y, and the planes' axes

  TENSOROPS_NOINLINE plane_axes(const axis_order& input, std::size_t y_axis, std::size_t x_axis)
      : y(y_axis), x(x_axis) {
    for (const std::size_t axis : input) {
      if (axis == x || axis == y) break;
      pixel.push_back(axis);
    }
    row = pixel;
    row.push_back(x);
    all = row;
    all.push_back(y);
    for (const std::size_t axis : input) all.push_back(axis);
  }

  [[nodiscard]] index_t count_channels(const dims& count) const {
    index_t product = 1;
    for (const std::size_t axis : pixel) product *= count[axis];
    return product;
  }

  /// Whether rows of `columns` pixels are contiguous, when a pixel's elements are `step` apart.
  [[nodiscard]] TENSOROPS_NOINLINE bool has_contiguous_rows(const index_t* strides,
                                                            const dims& count, index_t columns,
                                                            index_t step) const {
    return get_dense_length(strides, count, pixel, step) == count_channels(count) &&
           (columns == 1 || strides[x] == count_channels(count) * detail::magnitude(step));
  }
};

/// Source rows: read in place if they are contiguous in memory, otherwise from a buffered band.
class input_rows final : public kernels::image_rows {
 public:
  input_rows(workspace& w, cursor& input, const plane_axes& axes)
      : workspace_(w), input_(input), axes_(axes) {}

  /// The format of `region`'s pixels in the input.
  [[nodiscard]] kernels::pixel_format get_pixel_format(const box& region) const {
    kernels::pixel_format pixel{axes_.count_channels(region.count), input_.element_size(), false};
    pixel.reversed = pixel.channels > 1 && is_contiguous(region, -pixel.element_size);
    return pixel;
  }

  /// Reserves the band for pixels up to `max_pixel`.
  void preallocate(kernels::pixel_format max_pixel,
                   const kernels::source_requirements& requirements) {
    const index_t row_bytes = input_.shape()[axes_.x] * max_pixel.size();
    const index_t input_bytes = element_count(input_.shape()) * max_pixel.element_size;
    const index_t row_count = std::min(requirements.band_rows, input_bytes / row_bytes);
    const index_t band_bytes = std::max(get_band_bytes(), row_count * row_bytes);
    band_capacity_ = std::min(band_bytes, input_bytes) + requirements.min_row_bytes;
    band_storage_.reserve(band_capacity_);
  }

  /// Call it when the input's values or address change.
  void invalidate() {
    plane_ = {};
    band_.invalidate();
  }

  /// Prepares for the planes of `region`, a box of the result.
  void prepare(const box& region, kernels::pixel_format pixel,
               const kernels::source_requirements& requirements) {
    const index_t row_bytes = input_.shape()[axes_.x] * pixel.size();
    in_place_ = row_bytes >= requirements.min_row_bytes &&
                (pixel.reversed || is_contiguous(region, pixel.element_size));
    requested_region_ = region;
    pixel_ = pixel;
    padding_ = requirements.min_row_bytes;
    band_stride_ = row_bytes;
    band_rows_ = std::max(get_band_bytes() / row_bytes, requirements.band_rows);
  }

  /// Moves to the plane at which `plane` starts. False if it is the current one.
  bool select_plane(const box& plane) {
    bool changed = plane_.count.empty();
    for (const std::size_t axis : axes_.all) {
      if (axis == axes_.x || axis == axes_.y) continue;
      changed = changed || plane.start[axis] != plane_.start[axis] ||
                plane.count[axis] != plane_.count[axis];
    }
    if (!changed) return false;
    plane_ = plane;
    available_rows_ = {};
    return true;
  }

 private:
  // The band is on the heap, so its size does not depend on the free scratch.
  [[nodiscard]] index_t get_band_bytes() const { return 4 * workspace_.tile_bytes(); }

  [[nodiscard]] bool is_contiguous(const box& region, index_t step) const {
    const source* values = input_.memory();
    return values != nullptr &&
           axes_.has_contiguous_rows(values->strides, region.count, input_.shape()[axes_.x], step);
  }

  void fetch(kernels::interval required, kernels::interval columns, index_t end) override {
    box region = plane_.with(axes_.y, required.begin, 1);
    if (in_place_) {
      region.start[axes_.y] = region.start[axes_.x] = 0;
      first_ = locate(*input_.memory(), zeros, region).data -
               (pixel_.reversed ? pixel_.size() - pixel_.element_size : 0);
      stride_ = input_.memory()->strides[axes_.y];
      available_rows_ = {0, input_.shape()[axes_.y]};
      available_columns_ = {0, input_.shape()[axes_.x]};
      return;
    }
    if (!band_holds_plane(region)) band_.invalidate();
    if (!band_.can_extend(required, columns)) {
      // A repeated request for a row indicates small output tiles, so the band height doubles.
      const bool revisits = band_.rows().contains({required.begin, required.begin + 1});
      const index_t grown = revisits ? 2 * band_.rows().size() : 0;
      const index_t row_count = std::min({std::max({end - required.begin, required.size(), grown}),
                                          band_rows_, input_.shape()[axes_.y] - required.begin});
      fill_band({required.begin, required.begin + row_count}, columns);
    }
    band_.extend(columns.end, [&](kernels::interval rows, kernels::interval missing) {
      compute_band(rows, missing);
    });
    region.start[axes_.x] = 0;
    first_ = locate(band_layout_, band_planes_.start, region).data;
    stride_ = band_stride_;
    available_rows_ = {required.begin, band_.rows().end};
    available_columns_ = band_.columns();
  }

  // Whether the band belongs to the plane and the channels of `region`.
  [[nodiscard]] bool band_holds_plane(const box& region) const {
    if (band_.rows().size() == 0 || band_pixel_ != pixel_) return false;
    for (const std::size_t axis : axes_.all) {
      if (axis == axes_.x || axis == axes_.y) continue;
      const index_t offset = region.start[axis] - band_planes_.start[axis];
      if (offset < 0 || offset + region.count[axis] > band_planes_.count[axis]) return false;
    }
    for (const std::size_t axis : axes_.pixel) {
      if (region.count[axis] != band_planes_.count[axis]) return false;
    }
    return true;
  }

  TENSOROPS_NOINLINE void fill_band(kernels::interval rows, kernels::interval columns) {
    box planes = plane_.with(axes_.y, rows.begin, rows.size());
    planes.start[axes_.x] = 0;
    planes.count[axes_.x] = input_.shape()[axes_.x];
    // Several small planes are fetched in one request.
    const std::uint8_t* const next = std::find(axes_.all.begin(), axes_.all.end(), axes_.y) + 1;
    if (next != axes_.all.end() && rows.size() == input_.shape()[axes_.y]) {
      const index_t planes_left =
          requested_region_.start[*next] + requested_region_.count[*next] - planes.start[*next];
      planes.count[*next] = std::min(planes_left, band_rows_ / rows.size());
    }
    const index_t plane_bytes = rows.size() * band_stride_;
    const index_t size = element_count(planes.count) * pixel_.element_size;
    // Only the rows of a single plane slide, and only within one allocation.
    if (size + padding_ > band_capacity_ || size != plane_bytes || band_has_planes_) {
      band_.invalidate();
    }
    band_capacity_ = std::max(band_capacity_, size + padding_);
    band_has_planes_ = size != plane_bytes;
    band_layout_ = {band_storage_.reserve(band_capacity_),
                    set_dense_strides(band_strides_, planes.count, axes_.all, pixel_.element_size)};
    band_planes_ = planes;
    band_pixel_ = pixel_;
    band_.slide(rows, columns, band_layout_.data, band_stride_, pixel_.size(),
                [&](kernels::interval new_rows, kernels::interval new_columns) {
                  compute_band(new_rows, new_columns);
                });
  }

  void compute_band(kernels::interval rows, kernels::interval columns) {
    box region = band_planes_.with(axes_.y, rows.begin, rows.size());
    region.start[axes_.x] = columns.begin;
    region.count[axes_.x] = columns.size();
    input_.write(region, locate(band_layout_, band_planes_.start, region));
  }

  workspace& workspace_;
  cursor& input_;
  const plane_axes& axes_;
  box requested_region_{};
  box plane_{};
  kernels::pixel_format pixel_{};
  bool in_place_ = false;

  kernels::row_cache band_;
  kernels::buffer<std::byte> band_storage_;
  index_t band_capacity_ = 0;  // in bytes
  box band_planes_{};          // the whole rows that `band_storage_` is laid out for
  bool band_has_planes_ = false;
  per_axis band_strides_{};
  target band_layout_{};
  kernels::pixel_format band_pixel_{};
  index_t padding_ = 0;  // readable bytes after the last row
  index_t band_stride_ = 0;
  index_t band_rows_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
