// Splits a copy of short lines into two copies with long loops, through a block in L1.
//
// Consecutive lines coalesce into one loop on one side of the copy, but not on the other, as in the
// upsampling or depth_to_space of a narrow image. The block has the lines of that other side, and
// makes them consecutive. So one copy moves whole lines, and the other runs over many at once.
#pragma once

#include <tensorops/kernels/loop_nest.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace tensorops::inline TENSOROPS_ISA::kernels {

class line_staging {
 public:
  static constexpr index_t block_bytes = 12288;

  /// The role of an axis. `planes` are in the block, but not part of a line.
  enum class role : std::uint8_t { outer, in_line, lines, planes };

  /// `axes` are in the output's order. Returns false if the copy has no such lines, or if all that
  /// lies between two of them is at most `max_direct_bytes`.
  bool plan(std::span<const copy_axis> axes, index_t run_bytes, index_t max_direct_bytes) {
    constexpr std::size_t max_line_rank = 4;
    index_t longest_line_bytes = 0;
    std::size_t best_pixels = 0;
    std::size_t best_lines = 0;
    for (std::size_t lines = 1; lines < axes.size(); ++lines) {
      if (axes[lines].count < min_lines) continue;
      for (std::size_t pixels = 0; pixels < std::min(lines, max_line_rank); ++pixels) {
        if (try_axes(axes, pixels, lines, run_bytes) && line_bytes_ > longest_line_bytes) {
          longest_line_bytes = line_bytes_;
          best_pixels = pixels;
          best_lines = lines;
        }
      }
    }
    return longest_line_bytes > 0 && try_axes(axes, best_pixels, best_lines, run_bytes) &&
           line_bytes_ * output_planes_ > max_direct_bytes;
  }

  [[nodiscard]] role get_role(std::size_t axis) const { return roles_[axis]; }
  [[nodiscard]] std::size_t get_line_axis() const { return lines_; }
  [[nodiscard]] index_t get_block_lines() const { return block_lines_; }

  /// The stride of an axis that is not `outer`, in a block of `line_count` lines. It is 0 if the
  /// block holds one copy for the whole axis.
  [[nodiscard]] index_t get_stride(std::size_t axis, index_t line_count) const {
    return strides_[axis] * (roles_[axis] == role::planes ? line_count : 1);
  }

 private:
  static constexpr index_t max_line_bytes = 256;
  static constexpr index_t max_pixel_bytes = 64;  // the stride of the coalesced loop
  static constexpr index_t min_lines = 8;

  // `axes[pixels]` is the outermost axis of a line, and `axes[lines]` counts the lines.
  TENSOROPS_NOINLINE bool try_axes(std::span<const copy_axis> axes, std::size_t pixels,
                                   std::size_t lines, index_t run_bytes) {
    lines_ = lines;
    const copy_axis& line = axes[pixels];
    const auto coalesces = [&](std::size_t side) {
      return axes[lines_].get_stride(side) == line.count * line.get_stride(side);
    };
    if (line.in_stride == 0 || coalesces(0) == coalesces(1)) return false;
    const std::size_t split_side = coalesces(0) ? 1 : 0;
    const index_t pixel_bytes = line.get_stride(split_side);
    const index_t line_stride = detail::magnitude(axes[lines_].get_stride(split_side));
    line_bytes_ = line.count * pixel_bytes;
    const index_t other_pixel_bytes = detail::magnitude(line.get_stride(1 - split_side));
    if (line_bytes_ >= max_line_bytes || line_stride < line_bytes_) return false;
    if (other_pixel_bytes > max_pixel_bytes) return false;

    for (std::size_t i = 0; i < axes.size(); ++i) roles_[i] = role::outer;
    assign_role(pixels, role::in_line, pixel_bytes);
    assign_role(lines_, role::lines, line_bytes_);
    index_t bytes = run_bytes;
    while (bytes < pixel_bytes) {
      std::size_t i = 0;
      while (i < axes.size() && (i == lines_ || axes[i].get_stride(split_side) != bytes)) ++i;
      if (i == axes.size()) return false;
      assign_role(i, role::in_line, bytes);
      bytes *= axes[i].count;
    }
    if (bytes != pixel_bytes) return false;

    bytes = line_bytes_;
    output_planes_ = 1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const index_t stride = detail::magnitude(axes[i].get_stride(split_side));
      const index_t other_stride = detail::magnitude(axes[i].get_stride(1 - split_side));
      const bool is_inner = (stride != 0 && stride < line_stride) ||
                            (other_stride != 0 && other_stride < other_pixel_bytes);
      if (roles_[i] != role::outer || !is_inner) continue;
      const bool repeats = axes[i].in_stride == 0;
      // Such an axis is a better inner loop than the line.
      if (!repeats && axes[i].count > line_bytes_) return false;
      assign_role(i, role::planes, repeats ? 0 : bytes);
      bytes *= repeats ? 1 : axes[i].count;
      output_planes_ *= axes[i].count;
    }
    block_lines_ = block_bytes / bytes;
    return block_lines_ >= min_lines;
  }

  void assign_role(std::size_t axis, role assigned, index_t stride) {
    roles_[axis] = assigned;
    strides_[axis] = stride;
  }

  std::array<role, max_loop_depth> roles_;
  std::array<index_t, max_loop_depth> strides_;  // for `planes`, in a block of one line
  std::size_t lines_;
  index_t line_bytes_;
  index_t block_lines_;
  index_t output_planes_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
