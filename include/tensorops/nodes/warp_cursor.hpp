// The cursor of the warps. Each output tile reads a window: the bounding box of its taps. A window
// inside a packed image in memory is read in place. Any other is copied, with the border around it.
#pragma once

#include <tensorops/kernels/warp/byte_sampler.hpp>
#include <tensorops/kernels/warp/float_sampler.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA {

struct warp_parameters {
  const char* name;
  kernels::projection map;  // unused with boxes
  bool repeats_edge;
};

/// Sets `map` to that of box `n`, for a result of `shape`. False if the box is not finite.
inline bool try_read_box(const cursor& boxes, index_t n, const dims& shape,
                         kernels::projection& map) {
  const auto& [data, strides] = *boxes.memory();
  std::array<float, 4> corners;
  for (index_t i = 0; i < 4; ++i) {
    std::memcpy(&corners[detail::to_size(i)], data + n * strides[0] + i * strides[1],
                sizeof(float));
  }
  map = kernels::projection::from_box(corners, shape[1], shape[2]);
  return kernels::is_finite(map.axes[0].offset) && kernels::is_finite(map.axes[1].offset);
}

/// `image` is [H, W, C] and `border` is [C]. The result is [N, h, w, C], where N is 1 unless there
/// are `boxes`, which must be in memory.
template <class T>
class warp_cursor final : public cursor {
  using samplers =
      std::conditional_t<sizeof(T) == 1, kernels::byte_sampler<T>, kernels::float_sampler<T>>;
  using interval = kernels::interval;

