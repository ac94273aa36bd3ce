// Times an expression along one parameter, and reports performance cliffs: adjacent values between
// which the cost per byte more than doubles.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "arena.hpp"
#include "timing.hpp"

namespace bench {

inline std::string format_label(i64 value) { return std::to_string(value); }

inline std::string format_label(const to::dims& values) {
  std::string text;
  for (const i64 value : values) {
    text += text.empty() ? "" : ",";
    text += format_label(value);
  }
  return '[' + text + ']';
}

inline std::string format_label(to::rounding mode) {
  if (mode == to::rounding::litert) {
    return "litert";
  }
  return mode == to::rounding::nearest ? "nearest" : "nearest_even";
}

// Erases the type of an expression, so that the code of a sweep is compiled once and not for each.
template <class Parameter>
class case_factory {
 public:
  // `build(memory, value)` gives the expression for one value of the parameter, or the result of
  // another factory.
  template <std::invocable<arena&, const Parameter&> Build>
  case_factory(Build build)
      : prepare_([build](arena& memory, const Parameter& value) {
          return make_assignment(memory, build(memory, value));
        }) {}

  timed_function operator()(arena& memory, const Parameter& value) const {
    return prepare_(memory, value);
  }

 private:
  static timed_function make_assignment(arena& /*memory*/, timed_function work) { return work; }

  static timed_function make_assignment(arena& memory, const auto& expression) {
    return [expression, out = memory.allocate_output(expression)] { to::assign(out, expression); };
  }

  std::function<timed_function(arena&, const Parameter&)> prepare_;
};

class sweeper {
 public:
  // With a filter, only the sweeps whose names contain it run, and they print every point.
  explicit sweeper(std::string filter) : filter_(std::move(filter)) {
    std::cout << std::fixed << std::setprecision(1) << std::left << std::setw(name_width)
              << "GB/s read and written" << std::setw(point_width) << "slowest"
              << std::setw(point_width) << "fastest" << "cliffs\n";
  }

  template <class Parameter>
  void operator()(const std::string& name, const std::vector<Parameter>& values,
                  const case_factory<std::type_identity_t<Parameter>>& factory) {
    if (!name.contains(filter_)) return;
    std::vector<point> points;
    points.reserve(values.size());
    for (const Parameter& value : values) {
      points.push_back(
          {format_label(value), [&](arena& memory) { return factory(memory, value); }});
    }
    measure(points);
    report(name, points);
  }

  [[nodiscard]] int cliffs() const { return cliffs_; }

 private:
  struct point {
    std::string name;
    std::function<timed_function(arena&)> prepare;
    double speed = 0;

    void time(double duration) {
      arena memory;
      const double seconds = measure_min_time(prepare(memory), duration);
      speed = std::max(speed, static_cast<double>(memory.bytes()) / seconds / 1e9);
    }
  };

  static double get_speed_ratio(const point& a, const point& b) {
    return std::max(a.speed / b.speed, b.speed / a.speed);
  }

  static void measure(std::vector<point>& points) {
    for (point& entry : points) {
      entry.time(1e-3);
    }
    // Noise can cause a false cliff, so time both points again for longer.
    for (std::size_t i = 1; i < points.size(); ++i) {
      if (get_speed_ratio(points[i - 1], points[i]) > cliff_ratio) {
        points[i - 1].time(4e-3);
        points[i].time(4e-3);
      }
    }
  }

  static std::string describe(const point& entry) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(1) << entry.speed << " at " << entry.name << ' ';
    return text.str();
  }

  void report(const std::string& name, const std::vector<point>& points) {
    const auto [slowest, fastest] = std::ranges::minmax_element(points, {}, &point::speed);
    std::cout << std::setw(name_width) << name << std::setw(point_width) << describe(*slowest)
              << std::setw(point_width) << describe(*fastest);
    for (std::size_t i = 1; i < points.size(); ++i) {
      const point& before = points[i - 1];
      const point& after = points[i];
      if (get_speed_ratio(before, after) > cliff_ratio) {
        ++cliffs_;
        std::cout << before.name << (before.speed > after.speed ? '>' : '<') << after.name << ' '
                  << get_speed_ratio(before, after) << "x  ";
      }
    }
    std::cout << '\n' << std::flush;
    if (!filter_.empty()) {
      for (const point& entry : points) {
        std::cout << "  " << entry.name << ": " << entry.speed;
      }
      std::cout << '\n';
    }
  }

  static constexpr double cliff_ratio = 2;
  static constexpr int name_width = 42;
  static constexpr int point_width = 22;
  std::string filter_;
  int cliffs_ = 0;
};

}  // namespace bench
