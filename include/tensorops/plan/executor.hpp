// Runs the stages of an expression, on one thread or several. `assign` uses an executor once, and a
// plan keeps one.
#pragma once

#include <tensorops/plan/intermediates.hpp>
#include <tensorops/plan/partition.hpp>
#include <tensorops/runtime/scheduler.hpp>

#include <atomic>
#include <memory>

namespace tensorops::inline TENSOROPS_ISA {

class executor {
 public:
  /// Borrows all arguments. The result must not be empty.
  executor(const evaluation_context& context, erased_root root, const index_t* destination_strides)
      : context_(context),
        root_(root),
        destination_strides_(destination_strides),
        primary_(context, root, nullptr) {
    workspace& w = primary_.get_workspace();
    if (get_stages().size() > 1) {
      intermediates_ = &w.make<intermediate_storage>();
      intermediates_->allocate(w, get_stages());
    }
    primary_.prepare(destination_strides, w.is_plan());
  }

  [[nodiscard]] std::span<const stage> get_stages() const { return primary_.get_stages(); }
  [[nodiscard]] cursor& get_root() const { return *get_stages().back().root; }
  [[nodiscard]] const worker& get_primary_worker() const { return primary_; }

  [[nodiscard]] index_t get_intermediate_bytes() const {
    return intermediates_ != nullptr ? intermediates_->size() : 0;
  }

  /// Call it once the addresses of the inputs are set.
  void begin_run() { primary_.begin_run(++run_index_); }

  /// If the last stage `overlaps` the destination, it writes a temporary first.
  void run(std::byte* destination, bool overlaps, const scheduler* tasks) {
    primary_.run_with_scratch([&] {
      const std::size_t last = get_stages().size() - 1;
      for (std::size_t index = 0; index < last; ++index) {
        const stage& current = get_stages()[index];
        if (!is_live(current)) continue;
        run_stage(index, {current.output->address, current.strides.data()}, tasks);
      }
      const target out{destination, destination_strides_};
      overlaps ? run_through_temporary(last, out, tasks) : run_stage(last, out, tasks);
    });
  }

 private:
  using worker_pointer = std::unique_ptr<worker>;

  TENSOROPS_NOINLINE void run_through_temporary(std::size_t index, const target& out,
                                                const scheduler* tasks) {
    const dims& shape = get_root().shape();
    const index_t element_size = get_root().element_size();
    kernels::buffer<std::byte> storage;
    per_axis strides;
    const target temporary{
        storage.reserve(element_count(shape) * element_size),
        set_dense_strides(strides, shape, axis_order::of(out.strides, shape), element_size)};
    run_stage(index, temporary, tasks);
    primary_.get_workspace().copy(shape, element_size, as_source(temporary), out);
  }

  void run_stage(std::size_t index, const target& out, const scheduler* tasks) {
    if (tasks != nullptr && try_run_in_parallel(index, out, *tasks)) return;
    primary_.write(index, {{}, get_stages()[index].count}, out);
  }

  // Its address identifies the current thread.
  static const void* get_thread_marker() {
    thread_local const char marker = 0;
    return &marker;
  }

  // The calling thread uses the primary worker. Any other opens its own once it has a chunk, so
  // surplus tasks cost nothing.
  TENSOROPS_NOINLINE bool try_run_in_parallel(std::size_t index, const target& out,
                                              const scheduler& tasks) {
    const partition chunks(get_stages()[index], primary_.get_workspace().tile_bytes(),
                           tasks.max_tasks);
    if (chunks.get_task_count() == 1) return false;
    const bool keeps_workers = context_.plan_id != 0 || get_intermediate_bytes() > 0;
    if (keeps_workers) reserve_workers(chunks.get_task_count());
    const void* const calling_thread = get_thread_marker();
    std::atomic<index_t> next_chunk = 0;
    std::atomic<index_t> next_worker = 0;
    dispatch_tasks(tasks, chunks.get_task_count(), [&](index_t /*task*/) {
      index_t chunk = next_chunk.fetch_add(1, std::memory_order_relaxed);
      if (chunk >= chunks.get_chunk_count()) return;
      const auto write_chunks = [&](worker& current) {
        current.begin_run(run_index_);
        for (; chunk < chunks.get_chunk_count();
             chunk = next_chunk.fetch_add(1, std::memory_order_relaxed)) {
          current.write(index, chunks.get_chunk(chunk), out);
        }
      };
      if (get_thread_marker() == calling_thread) return write_chunks(primary_);
      if (!keeps_workers) return run_with_local_worker(write_chunks);
      write_chunks(get_worker(next_worker.fetch_add(1, std::memory_order_relaxed)));
    });
    return true;
  }

  TENSOROPS_NOINLINE void run_with_local_worker(auto body) const {
    worker local(context_, root_, &primary_);
    local.prepare(destination_strides_, false);
    local.run_with_scratch([&] { body(local); });
  }

  // A plan opens all its workers now, so that it does not matter which tasks find a chunk later.
  void reserve_workers(index_t count) {
    if (count <= worker_count_) return;
    auto grown = std::make_unique<worker_pointer[]>(detail::to_size(count));
    std::move(workers_.get(), workers_.get() + worker_count_, grown.get());
    workers_ = std::move(grown);
    worker_count_ = count;
    for (index_t i = 0; context_.plan_id != 0 && i < count; ++i) get_worker(i);
  }

  worker& get_worker(index_t index) {
    worker_pointer& entry = workers_[detail::to_size(index)];
    if (entry == nullptr) {
      auto opened = std::make_unique<worker>(context_, root_, &primary_);
      opened->prepare(destination_strides_, true);
      entry = std::move(opened);
    }
    return *entry;
  }

  const evaluation_context& context_;
  erased_root root_;
  const index_t* destination_strides_;
  worker primary_;
  intermediate_storage* intermediates_ = nullptr;
  std::unique_ptr<worker_pointer[]> workers_;
  index_t worker_count_ = 0;
  index_t run_index_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
