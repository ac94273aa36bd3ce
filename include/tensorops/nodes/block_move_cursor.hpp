// The transpose in the middle of depth_to_space and space_to_depth. Its order is row-major,
// so the reshape above it passes whole outputs through.
#pragma once

#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <optional>

namespace tensorops::inline TENSOROPS_ISA {

class block_move_cursor final : public cursor {
 public:
  /// For an input and an output that share no long run: tiles go through a layout that shares one
  /// with each.
  struct staging {
    axis_order tile_order;
    axis_order layout;
  };

  /// `permutes_channels` says that the copy reorders single elements within each pixel.
  block_move_cursor(workspace& w, cursor& transposed, bool permutes_channels,
                    const std::optional<staging>& stages)
      : cursor(w, transposed.shape(), transposed),
        input_(transposed),
        stages_(stages),
        permutes_channels_(permutes_channels) {}

  void write(const box& region, const target& out) override {
    // That is only fast if consecutive pixels are adjacent, which they are not in a concat.
    if (permutes_channels_ && !stages_) {
      const axis_order layout = axis_order::of(out.strides, region.count);
      if (has_short_runs(out.strides, region.count, layout, element_size_, 256 / element_size_)) {
        return write_through_scratch(region, out, layout);
      }
    }
    if (!stages_) return input_.write(region, out);
    // The tile stays in L1.
    const index_t elements = std::min(workspace_.tile_elements(element_size_),
                                      workspace_.tile_bytes() / element_size_ + 1);
    const dims tile_shape =
        select_tile_shape(region.count, stages_->tile_order, input_.order(), elements);
    for_each_tile(region, tile_shape, stages_->tile_order, [&](const box& tile) {
      scratch storage(workspace_);
      workspace_.copy(tile.count, element_size_, input_.read_dense(tile, stages_->layout, storage),
                      locate(out, region.start, tile));
    });
  }

 private:
  cursor& input_;
  std::optional<staging> stages_;
  bool permutes_channels_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
