// Benchmarks one operator against plain xtensor and memcpy, at three sizes.
#pragma once

#include <algorithm>
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstring>
#include <string>
#include <tensorops/tensorops.hpp>
#include <type_traits>
#include <vector>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/core/xnoalias.hpp>

#include "../support/arena.hpp"

namespace bench {

inline constexpr i64 channels = 3;

// A random NHWC image, in the fixed-rank container that xtensor is fastest on.
template <class T>
xt::xtensor<T, 4> random_image(const to::dims& shape) {
  arena memory;
  return to::eval(memory.input<T>(shape));
}

// Calls `benchmark(size_name, image)` on 108 bytes or fewer, about 100 KB and about 40 MB.
template <class T, class Benchmark>
void for_each_size(Benchmark benchmark) {
  constexpr i64 row_of_3_kb = 1024 / sizeof(T);
  benchmark("tiny", random_image<T>({1, 3, 3, channels}));
  benchmark("cache", random_image<T>({1, 32, row_of_3_kb, channels}));
  benchmark("memory", random_image<T>({1, 3200, 4 * row_of_3_kb, channels}));
}

template <class T>
void benchmark_memcpy(const std::string& size, std::span<T> out) {
  const std::vector<T> source(out.begin(), out.end());
  BENCHMARK(size + ": memcpy") { return std::memcpy(out.data(), source.data(), out.size_bytes()); };
}

// `subject(x)` and `baseline(x)` return expressions. Their construction is timed, and allocating
// the result is not. `tolerance` allows for xtensor's float32 arithmetic.
template <class T, std::size_t Rank = 4, class Subject, class Baseline>
void compare_with_xtensor(Subject subject, Baseline baseline, double tolerance = 0) {
  for_each_size<T>([&](const std::string& size, const xt::xtensor<T, 4>& x) {
    arena memory;
    const auto out = memory.allocate_output(subject(x));
    const auto actual = elements(out);
    using result = std::remove_pointer_t<decltype(out.data())>;
    xt::xtensor<result, Rank> expected = baseline(x);
    to::assign(out, subject(x));
    REQUIRE(std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(),
                       [&](double a, double b) { return std::abs(a - b) <= tolerance; }));
    BENCHMARK(size + ": tensorops") { to::assign(out, subject(x)); };
    BENCHMARK(size + ": xtensor") { xt::noalias(expected) = baseline(x); };
    benchmark_memcpy(size, actual);
  });
}

// For operators that have no practical xtensor equivalent.
template <class T, class Subject>
void compare_with_memcpy(Subject subject) {
  for_each_size<T>([&](const std::string& size, const xt::xtensor<T, 4>& x) {
    arena memory;
    const auto out = memory.allocate_output(subject(x));
    BENCHMARK(size + ": tensorops") { to::assign(out, subject(x)); };
    benchmark_memcpy(size, elements(out));
  });
}

}  // namespace bench
