// Heap memory for tables and rows.
#pragma once

#include <tensorops/simd/isa.hpp>

#include <memory>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Uninitialized, aligned to a cache line, and with two vectors to spare after the last element.
template <class T>
class buffer {
 public:
  /// Reserves `count` elements. The old ones may be lost.
  T* reserve(index_t count) {
    if (count > capacity_) grow(count);
    return data_;
  }

  [[nodiscard]] T* data() const { return data_; }
  T& operator[](index_t i) const { return data_[i]; }

 private:
  TENSOROPS_NOINLINE void grow(index_t count) {
    constexpr std::size_t line = 64;
    const bool too_large = count > (index_t{1} << 62) / size_of<T>;
    const std::size_t size = too_large ? std::size_t{1} << 62 : detail::to_size(count) * sizeof(T);
    std::size_t space = size + 3 * line;
    storage_.reset(new std::byte[space]);
    void* start = storage_.get();
    data_ = static_cast<T*>(std::align(line, size, start, space));
    capacity_ = count;
  }

  std::unique_ptr<std::byte[]> storage_;  // NOLINT(*-avoid-c-arrays): the size is not a constant
  T* data_ = nullptr;
  index_t capacity_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
