// The cursor of yuv_to_rgb. It converts exactly the requested pixels, and caches nothing.
#pragma once

#include <tensorops/kernels/color/yuv_row.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

/// A template, so that only programs that use it compile its kernels.
template <class T>
class yuv_cursor final : public cursor {
  using layout = kernels::yuv_layout;

 public:
  yuv_cursor(workspace& w, const dims& shape, cursor& luma, cursor& chroma, color_space space)
      : cursor(w, shape, size_of<T>, {&luma, &chroma}),
        luma_(luma),
        chroma_(chroma),
        coefficients_(kernels::yuv_coefficients::from_color_space(space)),
        y_shift_(chroma.shape()[0] == shape[0] ? 0 : 1),
        x_shift_(chroma.shape()[1] == shape[1] ? 0 : 1),
        has_stacked_planes_(is_stack_of_memory(chroma)) {}

  void write(const box& region, const target& out) override {
    if (region.count[2] < 3 || !(is_interleaved(region, out) || out.strides[1] == 1)) {
      return write_staged(region, out);
    }
    if (region.count[0] > 4 && region.count[1] - (region.start[1] & x_shift_) < simd::width) {
      return write_narrow(region, out);
    }
    std::optional<layout> chroma_layout;
    planes chroma{};
    if (has_stacked_planes_ || chroma_.memory() != nullptr) {
      chroma = locate_chroma(get_chroma_box(region));
      chroma_layout = find_layout(chroma);
    }
    if (chroma_layout == layout::packed || (chroma_layout && has_contiguous_luma())) {
      return convert(region, locate(*luma_.memory(), zeros, get_luma_box(region)), chroma,
                     *chroma_layout, out);
    }
    for_each_pixel_tile(region, [&](const box& tile) {
      read_and_convert(tile, chroma_layout, locate(out, region.start, tile));
    });
  }

 private:
  using planes = std::array<source, 2>;  // U and V

  // I420: the planes are then read in place, and never stacked.
  static bool is_stack_of_memory(const cursor& chroma) {
    const auto is_plane = [&](const cursor* input) {
      return input->memory() != nullptr &&
             input->shape() == dims{chroma.shape()[0], chroma.shape()[1], 1};
    };
    return chroma.inputs().size() == 2 && is_plane(chroma.inputs()[0]) &&
           is_plane(chroma.inputs()[1]) && std::string_view(chroma.name()) == "stack";
  }

  static bool is_interleaved(const box& region, const target& out) {
    return detail::magnitude(out.strides[2]) == 1 && (region.count[1] == 1 || out.strides[1] == 3);
  }

  static box get_luma_box(const box& region) {
    return {region.start, {region.count[0], region.count[1]}};
  }

  [[nodiscard]] box get_chroma_box(const box& region) const {
    const auto count_samples = [&](std::size_t axis, index_t shift) {
      return ((region.start[axis] + region.count[axis] - 1) >> shift) -
             (region.start[axis] >> shift) + 1;
    };
    return {{region.start[0] >> y_shift_, region.start[1] >> x_shift_, 0},
            {count_samples(0, y_shift_), count_samples(1, x_shift_), 2}};
  }

  static planes split_channels(const source& chroma) {
    return {chroma, source{chroma.data + chroma.strides[2], chroma.strides}};
  }

  [[nodiscard]] planes locate_chroma(const box& samples) const {
    if (!has_stacked_planes_) return split_channels(locate(*chroma_.memory(), zeros, samples));
    return {locate(*chroma_.inputs()[0]->memory(), zeros, samples),
            locate(*chroma_.inputs()[1]->memory(), zeros, samples)};
  }

  [[nodiscard]] layout get_planar_layout() const {
    return x_shift_ == 1 ? layout::planar : layout::planar_444;
  }

  [[nodiscard]] bool has_contiguous_luma() const {
    return luma_.memory() != nullptr && luma_.memory()->strides[1] == 1;
  }

