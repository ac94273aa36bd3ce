// The leaves of a cursor tree: views, constants, a plan's inputs and intermediate results.
#pragma once

#include <tensorops/runtime/cursor.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

/// Whether a new view may read the elements of the old one that it skips. After axes are merged,
/// it could cross a gap that does not belong to the view.
enum class skipped_elements : std::uint8_t { readable, unreadable };

class memory_cursor final : public cursor {
 public:
  /// At a known address. `get_stride(axis)` is in bytes.
  memory_cursor(workspace& w, const dims& shape, index_t element_size, const void* data,
                auto get_stride)
      : cursor(w, shape, element_size), base_(static_cast<const std::byte*>(data)) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      strides_[axis] = get_stride(axis);
      detail::prevent_vectorization();
    }
    values_ = {base_, strides_.data()};
    memory_ = &values_;
    update_overlap();
  }

  /// At the address that `slot` has during a run.
  memory_cursor(workspace& w, const dims& shape, index_t element_size, memory_slot& slot,
                const per_axis& strides)
      : memory_cursor(w, shape, element_size, nullptr,
                      [&](std::size_t axis) { return strides[axis]; }) {
    slot_ = &slot;
    traits_.is_constant = false;
  }

  /// A second cursor on the same elements.
  memory_cursor(workspace& w, const memory_cursor& other)
      : cursor(w, other.shape(), other.element_size_),
        strides_(other.strides_),
        values_{other.values_.data, strides_.data()},
        base_(other.base_),
        slot_(other.slot_),
        offset_(other.offset_),
        readable_bytes_(other.readable_bytes_) {
    memory_ = &values_;
    name_ = other.name_;
    traits_ = other.traits_;
  }

  /// Null unless the result of `node` is in memory.
  static memory_cursor* from(cursor& node) {
    return node.memory_ != nullptr ? static_cast<memory_cursor*>(&node) : nullptr;
  }

  /// Becomes a view of some of the same elements, starting `offset` bytes further.
  cursor& set_view(const dims& shape, index_t offset, const index_t* strides,
                   skipped_elements skipped) {
    if (skipped == skipped_elements::unreadable) {
      readable_bytes_ = 0;
    } else if (readable_bytes_ == 0 && element_count(shape) < element_count(*shape_)) {
      readable_bytes_ = get_contiguous_bytes(strides_.data(), *shape_, element_size_);
    }
    shape_ = &shape;
    offset_ += offset;
    if (base_ != nullptr) values_.data = base_ + offset_;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) strides_[axis] = strides[axis];
    if (destination_overlap() != overlap::none) update_overlap();
    return *this;
  }

  [[nodiscard]] memory_slot* get_slot() const { return slot_; }

  [[nodiscard]] overlap get_overlap_with(const address_range& range) const {
    return range.overlap_with({values_, shape(), element_size_});
  }

  void begin_run() override {
    if (slot_ == nullptr) return;
    base_ = slot_->address;
    values_.data = base_ != nullptr ? base_ + offset_ : nullptr;
  }

  void write(const box& region, const target& out) override {
    const source in = locate(values_, zeros, region);
    if (destination_overlap() == overlap::same_index && in.data == out.data) return;
    for (std::size_t axis = 0; axis < region.count.size(); ++axis) {
      if (in.strides[axis] == -out.strides[axis] && is_scattered_pixel(axis, region, out)) {
        return gather_and_reverse(axis, region, out);
      }
    }
    workspace_.copy(region.count, element_size_, in, out, readable_bytes_);
  }

  source read(const box& region, const axis_order& /*layout*/, scratch& /*storage*/) override {
    return locate(values_, zeros, region);
  }

  [[nodiscard]] axis_order order() const override {
    return axis_order::of(values_.strides, shape());
  }

  [[nodiscard]] axis_set repeated_axes() const override {
    axis_set axes;
    for (std::size_t axis = 0; axis < shape().size(); ++axis) {
      axes.set(axis, shape()[axis] > 1 && strides_[axis] == 0);
    }
    return axes;
  }

 private:
  // Whether `axis` is a few adjacent channels, and consecutive pixels are not adjacent.
  [[nodiscard]] bool is_scattered_pixel(std::size_t axis, const box& region,
                                        const target& out) const {
    const index_t channels = region.count[axis];
    if (detail::magnitude(strides_[axis]) != element_size_ || channels < 3 ||
        channels * element_size_ > 64) {
      return false;
    }
    per_axis forward = strides_;
    forward[axis] = element_size_;
    const axis_order layout = axis_order::of(out.strides, region.count);
    return has_short_runs(forward.data(), region.count, layout, element_size_,
                          128 / element_size_) &&
           get_dense_length(strides_.data(), region.count, layout, -element_size_) <= channels;
  }

  // The permute kernel only reverses the channels of adjacent pixels, so this gathers them first.
  TENSOROPS_NOINLINE void gather_and_reverse(std::size_t axis, const box& region,
                                             const target& out) {
    const index_t pixel_bytes = region.count[axis] * element_size_;
    const axis_order layout = axis_order::of(out.strides, region.count);
    const axis_order traversal = order();
    const dims tile_shape =
        select_tile_shape(region.count, traversal, layout, workspace_.tile_elements(pixel_bytes),
                          axis_set{}.set(axis));
    for_each_tile(region, tile_shape, traversal, [&](const box& tile) {
      scratch storage(workspace_);
      target gathered = storage.allocate(tile.count, layout, element_size_);
      storage.strides()[axis] = strides_[axis];
      gathered.data += strides_[axis] < 0 ? pixel_bytes - element_size_ : 0;
      workspace_.copy(tile.count, element_size_, locate(values_, zeros, tile), gathered,
                      readable_bytes_);
      workspace_.copy(tile.count, element_size_, as_source(gathered),
                      locate(out, region.start, tile));
    });
  }

  void update_overlap() {
    const address_range* destination = workspace_.destination();
    if (destination == nullptr || base_ == nullptr) return;
    traits_.destination_overlap = get_overlap_with(*destination);
  }

  per_axis strides_;
  source values_;
  const std::byte* base_;
  memory_slot* slot_ = nullptr;
  index_t offset_ = 0;
  index_t readable_bytes_ = 0;
};

/// `get_stride(axis)` is in bytes.
cursor& open_memory(workspace& w, const dims& shape, index_t element_size, const void* data,
                    auto get_stride) {
  return w.make<memory_cursor>(w, shape, element_size, data, get_stride);
}

/// One value at every index. Borrows it.
TENSOROPS_RUNTIME cursor& open_constant(workspace& w, const dims& shape, const void* value,
                                        index_t size) {
  return open_memory(w, shape, size, value, [](std::size_t /*axis*/) { return index_t{0}; });
}

/// The cursor of an empty result, from which no box can be requested.
inline cursor& open_empty(workspace& w, const dims& shape, index_t element_size) {
  return open_constant(w, shape, nullptr, element_size);
}

}  // namespace tensorops::inline TENSOROPS_ISA
