// Splits a stage into chunks, which tasks claim from one counter.
#pragma once

#include <tensorops/plan/worker.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

class partition {
 public:
  TENSOROPS_NOINLINE partition(const stage& current, index_t tile_bytes, index_t max_tasks)
      : count_(current.count), chunk_shape_(current.count) {
    // Less work than this many tiles does not repay waking a thread.
    constexpr double min_tiles_per_task = 42;
    constexpr index_t chunks_per_task = 4;
    constexpr index_t max_balancing_chunks = 16;
    if (current.output != nullptr && current.output->heap_bytes == 0) return;
    const double affordable_tasks =
        worker::get_work(current) / (min_tiles_per_task * static_cast<double>(tile_bytes));
    if (affordable_tasks < 2 || max_tasks < 2) return;
    const auto affordable = static_cast<index_t>(affordable_tasks < 1e6 ? affordable_tasks : 1e6);
    task_count_ = std::min(affordable, max_tasks);
    const index_t chunk_limit =
        std::min(chunks_per_task * affordable, std::max(task_count_, max_balancing_chunks));
    order_ = current.root->order();
    split(detail::ceil_div(element_count(count_), chunk_limit), current.root->traits().row_axis);
    task_count_ = std::min(task_count_, chunk_count_);
  }

  [[nodiscard]] index_t get_task_count() const { return task_count_; }
  [[nodiscard]] index_t get_chunk_count() const { return chunk_count_; }

  [[nodiscard]] box get_chunk(index_t index) const {
    box chunk{{}, chunk_shape_};
    for (const std::size_t axis : order_) {
      const index_t steps = detail::ceil_div(count_[axis], chunk_shape_[axis]);
      chunk.start[axis] = index % steps * chunk_shape_[axis];
      chunk.count[axis] = std::min(chunk_shape_[axis], count_[axis] - chunk.start[axis]);
      index /= steps;
    }
    return chunk;
  }

 private:
  // A cursor with a row cache computes blocks of whole rows, so chunks do not cut into those.
  void split(index_t chunk_elements, int row_axis) {
    constexpr index_t block_rows = std::max<index_t>(simd::lanes<std::uint16_t>, 16);
    chunk_shape_ = grow_tile(dims::filled(count_.size(), 1), count_, order_, chunk_elements);
    bool is_inside_row = row_axis != cursor_traits::no_axis;
    for (const std::size_t axis : order_) {
      if (std::cmp_equal(axis, row_axis)) {
        chunk_shape_[axis] =
            std::min(detail::round_up(chunk_shape_[axis], block_rows), count_[axis]);
        is_inside_row = false;
      }
      if (is_inside_row) chunk_shape_[axis] = count_[axis];
      chunk_count_ *= detail::ceil_div(count_[axis], chunk_shape_[axis]);
    }
  }

  const dims& count_;
  dims chunk_shape_;
  axis_order order_;
  index_t task_count_ = 1;
  index_t chunk_count_ = 1;
};

}  // namespace tensorops::inline TENSOROPS_ISA