 public:
  warp_cursor(workspace& w, const dims& shape, cursor& image, cursor& border, cursor* boxes,
              const warp_parameters& parameters)
      : cursor(w, shape, size_of<T>, {&image, &border, boxes != nullptr ? boxes : &border}),
        image_(image),
        border_(border),
        boxes_(boxes),
        map_(parameters.map),
        repeats_edge_(parameters.repeats_edge) {
    // Beyond these limits a position gives the same result as on them.
    const double margin = repeats_edge_ ? 0 : 1;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      limits_[axis] = {-margin, static_cast<double>(image.shape()[axis] - 1) + margin};
    }
    traits_.work += 8 * get_result_bytes();
    traits_.row_axis = cursor_traits::no_axis;
    // A single output pixel needs a window, a vector of results, and two more pixels.
    w.reserve_scratch((kernels::warp_taps::size + 11) * std::min(shape[3], samplers::max_channels) *
                      size_of<T>);
  }

  void write(const box& region, const target& out) override {
    // A transpose of whole rows is faster than one for each tile.
    if (!is_packed(out.strides + 2, region.count[2], region.count[3])) {
      return write_through_scratch(region, out, order());
    }
    const index_t end = region.start[3] + region.count[3];
    for (index_t channel = region.start[3]; channel < end; channel += samplers::max_channels) {
      const box group = region.with(3, channel, std::min(samplers::max_channels, end - channel));
      write_channels(group, locate(out, region.start, group));
    }
  }

 private:
  static constexpr index_t tile_rows = 32;
  // Copying more source pixels costs more than a window for each output pixel.
  static constexpr index_t max_copied_per_output = 512;

  // One image of the result, and at most `max_channels` channels.
  struct request {
    box region;
    target out;
    const std::byte* border;  // one pixel
    index_t pixel_size;
    kernels::warp_sampler sampler;
    bool has_packed_image;
    bool has_packed_output;
  };

  // `strides` are those of columns and of channels.
  static bool is_packed(const index_t* strides, index_t columns, index_t channels) {
    return (columns == 1 || strides[0] == channels * size_of<T>) &&
           (channels == 1 || strides[1] == size_of<T>);
  }

  TENSOROPS_NOINLINE void write_channels(const box& region, const target& out) {
    const index_t channels = region.count[3];
    const index_t pixel_size = channels * size_of<T>;
    scratch border_storage(workspace_);
    request current{region,
                    out,
                    read_border(region, border_storage),
                    pixel_size,
                    {},
                    image_.memory() != nullptr &&
                        is_packed(image_.memory()->strides + 1, image_.shape()[1], channels),
                    is_packed(out.strides + 2, region.count[2], channels)};
    for (index_t n = 0; n < region.count[0]; ++n) {
      current.region = region.with(0, region.start[0] + n, 1);
      current.out.data = out.data + n * out.strides[0];
      if (boxes_ != nullptr && !try_read_box(*boxes_, current.region.start[0], shape(), map_)) {
        fill_non_finite(current, current.region);
        continue;
      }
      current.sampler = samplers::select(channels, map_.is_separable(kernels::max_separable_step));
      const dims tile{
          1,
          std::min(is_separable(current) ? kernels::max_warp_columns : tile_rows, region.count[1]),
          std::min(kernels::max_warp_columns, region.count[2]), channels};
      for_each_tile(current.region, tile, order(),
                    [&](const box& part) { subdivide(current, part); });
    }
  }

  const std::byte* read_border(const box& region, scratch& storage) {
    const target pixel = storage.allocate({region.count[3]}, axis_order::row_major(1), size_of<T>);
    border_.write({{region.start[3]}, {region.count[3]}}, pixel);
    // A sampler can turn -0 into 0, and filled tiles must agree with it.
    for (index_t i = 0; std::is_same_v<T, float> && i < region.count[3]; ++i) {
      constexpr std::uint32_t negative_zero = 0x80000000;
      std::byte* const value = pixel.data + i * size_of<T>;
      if (std::memcmp(value, &negative_zero, sizeof(T)) == 0) std::memset(value, 0, sizeof(T));
    }
    return pixel.data;
  }

  static bool is_separable(const request& r) { return r.sampler.sample_separable != nullptr; }

  static interval get_interval(const box& region, std::size_t axis) {
    return {region.start[axis], region.start[axis] + region.count[axis]};
  }

  // Halves the tile until it can be written. Left halves come first, as samplers overrun to the
  // right.
  void subdivide(const request& r, const box& whole) {
    struct rectangle {
      interval rows;
      interval columns;
    };
    // One for each halving of the rows and of the columns.
    std::array<rectangle, 16> pending;
    pending[0] = {get_interval(whole, 1), get_interval(whole, 2)};
    for (std::size_t count = 1; count > 0;) {
      const auto [rows, columns] = pending[--count];
      const box tile =
          whole.with(1, rows.begin, rows.size()).with(2, columns.begin, columns.size());
      if (try_write_tile(r, tile)) continue;
      if (columns.size() > 2 * rows.size() || rows.size() == 1) {
        const auto half = static_cast<index_t>(std::bit_floor(detail::to_size(columns.size() - 1)));
        pending[count++] = {rows, {columns.begin + half, columns.end}};
        pending[count++] = {rows, {columns.begin, columns.begin + half}};
      } else {
        pending[count++] = {{rows.begin + rows.size() / 2, rows.end}, columns};
        pending[count++] = {{rows.begin, rows.begin + rows.size() / 2}, columns};
      }
    }
  }

  // It always succeeds for a single pixel.
  bool try_write_tile(const request& r, const box& tile) {
    const index_t pixel_count = tile.count[1] * tile.count[2];
    std::array<kernels::position_range, 2> bounds;
    if (!map_.try_get_bounds(get_interval(tile, 1), get_interval(tile, 2), bounds)) {
      if (pixel_count == 1) fill_non_finite(r, tile);
      return pixel_count == 1;
    }
    box window{{0, 0, tile.start[3]}, {0, 0, tile.count[3]}};
    bool clamps = false;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const auto [low, high] = limits_[axis];
      const auto [min, max] = bounds[axis];
      if (!repeats_edge_ && (max <= low || min >= high)) {
        fill(r, tile, r.border);
        return true;
      }
      clamps = clamps || min < low || max > high;
      const auto floor_within_limits = [&](double position) {
        const double clamped = position < low ? low : position > high ? high : position;
        return clamped < 0 ? -1 : static_cast<index_t>(clamped);
      };
      // Positions are rounded to 32 fraction bits, which can reach the next integer.
      window.start[axis] = floor_within_limits(min);
      window.count[axis] = floor_within_limits(max + 0x1p-30) + 2 - window.start[axis];
      if (window.count[axis] >= kernels::max_window_extent) return false;
    }
    const index_t blended_bytes = window.count[1] * r.sampler.blended_pixel_size;
    if (blended_bytes > kernels::max_blended_row_bytes) return false;
    const bool in_place = is_readable_in_place(r, window);
    const index_t copied_pixels = in_place ? 0 : window.count[0] * window.count[1];
    if (copied_pixels > max_copied_per_output * pixel_count) return false;
    const index_t staged_pixels =
        copied_pixels +
        (is_writable_in_place(r, tile) ? 0 : get_padded_columns(tile) * tile.count[1]);
    if (pixel_count > 1 && staged_pixels > workspace_.tile_elements(r.pixel_size)) return false;
    scratch window_storage(workspace_);
    sample(r, tile, in_place ? locate_window(r, window) : copy_window(r, window, window_storage),
           clamps);
    return true;
  }

  [[nodiscard]] bool is_readable_in_place(const request& r, const box& window) const {
    constexpr index_t max_offset = index_t{1} << 30;
    const dims& extents = image_.shape();
    return r.has_packed_image && window.start[0] >= 0 && window.start[1] >= 0 &&
           window.start[0] + window.count[0] <= extents[0] &&
           (extents[1] - window.start[1] - window.count[1]) * r.pixel_size >= r.sampler.overread &&
           window.count[0] * detail::magnitude(image_.memory()->strides[0]) < max_offset &&
           window.count[1] * r.pixel_size < max_offset;
  }

  static index_t get_padded_columns(const box& tile) {
    return detail::round_up(tile.count[2], kernels::warp_taps::size);
  }

  static bool is_writable_in_place(const request& r, const box& tile) {
    const index_t spare_columns =
        get_interval(r.region, 2).end - tile.start[2] - get_padded_columns(tile);
    return r.has_packed_output && spare_columns * r.pixel_size >= r.sampler.overrun;
  }

  [[nodiscard]] kernels::warp_window locate_window(const request& r, const box& window) const {
    return {locate(*image_.memory(), zeros, window).data,
            {window.start[0], window.start[1]},
            image_.memory()->strides[0],
            r.pixel_size,
            window.count[1]};
  }

  TENSOROPS_NOINLINE kernels::warp_window copy_window(const request& r, const box& window,
                                                      scratch& storage) {
    const per_axis strides{window.count[1] * r.pixel_size, r.pixel_size, size_of<T>};
    const index_t size = window.count[0] * strides[0];
    const target pixels{storage.allocate(size + r.sampler.overread), strides.data()};
    std::memset(pixels.data + size, 0, detail::to_size(r.sampler.overread));
    box inside = window;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const interval indices = get_interval(window, axis);
      const index_t extent = image_.shape()[axis];
      const auto fill_border = [&](index_t begin, index_t end) {
        for (index_t i = begin; i < end; ++i) {
          kernels::copy_rows(r.border, pixels.data + (i - indices.begin) * strides[axis],
                             r.pixel_size, {window.count[1 - axis], 0, strides[1 - axis]});
        }
      };
      fill_border(indices.begin, 0);
      fill_border(std::max(extent, indices.begin), indices.end);
      inside.start[axis] = std::max<index_t>(indices.begin, 0);
      inside.count[axis] = std::min(indices.end, extent) - inside.start[axis];
    }
    image_.write(inside, locate(pixels, window.start, inside));
    return {
        pixels.data, {window.start[0], window.start[1]}, strides[0], r.pixel_size, window.count[1]};
  }

  TENSOROPS_NOINLINE void sample(const request& r, const box& tile,
                                 const kernels::warp_window& window, bool clamps) {
    auto warp = clamps ? kernels::warp_tile<true, true> : kernels::warp_tile<true, false>;
    if (is_separable(r)) {
      warp = kernels::warp_separable_tile<>;
    } else if (map_.is_affine()) {
      warp = clamps ? kernels::warp_tile<false, true> : kernels::warp_tile<false, false>;
    }
    const target out = locate(r.out, r.region.start, tile);
    kernels::output_region rows{get_interval(tile, 1), get_interval(tile, 2), out.data,
                                out.strides[1]};
    if (is_writable_in_place(r, tile)) return warp(map_, limits_, window, r.sampler, rows);
    scratch storage(workspace_);
    rows.stride = get_padded_columns(tile) * r.pixel_size;
    rows.data = storage.allocate(tile.count[1] * rows.stride + r.sampler.overrun);
    warp(map_, limits_, window, r.sampler, rows);
    const per_axis strides{0, rows.stride, r.pixel_size, size_of<T>};
    workspace_.copy(tile.count, size_of<T>, {rows.data, strides.data()}, out);
  }

  // The first row is repeated, which is faster than repeating a pixel of odd size.
  TENSOROPS_NOINLINE void fill(const request& r, const box& tile, const std::byte* pixel) {
    const target out = locate(r.out, r.region.start, tile);
    per_axis strides{0, 0, 0, size_of<T>};
    workspace_.copy(tile.with(1, 0, 1).count, size_of<T>, {pixel, strides.data()}, out);
    if (tile.count[1] == 1) return;
    strides = {0, 0, out.strides[2], out.strides[3]};
    workspace_.copy(tile.with(1, 0, tile.count[1] - 1).count, size_of<T>,
                    {out.data, strides.data()}, {out.data + out.strides[1], out.strides});
  }

  TENSOROPS_NOINLINE void fill_non_finite(const request& r, const box& tile) {
    if (!repeats_edge_) return fill(r, tile, r.border);
    scratch storage(workspace_);
    const box first_pixel{{0, 0, tile.start[3]}, {1, 1, tile.count[3]}};
    fill(r, tile, image_.read_dense(first_pixel, axis_order::row_major(3), storage).data);
  }

  cursor& image_;
  cursor& border_;
  cursor* boxes_;
  kernels::projection map_;
  kernels::position_limits limits_;
  bool repeats_edge_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
