// A set of small indices. `std::bitset` would emit functions that files with different -m flags
// share, and their shifts can be BMI2 instructions.
#pragma once

#include <tensorops/base/abi.hpp>

#include <cstddef>
#include <cstdint>

namespace tensorops::inline TENSOROPS_ISA {

/// Holds indices below 32.
class bit_set {
 public:
  bit_set& set(std::size_t index, bool value = true) {
    bits_ = (bits_ & ~(1U << index)) | (static_cast<std::uint32_t>(value) << index);
    return *this;
  }

  bool operator[](std::size_t index) const { return (bits_ >> index & 1U) != 0; }
  [[nodiscard]] bool any() const { return bits_ != 0; }
  [[nodiscard]] bool none() const { return bits_ == 0; }
  [[nodiscard]] int count() const { return __builtin_popcount(bits_); }

  /// The lowest index. Requires `any()`.
  [[nodiscard]] std::size_t find_first() const {
    return static_cast<std::size_t>(__builtin_ctz(bits_));
  }

 private:
  std::uint32_t bits_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