  // The kernels of interleaved layouts read whole rows, so each byte must belong to an operand.
  [[nodiscard]] std::optional<layout> find_layout(const planes& chroma) const {
    const auto& [u, v] = chroma;
    const index_t step = u.strides[1];
    if (v.strides[1] != step) return {};
    if (step == 1) return get_planar_layout();
    const auto are_apart = [](const std::byte* a, const std::byte* b, index_t distance) {
      const auto difference =
          reinterpret_cast<std::uintptr_t>(a) - reinterpret_cast<std::uintptr_t>(b);
      return difference == detail::to_size(distance) || difference == detail::to_size(-distance);
    };
    if (x_shift_ == 0 || u.strides[0] != v.strides[0] || !are_apart(u.data, v.data, step / 2)) {
      return {};
    }
    if (step == 2) return layout::semi_planar;
    const source* const luma = luma_.memory();
    if (step != 4 || y_shift_ != 0 || luma == nullptr || luma->strides[1] != 2 ||
        luma->strides[0] != u.strides[0]) {
      return {};
    }
    const auto [first_u, first_v] = locate_chroma({{}, {1, 1, 1}});
    if (!are_apart(luma->data, first_u.data < first_v.data ? first_u.data : first_v.data, 1)) {
      return {};
    }
    return layout::packed;
  }

  // Tiles have all three channels.
  void for_each_pixel_tile(const box& region, const auto& visit) const {
    const box whole = region.with(2, 0, 3);
    const axis_order traversal = order();
    const dims tile = grow_tile({1, 1, 3}, whole.count, traversal, 3 * workspace_.tile_elements(3));
    for_each_tile(whole, tile, traversal, visit);
  }

  static axis_order get_planar_order() {
    axis_order planar = axis_order::row_major(2);
    planar.push_back(2);
    return planar;
  }

  TENSOROPS_NOINLINE void write_staged(const box& region, const target& out) {
    const bool is_planar =
        region.count[2] < 3 || *axis_order::of(out.strides, region.count).begin() != 2;
    for_each_pixel_tile(region, [&](const box& tile) {
      scratch storage(workspace_);
      const source pixels = read_dense(tile, is_planar ? get_planar_order() : order(), storage);
      const box requested = tile.with(2, region.start[2], region.count[2]);
      workspace_.copy(requested.count, 1, locate(pixels, tile.start, requested),
                      locate(out, region.start, requested));
    });
  }

  TENSOROPS_NOINLINE void write_narrow(const box& region, const target& out) {
    constexpr index_t scratch_per_pixel = 8;
    const index_t rows = workspace_.tile_elements(scratch_per_pixel) / (region.count[1] + 2);
    const dims tile_shape{std::min(std::max<index_t>(rows & ~1, 2), region.count[0]),
                          region.count[1], 3};
    for_each_tile(region, tile_shape, order(), [&](const box& tile) {
      convert_as_one_row(tile, locate(out, region.start, tile));
    });
  }

  // Pads `tile` to whole chroma samples, and gives each of its rows a copy of its chroma. The rows
  // are then consecutive in every plane.
  void convert_as_one_row(const box& tile, const target& out) {
    const box samples = get_chroma_box(tile);
    const box padded{{samples.start[0] << y_shift_, samples.start[1] << x_shift_, 0},
                     {samples.count[0] << y_shift_, samples.count[1] << x_shift_, 3}};
    const index_t length = padded.count[0] * padded.count[1];
    scratch luma_storage(workspace_);
    const target luma =
        luma_storage.allocate(get_luma_box(padded).count, axis_order::row_major(2), 1);
    std::memset(luma.data, 0, detail::to_size(length));
    luma_.write(get_luma_box(tile), locate(luma, padded.start, get_luma_box(tile)));

    scratch chroma_storage(workspace_);
    const dims repeated{2 * samples.count[0], 1 + y_shift_, samples.count[1]};
    const target chroma = chroma_storage.allocate(repeated, axis_order::row_major(3), 1);
    scratch sample_storage(workspace_);
    const per_axis sample_strides{samples.count[1], 0, 1};
    workspace_.copy(repeated, 1,
                    {chroma_.read_dense(samples, get_planar_order(), sample_storage).data,
                     sample_strides.data()},
                    chroma);

    scratch pixel_storage(workspace_);
    const bool interleaves = is_interleaved(tile, out);
    target pixels =
        pixel_storage.allocate(padded.count, interleaves ? order() : get_planar_order(), 1);
    if (interleaves && out.strides[2] < 0) {
      pixel_storage.strides()[2] = -1;
      pixels.data += 2;
    }
    convert({{}, {1, length, 3}}, as_source(luma),
            {as_source(chroma), source{chroma.data + (length >> x_shift_), chroma.strides}},
            get_planar_layout(), pixels);
    workspace_.copy(tile.count, 1, locate(as_source(pixels), padded.start, tile), out);
  }

