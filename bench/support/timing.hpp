// Best-of-N timing: other load on the machine can only increase a sample.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <utility>

namespace bench {

using timed_function = std::function<void()>;

inline double time_calls(const timed_function& work, int call_count) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < call_count; ++call) {
    work();
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The minimum seconds per call over about `duration` seconds of samples.
inline double measure_min_time(const timed_function& work, double duration) {
  constexpr double min_sample_seconds = 10e-6;  // long enough to hide the cost of reading the clock
  work();
  int call_count = 1;
  while (time_calls(work, call_count) < min_sample_seconds) {
    call_count *= 2;
  }
  double best = std::numeric_limits<double>::infinity();
  double elapsed = 0;
  for (int samples = 0; samples < 2 || elapsed < duration; ++samples) {
    const double sample = time_calls(work, call_count);
    best = std::min(best, sample / call_count);
    elapsed += sample;
  }
  return best;
}

// Alternates the two functions, so that a transient slowdown affects both.
inline std::pair<double, double> measure_min_times(const timed_function& first,
                                                   const timed_function& second,
                                                   double seconds_per_round) {
  constexpr int round_count = 3;
  double first_time = std::numeric_limits<double>::infinity();
  double second_time = first_time;
  for (int round_index = 0; round_index < round_count; ++round_index) {
    first_time = std::min(first_time, measure_min_time(first, seconds_per_round));
    second_time = std::min(second_time, measure_min_time(second, seconds_per_round));
  }
  return {first_time, second_time};
}

}  // namespace bench
