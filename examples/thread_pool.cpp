// Evaluates an expression on the caller's own threads. A pool is anything callable as
// pool(count, task) that runs task(i) for each i below count, and returns when all are done.
#include <atomic>
#include <barrier>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include <tensorops/ops.hpp>

#include "support/run_main.hpp"

namespace to = tensorops;

namespace {

// Supports one calling thread at a time, which also runs tasks.
class thread_pool {
 public:
  explicit thread_pool(int worker_count) : barrier_(worker_count + 1) {
    for (int i = 0; i < worker_count; ++i) {
      threads_.emplace_back([this] {
        while (run_round()) {
        }
      });
    }
  }

  ~thread_pool() {
    task_ = nullptr;
    run_round();
  }

  void operator()(std::size_t count, const std::function<void(std::size_t)>& task) {
    task_ = &task;
    task_count_ = count;
    next_index_ = 0;
    run_round();
  }

 private:
  // All threads synchronize before and after the tasks. A null task_ requests shutdown.
  bool run_round() {
    barrier_.arrive_and_wait();
    if (task_ == nullptr) return false;
    for (std::size_t i = next_index_++; i < task_count_; i = next_index_++) (*task_)(i);
    barrier_.arrive_and_wait();
    return true;
  }

  std::barrier<> barrier_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::size_t task_count_ = 0;
  std::atomic<std::size_t> next_index_ = 0;
  std::vector<std::jthread> threads_;
};

void compare_with_serial(const example::arguments& /*args*/) {
  std::vector<float> frame(std::size_t{360} * 640 * 3);
  std::iota(frame.begin(), frame.end(), 0.0f);
  const auto enlarged = to::resize_bilinear(to::view<const float>(frame.data(), {360, 640, 3}),
                                            {1080, 1920}, to::coords::half_pixel);

  std::vector<float> parallel_result(frame.size() * 9);
  thread_pool pool(3);
  to::assign(to::view<float>(parallel_result.data(), enlarged.shape()), enlarged, pool);

  std::vector<float> serial_result(parallel_result.size());
  to::assign(to::view<float>(serial_result.data(), enlarged.shape()), enlarged);
  if (parallel_result != serial_result) throw std::runtime_error("the results differ");
  std::puts("The results on four threads and on one thread are equal.");
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(compare_with_serial, argc, argv); }
