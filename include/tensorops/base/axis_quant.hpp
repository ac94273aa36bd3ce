// Per-axis quantization parameters: real = scales[i] * (code - zero_points[i]) at index i of an
// axis.
#pragma once

#include <tensorops/base/dims.hpp>
#include <tensorops/base/quant.hpp>

#include <concepts>
#include <initializer_list>
#include <iterator>

namespace tensorops {

class axis_quant {
 public:
  /// Copies two ranges with one entry for each index of `axis`. Scales are float or double.
  template <class Scales = std::initializer_list<double>,
            class ZeroPoints = std::initializer_list<std::int64_t>>
  TENSOROPS_PER_ISA axis_quant(const Scales& scales, const ZeroPoints& zero_points, index_t axis)
      : axis_quant(uninitialized{}, count_entries(scales), axis) {
    static_assert(std::floating_point<std::remove_cvref_t<decltype(*std::begin(scales))>> &&
                      integer_range<const ZeroPoints>,
                  "tensorops: axis_quant needs floating-point scales and integer zero points");
    if (const index_t count = count_entries(zero_points); count != size_) {
      fail("axis_quant: ", size_, " scales but ", count, " zero points, so index ",
           count < size_ ? count : size_, " lacks one of them");
    }
    for (index_t index = 0; const auto scale : scales) {
      set_scale(index++, static_cast<double>(scale));
    }
    for (index_t index = 0; const auto zero_point : zero_points) {
      set_zero_point(index++, +zero_point);
    }
  }

  TENSOROPS_PER_ISA axis_quant(const axis_quant& other)
      : axis_quant(uninitialized{}, other.size_, other.axis_) {
    for (index_t index = 0; index < size_; ++index) entries_[index] = other.entries_[index];
  }

  TENSOROPS_PER_ISA axis_quant(axis_quant&& other) noexcept { swap(other); }

  TENSOROPS_PER_ISA axis_quant& operator=(const axis_quant& other) {
    axis_quant copy(other);
    swap(copy);
    return *this;
  }

  TENSOROPS_PER_ISA axis_quant& operator=(axis_quant&& other) noexcept {
    swap(other);
    return *this;
  }

  TENSOROPS_PER_ISA ~axis_quant() { delete[] entries_; }

  [[nodiscard]] TENSOROPS_PER_ISA index_t size() const { return size_; }
  [[nodiscard]] TENSOROPS_PER_ISA index_t axis() const { return axis_; }
  [[nodiscard]] TENSOROPS_PER_ISA double scale(index_t index) const {
    return entries_[index].scale;
  }
  [[nodiscard]] TENSOROPS_PER_ISA std::int32_t zero_point(index_t index) const {
    return entries_[index].zero_point;
  }

 private:
  struct entry {
    double scale;
    std::int32_t zero_point;
  };

  // The tag keeps `{scale, zero_point}`, which means a `quant`, from matching the constructor.
  struct uninitialized {};

  TENSOROPS_PER_ISA axis_quant(uninitialized /*tag*/, index_t size, index_t axis)
      : entries_(new entry[static_cast<std::size_t>(size)]), size_(size), axis_(axis) {}

  template <class Range>
  TENSOROPS_PER_ISA static index_t count_entries(const Range& range) {
    index_t count = 0;
    for ([[maybe_unused]] const auto value : range) ++count;
    return count;
  }

  TENSOROPS_PER_ISA void set_scale(index_t index, double scale) {
    // By its bits, because -ffast-math folds std::isfinite away.
    const auto bits = __builtin_bit_cast(std::uint64_t, scale);
    if (bits == 0 || bits >> 52 >= 0x7ff) {
      fail("axis_quant: scale ", scale, " at index ", index, " is not positive and finite");
    }
    entries_[index].scale = scale;
  }

  template <class Integer>
  TENSOROPS_PER_ISA void set_zero_point(index_t index, Integer zero_point) {
    const auto narrowed = static_cast<std::int32_t>(zero_point);
    if (static_cast<Integer>(narrowed) != zero_point || (narrowed > 0) != (zero_point > 0)) {
      fail("axis_quant: zero point ", zero_point, " at index ", index, " does not fit int32");
    }
    entries_[index].zero_point = narrowed;
  }

  TENSOROPS_PER_ISA void swap(axis_quant& other) noexcept {
    const auto exchange = [](auto& a, auto& b) {
      const auto previous = a;
      a = b;
      b = previous;
    };
    exchange(entries_, other.entries_);
    exchange(size_, other.size_);
    exchange(axis_, other.axis_);
  }

  // Not a std::vector, whose code would be shared between instruction sets.
  entry* entries_ = nullptr;
  index_t size_ = 0;
  index_t axis_ = 0;
};

}  // namespace tensorops
