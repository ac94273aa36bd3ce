// Builds messages. std::string would share symbols between instruction sets, and std::format costs
// seconds of compile time.
#pragma once

#include <tensorops/base/abi.hpp>

#include <concepts>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <type_traits>

namespace tensorops::inline TENSOROPS_ISA {

class text_buffer {
 public:
  text_buffer() = default;
  text_buffer(const text_buffer&) = delete;
  text_buffer& operator=(const text_buffer&) = delete;
  ~text_buffer() { delete[] data_; }

  /// Takes C strings, numbers, and types for which `append_text(text_buffer&, value)` exists.
  template <class... Values>
  void append(const Values&... values) {
    (append_value(values), ...);
  }

  [[nodiscard]] const char* c_str() const { return data_ != nullptr ? data_ : ""; }

 private:
  template <class Value>
  void append_value(const Value& value) {
    if constexpr (std::is_convertible_v<Value, const char*>) {
      append_string(value);
    } else if constexpr (std::is_floating_point_v<Value>) {
      append_number("%.9g", static_cast<double>(value));
    } else if constexpr (std::signed_integral<Value>) {
      append_number("%lld", static_cast<long long>(value));
    } else if constexpr (std::unsigned_integral<Value>) {
      append_number("%llu", static_cast<unsigned long long>(value));
    } else {
      append_text(*this, value);
    }
  }

  TENSOROPS_NOINLINE void append_number(const char* format, auto value) {
    char digits[32];
    std::snprintf(digits, sizeof(digits), format, value);
    append_string(digits);
  }

  TENSOROPS_NOINLINE void append_string(const char* string) {
    const std::size_t length = std::strlen(string);
    if (size_ + length >= capacity_) {
      const std::size_t capacity = 2 * (size_ + length) + 128;
      char* const grown = new char[capacity];
      if (data_ != nullptr) std::memcpy(grown, data_, size_);
      delete[] data_;
      data_ = grown;
      capacity_ = capacity;
    }
    std::memcpy(data_ + size_, string, length + 1);
    size_ += length;
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
