// Platform-independent random draws, from a seed or from a fuzzer's input.
//
// Draw at most once among the arguments of a call: their evaluation order is unspecified.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "reference/tensor.hpp"

namespace harness {

class random_generator {
 public:
  explicit random_generator(std::uint64_t seed) : state_(seed) {}

  // Each draw consumes one byte of `fuzz_input`. Once it is exhausted, draws are pseudorandom.
  explicit random_generator(std::span<const std::uint8_t> fuzz_input)
      : state_(fuzz_input.size()), fuzz_input_(fuzz_input) {}

  std::uint64_t next_bits() {
    if (!fuzz_input_.empty()) {
      state_ = next_byte();
    }
    // SplitMix64, by Steele, Lea and Flood.
    state_ += 0x9e3779b97f4a7c15U;
    std::uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  std::int64_t int_below(std::int64_t count) {
    const std::uint64_t drawn = !fuzz_input_.empty() && count <= 256 ? next_byte() : next_bits();
    return static_cast<std::int64_t>(drawn % static_cast<std::uint64_t>(count));
  }

  std::int64_t int_between(std::int64_t first, std::int64_t last) {
    return first + int_below(last - first + 1);
  }
  std::size_t index_below(std::size_t count) {
    return reference::as_index(int_below(static_cast<std::int64_t>(count)));
  }
  bool one_in(std::int64_t count) { return int_below(count) == 0; }
  double real_between(double low, double high) {
    return std::fma(high - low, static_cast<double>(next_bits() >> 11U) * 0x1p-53, low);
  }

  template <class T>
  T choose(std::initializer_list<T> options) {
    return std::data(options)[index_below(options.size())];
  }

  reference::extents draw_permutation(std::size_t count) {
    reference::extents order;
    for (std::int64_t next = 0; order.size() < count; ++next) {
      order.insert(order.begin() + int_between(0, next), next);
    }
    return order;
  }

 private:
  std::uint8_t next_byte() {
    const auto byte = fuzz_input_.front();
    fuzz_input_ = fuzz_input_.subspan(1);
    return byte;
  }

  std::uint64_t state_;
  std::span<const std::uint8_t> fuzz_input_;
};

}  // namespace harness