  // Chroma is read in place if it has a `chroma_layout`.
  TENSOROPS_NOINLINE void read_and_convert(const box& tile, std::optional<layout> chroma_layout,
                                           const target& out) {
    const box pixels = get_luma_box(tile);
    const box samples = get_chroma_box(tile);
    scratch luma_storage(workspace_);
    const source luma = has_contiguous_luma()
                            ? locate(*luma_.memory(), zeros, pixels)
                            : luma_.read_dense(pixels, axis_order::row_major(2), luma_storage);
    scratch chroma_storage(workspace_);
    const planes chroma =
        chroma_layout
            ? locate_chroma(samples)
            : split_channels(chroma_.read_dense(samples, get_planar_order(), chroma_storage));
    convert(tile, luma, chroma, chroma_layout.value_or(get_planar_layout()), out);
  }

  TENSOROPS_NOINLINE void convert(const box& region, const source& luma, const planes& chroma,
                                  layout source_layout, const target& out) const {
    const bool interleaves = is_interleaved(region, out);
    const bool is_bgr = interleaves && out.strides[2] < 0;
    const source& first = chroma[is_bgr ? 0 : 1];
    const source& last = chroma[is_bgr ? 1 : 0];
    kernels::yuv_coefficients coefficients = coefficients_;
    if (is_bgr) {
      std::swap(coefficients.first, coefficients.last);
      std::swap(coefficients.green_from_first, coefficients.green_from_last);
    }
    kernels::yuv_rows rows{luma.data, first.data,      last.data,      out.data - (is_bgr ? 2 : 0),
                           0,         luma.strides[0], out.strides[0], out.strides[2]};
    const auto convert_rows = [&](const auto& converter) {
      for (index_t y = region.start[0], end = y + region.count[0];;) {
        rows.row_count = std::min(end - y, 1 + (y_shift_ & ~y));
        converter.convert(rows, region.count[1], (region.start[1] & x_shift_) != 0);
        y += rows.row_count;
        if (y == end) return;
        rows.luma += rows.row_count * rows.luma_row_stride;
        rows.out += rows.row_count * rows.out_row_stride;
        rows.first_chroma += first.strides[0];
        rows.last_chroma += last.strides[0];
      }
    };
    interleaves ? convert_rows(kernels::yuv_row_converter<T, true>(coefficients, source_layout))
                : convert_rows(kernels::yuv_row_converter<T, false>(coefficients, source_layout));
  }

  cursor& luma_;
  cursor& chroma_;
  kernels::yuv_coefficients coefficients_;
  index_t y_shift_;  // 1 if chroma is subsampled on that axis
  index_t x_shift_;
  bool has_stacked_planes_;
};

template <class T>
cursor& open_yuv_to_rgb(workspace& w, const dims& shape, cursor& luma, cursor& chroma,
                        color_space space) {
  return w.make<yuv_cursor<T>>(w, shape, luma, chroma, space);
}

}  // namespace tensorops::inline TENSOROPS_ISA
