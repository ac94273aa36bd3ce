// Seeded inputs and warm outputs for benchmarks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <tensorops/ops.hpp>
#include <type_traits>
#include <vector>

namespace bench {

namespace to = tensorops;
using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

// Precondition: `dense` is row-major with no gaps.
template <class T>
std::span<T> elements(const to::view<T>& dense) {
  return {dense.data(), static_cast<std::size_t>(to::element_count(dense.shape()))};
}

// Owns the memory of the views that it returns.
class arena {
 public:
  // Offsets later buffers by `count` elements from a cache line boundary.
  void misalign_by(i64 count) { misalignment_ = static_cast<std::size_t>(count); }

  template <class T>
  to::view<T> output(const to::dims& shape) {
    constexpr std::size_t cache_line = 64;
    const auto count = static_cast<std::size_t>(to::element_count(shape));
    std::size_t space = ((count + misalignment_) * sizeof(T)) + cache_line;
    void* start = blocks_.emplace_back(space).data();
    std::align(cache_line, space - cache_line, start, space);
    bytes_ += count * sizeof(T);
    return to::view<T>(static_cast<T*>(start) + misalignment_, shape);
  }

  template <class Expression>
  auto allocate_output(const Expression& expression) {
    return output<typename Expression::value_type>(expression.shape());
  }

  // Floats are in [-10, 10), and integers take any value.
  template <class T>
  to::view<const T> input(const to::dims& shape) {
    const to::view<T> values = output<T>(shape);
    for (T& value : elements(values)) {
      // Knuth's MMIX generator: <random> would take longer than the work being timed.
      state_ = (state_ * 6364136223846793005U) + 1442695040888963407U;
      const auto bits = static_cast<i32>(state_ >> 32U);
      if constexpr (!std::is_integral_v<T>) {
        value = static_cast<T>(static_cast<float>(bits) * 10 * 0x1p-31F);
      } else {
        value = static_cast<T>(bits >> 8);
      }
    }
    return to::view<const T>(values.data(), shape);
  }

  template <class T>
  std::vector<to::view<const T>> inputs(i64 count, const to::dims& shape) {
    std::vector<to::view<const T>> list;
    std::generate_n(std::back_inserter(list), count, [&] { return input<T>(shape); });
    return list;
  }

  template <class T>
  auto codes(const to::dims& shape, to::quant quant) {
    return to::quantized(input<T>(shape), quant);
  }

  // The total size of the buffers allocated so far.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::vector<std::vector<std::byte>> blocks_;
  std::size_t misalignment_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t state_ = 1;
};

// Typical parameters: the scale ratios are not round, and the zero points fit every code type.
inline constexpr to::quant quant_a{0.047F, 19};
inline constexpr to::quant quant_b{0.083F, 101};
inline constexpr to::quant quant_out{0.061F, 64};
inline constexpr to::quant quant_alpha{0.007F, 11};

// Symmetric parameters with distinct scales, for one axis of `shape`.
inline to::axis_quant make_axis_quant(const to::dims& shape, std::size_t axis,
                                      double base_scale = 0.08) {
  std::vector<double> scales(static_cast<std::size_t>(shape[axis]));
  for (std::size_t i = 0; i < scales.size(); ++i) {
    scales[i] = base_scale * (1 + (static_cast<double>(i % 17) / 19));
  }
  return {scales, std::vector<i64>(scales.size()), static_cast<i64>(axis)};
}

}  // namespace bench
