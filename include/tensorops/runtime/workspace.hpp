// The memory and state of one worker: a thread's copy of an opened expression.
#pragma once

#include <tensorops/base/tuning.hpp>
#include <tensorops/kernels/copy/strided_copy.hpp>
#include <tensorops/runtime/aliasing.hpp>
#include <tensorops/runtime/arena.hpp>
#include <tensorops/runtime/stage.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

class node_graph;

/// The same for all workers of one evaluation.
struct evaluation_context {
  tuning settings;
  const address_range* destination = nullptr;  // null if no operand can overlap it
  std::uint64_t plan_id = 0;                   // 0 for `assign`
  std::span<memory_slot> plan_inputs;
};

struct rewrite_count {
  const char* name;
  index_t count;
};

class workspace {
 public:
  static constexpr index_t arena_bytes = 12 * index_t{1024};

  /// `primary` is the evaluation's first workspace, which owns the shared objects, or null.
  workspace(const evaluation_context& context, const workspace* primary)
      : context_(context),
        is_primary_(primary == nullptr),
        next_shared_(is_primary_ ? shared_.end() : primary->shared_.begin()),
        tile_bytes_(std::min(context.settings.tile_bytes, index_t{1} << 40)) {}

  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;

  // For cursors and ops.

  /// A new object that lives as long as the cursors do.
  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    return active_arena_->make<T>(std::forward<Arguments>(arguments)...);
  }

  /// Uninitialized memory with the same lifetime.
  template <class T>
  std::span<T> make_array(std::size_t count) {
    return active_arena_->make_array<T>(count);
  }

  /// Like `make`, but only the first worker constructs the object, and the others receive it.
  /// Calls are matched by their order, so opening must be deterministic. They must not nest.
  template <class T, class... Arguments>
  T& make_shared(Arguments&&... arguments) {
    return share<T>([&] { return &make<T>(std::forward<Arguments>(arguments)...); });
  }

  /// The same for the result of `compute()`, which only the first worker calls.
  template <class Compute>
  auto& compute_shared(Compute compute) {
    using T = decltype(compute());
    return share<T>([&] { return &make<T>(compute()); });
  }

  /// The number of elements in a tile. It shrinks as nested cursors take scratch.
  [[nodiscard]] index_t tile_elements(index_t element_size) const {
    const index_t available = std::max<index_t>((scratch_free_ - scratch_margin_) / 2, 1024);
    return std::max<index_t>(std::min(tile_growth_ * tile_bytes_, available) / element_size, 1);
  }

  [[nodiscard]] index_t tile_bytes() const { return tile_bytes_; }

  /// For work that needs no scratch, but passes over its output repeatedly. It fits the L2 cache.
  [[nodiscard]] index_t large_tile_bytes() const { return 16 * tile_bytes_; }

  /// Declares at open time that a cursor may hold `bytes` of scratch beyond one tile.
  void reserve_scratch(index_t bytes) { scratch_excess_ = std::max(scratch_excess_, bytes); }

  /// Declares at open time that a cursor calls `make` during each run of a plan.
  void reserve_run_arena(index_t bytes) { run_arena_bytes_ += bytes; }

  /// Declares at open time that a cursor allocates, so that scratch may come from the heap too.
  void allow_heap() { is_heap_allowed_ = true; }

  kernels::interleaver_cache& interleavers() {
    if (interleavers_ == nullptr) interleavers_ = &arena_.make<kernels::interleaver_cache>();
    return *interleavers_;
  }

  /// `readable_bytes` is from `get_contiguous_bytes`, if `in` is part of a larger box.
  TENSOROPS_RUNTIME void copy(const dims& count, index_t element_size, const source& in,
                              const target& out, index_t readable_bytes = 0);

  // For rewrites.

  [[nodiscard]] const address_range* destination() const { return context_.destination; }
  [[nodiscard]] const evaluation_context& context() const { return context_; }
  [[nodiscard]] bool is_plan() const { return context_.plan_id != 0; }

  /// True once the stages are final. Only a user's cursor is opened after that.
  [[nodiscard]] bool is_running() const { return is_running_; }

  /// Whether optional cursors can be made without pushing the rest of the expression to the heap.
  bool has_spare_arena() {
    return compute_shared([this] { return arena_.get_free_bytes() >= 2 * arena_bytes / 3; });
  }

  void add_stage(const stage& added) { stages_.push_back(arena_, added); }

  /// Counts an application of the rewrite `name` for `plan::describe`.
  void record_rewrite(const char* name) {
    if (is_plan()) add_to_rewrite_count(name);
  }

  [[nodiscard]] const arena_list<rewrite_count>& get_rewrites() const { return rewrites_; }

  /// The operator that is being opened.
  struct open_state {
    const char* name = "operand";
    tensorops::demand demand;
    node_graph* graph = nullptr;
  } current;

  /// Calls `body()` with scratch on the stack. The frame is large, so this must not nest.
  TENSOROPS_NOINLINE void run_with_stack_scratch(auto body) {
    alignas(arena::max_alignment) std::array<std::byte, stack_scratch_bytes> storage;
    kernels::interleaver_cache cache;
    struct detach_on_exit {
      workspace& w;
      ~detach_on_exit() { w.attach_scratch(nullptr, 0, nullptr); }
    } const guard{*this};
    attach_scratch(storage.data(), stack_scratch_bytes, &cache);
    body();
  }

 private:
  friend class cursor;
  friend class scratch;
  friend class worker;

  static constexpr index_t stack_scratch_bytes = 52 * index_t{1024};

  template <class T>
  T& share(auto create) {
    if (is_running_) return *create();
    if (is_primary_) {
      return *static_cast<T*>(shared_.push_back(arena_, static_cast<void*>(create())));
    }
    void* const object = *next_shared_;
    ++next_shared_;
    return *static_cast<T*>(object);
  }

  void attach_scratch(std::byte* storage, index_t size, kernels::interleaver_cache* cache) {
    scratch_base_ = storage;
    scratch_free_ = size;
    interleavers_ = cache;
  }

  TENSOROPS_NOINLINE void add_to_rewrite_count(const char* name) {
    if (active_arena_ != &arena_) return;  // a run must not allocate
    for (rewrite_count& entry : rewrites_) {
      if (std::strcmp(entry.name, name) != 0) continue;
      ++entry.count;
      return;
    }
    rewrites_.push_back(arena_, {name, 1});
  }

  alignas(arena::max_alignment) std::array<std::byte, arena_bytes> arena_storage_;
  arena arena_{arena_storage_.data(), arena_bytes};
  arena* active_arena_ = &arena_;
  const evaluation_context& context_;
  bool is_primary_;
  arena_list<void*> shared_;
  arena_list<void*>::iterator next_shared_;
  arena_list<stage> stages_;
  arena_list<rewrite_count> rewrites_;
  cursor* last_cursor_ = nullptr;

  kernels::interleaver_cache* interleavers_ = nullptr;
  std::byte* scratch_base_ = nullptr;
  index_t scratch_free_ = 0;    // blocks are taken from the top
  index_t scratch_margin_ = 0;  // the part that does not count towards the size of tiles
  index_t scratch_excess_ = 0;
  index_t run_arena_bytes_ = 0;
  index_t tile_bytes_;
  index_t tile_growth_ = 1;
  bool bypasses_cache_ = false;
  bool is_heap_allowed_ = false;
  bool is_running_ = false;
};

template <class>
void workspace::copy(const dims& count, index_t element_size, const source& in, const target& out,
                     index_t readable_bytes) {
  kernels::strided_copy elements(in.data, out.data, element_size, readable_bytes);
  for (std::size_t axis = count.size(); axis-- > 0;) {
    elements.add({count[axis], in.strides[axis], out.strides[axis]});
  }
  elements.run(interleavers(), bypasses_cache_);
}

}  // namespace tensorops::inline TENSOROPS_ISA
