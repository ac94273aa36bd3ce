// Two threads against one.
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "../support/camera.hpp"
#include "../support/comparison.hpp"

namespace bench {
namespace {

constexpr auto half_pixel = to::coords::half_pixel;

// OMP_PROC_BIND binds the main thread to the first core, and a new thread would inherit that.
void bind_to_last_core() {
  const int place = omp_get_num_places() - 1;
  if (place < 0) return;
  std::vector<int> processors(static_cast<std::size_t>(omp_get_place_num_procs(place)));
  omp_get_place_proc_ids(place, processors.data());
  cpu_set_t mask{};
  for (const int processor : processors) CPU_SET(static_cast<std::size_t>(processor), &mask);
  sched_setaffinity(0, sizeof(mask), &mask);
}

// The caller and one more thread, which spins while it is idle, as OpenMP's do.
class spinning_pool {
 public:
  void operator()(std::size_t task_count, to::task_ref task) {
    task_ = &task;
    task_count_ = task_count;
    next_task_ = 0;
    is_active_ = true;
    run_tasks();
    while (is_active_) {
    }
  }

 private:
  void run_tasks() {
    for (std::size_t i = next_task_++; i < task_count_; i = next_task_++) (*task_)(i);
  }

  const to::task_ref* task_ = nullptr;
  std::size_t task_count_ = 0;
  std::atomic<std::size_t> next_task_ = 0;
  std::atomic<bool> is_active_ = false;
  std::jthread thread_{[this](const std::stop_token& stop) {
    bind_to_last_core();
    while (!stop.stop_requested()) {
      if (!is_active_) continue;
      run_tasks();
      is_active_ = false;
    }
  }};
};

// One row for OpenMP, one for a caller's pool, and one for a plan on that pool.
template <class Expression>
void compare_threads(const comparison& table, const std::string& name,
                     const Expression& expression) {
  arena memory;
  const auto parallel_output = memory.allocate_output(expression);
  const auto serial_output = memory.allocate_output(expression);
  const auto compare = [&](const char* policy, const timed_function& parallel,
                           const timed_function& serial) {
    std::ranges::fill(elements(parallel_output), typename Expression::value_type{});
    table.row(name + ", " + policy, parallel, serial);
    require_equal(name, elements(parallel_output), elements(serial_output));
  };
  const timed_function assign_serially = [&] { to::assign(serial_output, expression); };
  compare(
      "OpenMP", [&] { to::assign(parallel_output, expression, to::threads{2}); }, assign_serially);
  omp_pause_resource_all(omp_pause_soft);  // its idle thread would spin beside the pool's
  spinning_pool pool;
  compare("pool", [&] { to::assign(parallel_output, expression, pool); }, assign_serially);
  to::plan plan = to::make_plan([&] { return expression; }, serial_output);
  compare(
      "plan on pool", [&] { plan.run(pool, parallel_output); }, [&] { plan.run(serial_output); });
}

void benchmark_compute_bound_work() {
  const comparison table("Compute-bound work", "two threads", "one", 1 / 1.6);
  arena memory;
  const auto frame = memory.input<u8>({1080, 1920, 3});
  const auto rgb = to::letterbox(to::flip(frame, -1), {640, 640}, 114);
  compare_threads(table, "letterbox / 255 to CHW",
                  to::transpose(to::cast<float>(rgb) / 255.0F, {2, 0, 1}));
  compare_threads(table, "camera frame to 640x640", make_model_input(frame, {640, 640}));
  compare_threads(table, "bilinear u8", to::resize_bilinear(frame, {900, 1500}, half_pixel));
  compare_threads(table, "bilinear i16",
                  to::resize_bilinear(memory.input<i16>({480, 640, 3}), {700, 900}, half_pixel));
  compare_threads(table, "antialiased u8", to::resize_antialiased(frame, {360, 640}));
  compare_threads(table, "prelu u8",
                  to::prelu(memory.codes<u8>({300, 300, 32}, quant_a),
                            memory.codes<u8>({32}, quant_alpha), quant_out));
}

void benchmark_small_work() {
  const comparison table("Small work", "two threads", "one", 1.05);
  arena memory;
  const auto frame = memory.input<u8>({1080, 1920, 3});
  for (const i64 side : {9, 40}) {
    const std::string size = std::to_string(side) + "x" + std::to_string(side);
    compare_threads(table, "1080p to " + size,
                    to::resize_bilinear(frame, {side, side}, half_pixel));
    compare_threads(table, "1080p antialiased to " + size,
                    to::resize_antialiased(frame, {side, side}));
  }
  for (const i64 side : {3, 16, 48, 128, 256}) {
    const std::string size = std::to_string(side) + "x" + std::to_string(side) + "x3";
    compare_threads(table, "prelu f32 of " + size,
                    to::prelu(memory.input<float>({side, side, 3}), memory.input<float>({3})));
    compare_threads(
        table, "bilinear u8 to " + size,
        to::resize_bilinear(memory.input<u8>({side + 7, side + 7, 3}), {side, side}, half_pixel));
  }
}

}  // namespace
}  // namespace bench

int main() {
  return bench::run([] {
    bench::benchmark_compute_bound_work();
    bench::benchmark_small_work();
  });
}
