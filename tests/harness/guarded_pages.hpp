// Rows of memory with an inaccessible page before and after each, so that a stray access faults.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace harness {

class guarded_pages {
 public:
  guarded_pages(std::size_t row_count, std::size_t min_row_bytes, std::byte fill);
  guarded_pages(const guarded_pages&) = delete;
  guarded_pages(guarded_pages&&) = delete;
  guarded_pages& operator=(const guarded_pages&) = delete;
  guarded_pages& operator=(guarded_pages&&) = delete;
  ~guarded_pages();

  [[nodiscard]] std::span<std::byte> row(std::size_t index) const;
  [[nodiscard]] std::size_t row_pitch() const;
  [[nodiscard]] std::vector<unsigned char> snapshot() const;

 private:
  std::size_t row_count_;
  std::size_t row_bytes_;
  std::byte* mapping_ = nullptr;
};

}  // namespace harness
