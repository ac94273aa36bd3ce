// A minimal pool for `assign`: each call starts `thread_count` threads.
#pragma once

#include <cstddef>
#include <thread>
#include <vector>

namespace harness {

struct thread_pool {
  int thread_count;

  template <class Count, class Task>
  void operator()(Count task_count, const Task& task) const {
    std::vector<std::thread> threads;
    threads.reserve(static_cast<std::size_t>(thread_count));
    // Static scheduling, so that even short tasks run on different threads.
    for (int first = 0; first < thread_count; ++first) {
      threads.emplace_back([&, first] {
        for (auto i = static_cast<Count>(first); i < task_count;
             i += static_cast<Count>(thread_count)) {
          task(i);
        }
      });
    }
    for (auto& thread : threads) {
      thread.join();
    }
  }
};

}  // namespace harness
