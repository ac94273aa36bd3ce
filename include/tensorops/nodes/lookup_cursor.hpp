// The cursor of lookup. It copies the table once in each run, unless wide entries lie in memory.
#pragma once

#include <tensorops/kernels/color/table_lookup.hpp>
#include <tensorops/runtime/cursor.hpp>

#include <algorithm>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA {

/// A template, so that only programs that use it compile its kernels.
template <class Index>
class lookup_cursor final : public cursor {
 public:
  lookup_cursor(workspace& w, const dims& shape, cursor& indices, cursor& table)
      : cursor(w, shape, table.element_size(), {&indices, &table}),
        indices_(indices),
        table_(table),
        channel_axis_(indices.shape().size()),
        has_channels_(table.shape().size() == 2) {
    const index_t entry_size = element_count(table.shape()) / 256 * element_size_;
    const bool in_place =
        entry_size >= kernels::lookup_table::padding && table.memory() != nullptr &&
        (entry_size == element_size_ || table.memory()->strides[1] == element_size_);
    if (!in_place) {
      copy_strides_ = {kernels::lookup_table::select_pitch(entry_size), element_size_};
      copy_ = w.make_array<std::byte>(
          detail::to_size(256 * copy_strides_[0] + kernels::lookup_table::padding));
      std::memset(copy_.data(), 0, copy_.size());
    }
    if (has_channels_) order_.push_back(channel_axis_);
    for (const std::size_t axis : index_order_) order_.push_back(axis);
    traits_.row_axis = indices.traits().row_axis;
  }

  void write(const box& region, const target& out) override {
    if (get_dense_length(out.strides, region.count, order_, element_size_) <
        element_count(region.count)) {
      return write_through_scratch(region, out, order_);
    }
    const kernels::lookup_table entries = get_entries(region);
    box whole{region.start, {}};
    for (std::size_t axis = 0; axis < channel_axis_; ++axis) {
      whole.count.push_back(region.count[axis]);
    }
    const auto is_in_memory = [&](const box& tile) {
      return indices_.memory() != nullptr &&
             get_dense_length(indices_.memory()->strides, tile.count, index_order_, 1) ==
                 element_count(tile.count);
    };
    const dims tile = is_in_memory(whole) ? whole.count
                                          : grow_tile(dims::filled(channel_axis_, 1), whole.count,
                                                      index_order_, workspace_.tile_elements(1));
    for_each_tile(whole, tile, index_order_, [&](const box& part) {
      scratch storage(workspace_);
      const source indices = is_in_memory(part) ? locate(*indices_.memory(), zeros, part)
                                                : indices_.read_dense(part, index_order_, storage);
      kernels::look_up(entries, !copy_.empty(), reinterpret_cast<const Index*>(indices.data),
                       element_count(part.count), locate(out, whole.start, part).data);
    });
  }

  [[nodiscard]] axis_order order() const override { return order_; }

  void begin_run() override { is_copied_ = false; }

 private:
  kernels::lookup_table get_entries(const box& region) {
    if (!copy_.empty() && !is_copied_) {
      table_.write({{}, table_.shape()}, {copy_.data(), copy_strides_.data()});
      is_copied_ = true;
    }
    const source values =
        copy_.empty() ? *table_.memory() : source{copy_.data(), copy_strides_.data()};
    if (!has_channels_) return {values.data, values.strides[0], element_size_};
    return {values.data + region.start[channel_axis_] * element_size_, values.strides[0],
            region.count[channel_axis_] * element_size_};
  }

  cursor& indices_;
  cursor& table_;
  std::size_t channel_axis_;
  bool has_channels_;
  bool is_copied_ = false;
  axis_order index_order_ = indices_.order();  // saved, because that of a resize can change
  axis_order order_;
  std::span<std::byte> copy_;
  per_axis copy_strides_{};
};

template <class Index>
cursor& open_lookup(workspace& w, const dims& shape, cursor& indices, cursor& table) {
  return w.make<lookup_cursor<Index>>(w, shape, indices, table);
}

}  // namespace tensorops::inline TENSOROPS_ISA
