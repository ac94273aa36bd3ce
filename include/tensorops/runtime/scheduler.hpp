// Runs tasks on OpenMP or on the caller's thread pool.
#pragma once

#include <tensorops/base/error.hpp>
#include <tensorops/base/tuning.hpp>

#include <atomic>
#include <concepts>
#include <exception>

namespace tensorops {

/// A borrowed `void(index_t)` function that may be called from several threads.
class task_ref {
 public:
  template <class Function>
  TENSOROPS_PER_ISA explicit task_ref(const Function* function)
      : function_(function),
        call_([](const void* f, index_t i) { (*static_cast<const Function*>(f))(i); }) {}

  TENSOROPS_PER_ISA void operator()(std::integral auto i) const {
    call_(function_, static_cast<index_t>(i));
  }

 private:
  const void* function_;
  void (*call_)(const void*, index_t);
};

/// `run` calls tasks 0 to `task_count` - 1, and waits for them.
struct scheduler {
  index_t max_tasks;
  void* state;
  void (*run)(void* state, index_t task_count, task_ref task);
};

/// `pool(n, task)` calls `task(i)` for each i below n, and returns when all have finished.
template <class Pool>
concept thread_pool_like = std::invocable<Pool, std::size_t, task_ref>;

template <class Policy>
concept execution_policy =
    std::same_as<std::remove_cvref_t<Policy>, threads> || thread_pool_like<Policy>;

inline namespace TENSOROPS_ISA {

/// Borrows `pool`.
template <class Pool>
scheduler make_pool_scheduler(Pool& pool) {
  constexpr index_t max_tasks = 64;  // the pool's size is unknown, and surplus tasks return at once
  return {max_tasks, const_cast<void*>(static_cast<const void*>(&pool)),
          [](void* state, index_t task_count, task_ref task) {
            (*static_cast<Pool*>(state))(detail::to_size(task_count), task);
          }};
}

template <class Threads>
scheduler make_openmp_scheduler([[maybe_unused]] const char* caller,
                                [[maybe_unused]] Threads limit) {
#ifdef _OPENMP
  constexpr index_t max_threads = 1024;
  if (limit.count < 1) fail(caller, ": the thread count is ", limit.count, ", below 1");
  return {limit.count < max_threads ? limit.count : max_threads, nullptr,
          [](void* /*state*/, index_t task_count, task_ref task) {
            const auto team_size = static_cast<int>(task_count);
#pragma omp parallel for num_threads(team_size) schedule(static)
            for (int i = 0; i < team_size; ++i) task(i);
          }};
#else
  static_assert(false, "tensorops: threads{n} needs OpenMP; compile with -fopenmp, or pass a pool");
  return {};
#endif
}

/// Calls `use(scheduler)` with a scheduler for `policy`.
template <execution_policy Policy>
void with_scheduler(const char* caller, Policy& policy, auto use) {
  if constexpr (thread_pool_like<Policy&>) {
    auto call_pool = [&](std::size_t task_count, task_ref task) { policy(task_count, task); };
    use(make_pool_scheduler(call_pool));
  } else {
    use(make_openmp_scheduler(caller, policy));
  }
}

/// Runs `task(i)` for each i below `task_count`, and rethrows the first exception of any.
void dispatch_tasks(const scheduler& tasks, index_t task_count, const auto& task) {
#ifdef TENSOROPS_EXCEPTIONS
  std::atomic_flag has_failed;
  std::exception_ptr failure;
  const auto guarded_task = [&](index_t i) {
    try {
      task(i);
    } catch (...) {
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  };
  tasks.run(tasks.state, task_count, task_ref(&guarded_task));
  if (failure) std::rethrow_exception(failure);
#else
  tasks.run(tasks.state, task_count, task_ref(&task));
#endif
}

}  // namespace TENSOROPS_ISA
}  // namespace tensorops
