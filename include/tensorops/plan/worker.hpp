// One thread's instance of an expression: its cursors, stages and scratch.
#pragma once

#include <tensorops/rewrite/materialize.hpp>

#include <algorithm>
#include <span>

namespace tensorops::inline TENSOROPS_ISA {

/// An expression without its type. It borrows the node.
struct erased_root {
  cursor& (*open)(workspace&, const void* node);
  const void* node;
};

class worker {
 public:
  /// `primary` is the evaluation's first worker, or null.
  TENSOROPS_NOINLINE worker(const evaluation_context& context, erased_root root,
                            const worker* primary)
      : workspace_(context, primary != nullptr ? &primary->workspace_ : nullptr) {
    cursor& result = root.open(workspace_, root.node);
    stages_ = workspace_.make_array<stage>(workspace_.stages_.size() + 1);
    stage* next = stages_.data();
    for (const stage& earlier : workspace_.stages_) new (next++) stage(earlier);
    new (next) stage{&result, nullptr, result.shape(), {}};
    workspace_.is_running_ = true;
  }

  [[nodiscard]] std::span<const stage> get_stages() const { return stages_; }
  workspace& get_workspace() { return workspace_; }
  [[nodiscard]] const workspace& get_workspace() const { return workspace_; }
  [[nodiscard]] index_t get_scratch_bytes() const { return scratch_bytes_; }

  /// Call it once, before the first run. A `persistent` worker outlives the calling stack frame.
  TENSOROPS_NOINLINE void prepare(const index_t* destination_strides, bool persistent) {
    int depth = 0;
    double work = 0;
    for (const stage& current : stages_) {
      cursor& root = *current.root;
      depth = std::max(depth, root.traits().depth);
      work += get_work(current);
      if (root.traits().row_cache_depth == 0) continue;
      const index_t* strides =
          current.output != nullptr ? current.strides.data() : destination_strides;
      root.set_output_layout(axis_order::of(strides, current.count));
    }
    // Larger tiles spend less of their time on bookkeeping.
    const bool grows_tiles = (persistent || workspace_.is_heap_allowed_) &&
                             work >= static_cast<double>(tile_growth * workspace_.tile_bytes());
    if (grows_tiles || persistent || depth > max_stack_scratch_depth) {
      allocate_scratch(depth, grows_tiles);
    }
    if (workspace_.is_plan()) preallocate();
  }

  /// Calls `body()`, which may call `write`.
  void run_with_scratch(auto body) {
    scratch_bytes_ > 0 ? body() : workspace_.run_with_stack_scratch(body);
  }

  /// Does nothing if `run_index` is the same as in the previous call.
  void begin_run(index_t run_index) {
    if (std::exchange(run_index_, run_index) == run_index) return;
    if (workspace_.is_plan()) workspace_.active_arena_->clear();
    for (cursor* node = workspace_.last_cursor_; node != nullptr; node = node->previous_) {
      node->begin_run();
    }
  }

  /// `out` holds the whole result of the stage.
  void write(std::size_t stage_index, const box& region, const target& out) {
    const stage& current = stages_[stage_index];
    workspace_.bypasses_cache_ = element_count(current.count) * current.root->element_size() >
                                 workspace_.context().settings.cache_bytes;
    current.root->write(region, locate(out, zeros, region));
  }

  static double get_work(const stage& current) {
    const cursor& root = *current.root;
    const double copy_work = 2 * root.get_result_bytes();
    return root.inputs().empty() ? copy_work : root.traits().work;
  }

 private:
  static constexpr index_t tile_growth = 4;

  // Each level takes at most half of the free scratch for its tile, or a minimum that the margin
  // covers, together with its tables and what it has reserved.
  void allocate_scratch(int depth, bool grows_tiles) {
    constexpr index_t level_bytes = 16 * index_t{1024};
    const index_t excess = workspace_.scratch_excess_ + 8 * stages_.back().root->element_size();
    const index_t margin =
        workspace_.is_plan()
            ? (depth + 1) * detail::round_up(level_bytes + excess, arena::max_alignment)
            : 0;
    workspace_.tile_growth_ = grows_tiles ? tile_growth : 1;
    workspace_.scratch_margin_ = margin;
    scratch_bytes_ = workspace_.tile_growth_ * workspace::stack_scratch_bytes + margin;
    // One block, or glibc would return the memory to the system after each call.
    constexpr index_t cache_bytes =
        detail::round_up(size_of<kernels::interleaver_cache>, arena::max_alignment);
    static_assert(std::is_trivially_destructible_v<kernels::interleaver_cache>);
    std::byte* const block = scratch_storage_.reserve(cache_bytes + scratch_bytes_);
    workspace_.attach_scratch(block + cache_bytes, scratch_bytes_,
                              new (block) kernels::interleaver_cache);
  }

  // Cursors that are reopened for each run get an arena of their own, which each run clears.
  void preallocate() {
    for (cursor* node = workspace_.last_cursor_; node != nullptr; node = node->previous_) {
      node->preallocate();
    }
    const index_t size = workspace_.run_arena_bytes_;
    std::byte* const storage = workspace_.make_array<std::byte>(detail::to_size(size)).data();
    workspace_.active_arena_ = &workspace_.make<arena>(storage, size);
  }

  workspace workspace_;
  std::span<stage> stages_;
  kernels::buffer<std::byte> scratch_storage_;
  index_t scratch_bytes_ = 0;
  index_t run_index_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
