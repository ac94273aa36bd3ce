// A printed table whose rows each time one job against a baseline.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "arena.hpp"
#include "timing.hpp"

namespace bench {

class comparison {
 public:
  // A row is marked when subject / baseline is above `limit`.
  comparison(std::string_view title, std::string_view subject, std::string_view baseline,
             double limit)
      : limit_(limit) {
    std::cout << '\n'
              << std::fixed << std::left << std::setw(name_width) << title << std::right
              << std::setw(time_width) << subject << std::setw(time_width) << baseline
              << "   ratio (target: at most " << std::setprecision(2) << limit << ")\n";
  }

  void row(std::string_view name, const timed_function& subject,
           const timed_function& baseline) const {
    const auto [subject_time, baseline_time] = measure_min_times(subject, baseline, 0.01);
    print(name, subject_time, baseline_time);
  }

  void print(std::string_view name, double subject_time, double baseline_time) const {
    const double ratio = subject_time / baseline_time;
    std::cout << "  " << std::left << std::setw(name_width - 2) << name << std::right
              << std::setprecision(3) << std::setw(time_width - 3) << subject_time * 1e6 << " us"
              << std::setw(time_width - 3) << baseline_time * 1e6 << " us" << std::setprecision(2)
              << std::setw(8) << ratio << (ratio > limit_ ? "  MISSED\n" : "\n") << std::flush;
  }

 private:
  static constexpr int name_width = 46;
  static constexpr int time_width = 15;
  double limit_;
};

// Throws unless the subject and the baseline produced equal results.
template <class Left, class Right>
void require_equal(std::string_view name, const Left& left, const Right& right) {
  if (!std::equal(left.begin(), left.end(), right.begin(), right.end())) {
    throw std::runtime_error(std::string(name) + ": the two results differ");
  }
}

// The body of a benchmark's main().
inline int run(const timed_function& tables) {
  try {
    std::cout << "instruction set: " << to::instruction_set << '\n';
    tables();
    return EXIT_SUCCESS;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace bench
