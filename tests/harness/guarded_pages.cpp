#include "harness/guarded_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <new>
#include <utility>

namespace harness {
namespace {

std::size_t get_page_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

// Few sizes, so that mappings get reused, without doubling the largest ones.
std::size_t round_to_size_class(std::size_t bytes) {
  constexpr std::size_t large = std::size_t{1} << 28U;
  return bytes <= large ? std::bit_ceil(std::max(bytes, get_page_bytes()))
                        : ((bytes / large) + 1) * large;
}

// Mappings are kept for reuse, because making one costs more than most test cases do.
std::vector<std::byte*>& get_free_list(std::size_t row_count, std::size_t row_bytes) {
  static std::map<std::pair<std::size_t, std::size_t>, std::vector<std::byte*>> free_list;
  return free_list[{row_count, row_bytes}];
}

}  // namespace

guarded_pages::guarded_pages(std::size_t row_count, std::size_t min_row_bytes, std::byte fill)
    : row_count_(row_count), row_bytes_(round_to_size_class(min_row_bytes)) {
  if (auto& free_list = get_free_list(row_count_, row_bytes_); !free_list.empty()) {
    mapping_ = free_list.back();
    free_list.pop_back();
  } else {
    void* mapping = mmap(nullptr, get_page_bytes() + (row_count_ * row_pitch()), PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapping_ = static_cast<std::byte*>(mapping);
    for (std::size_t i = 0; i < row_count_; ++i) {
      if (mapping == MAP_FAILED ||
          mprotect(row(i).data(), row_bytes_, PROT_READ | PROT_WRITE) != 0) {
        throw std::bad_alloc();
      }
    }
  }
  for (std::size_t i = 0; i < row_count_; ++i) {
    std::memset(row(i).data(), static_cast<int>(fill), row_bytes_);
  }
}

guarded_pages::~guarded_pages() { get_free_list(row_count_, row_bytes_).push_back(mapping_); }

std::span<std::byte> guarded_pages::row(std::size_t index) const {
  return {mapping_ + get_page_bytes() + (index * row_pitch()), row_bytes_};
}

std::size_t guarded_pages::row_pitch() const { return row_bytes_ + get_page_bytes(); }

std::vector<unsigned char> guarded_pages::snapshot() const {
  std::vector<unsigned char> bytes(row_count_ * row_bytes_);
  for (std::size_t i = 0; i < row_count_; ++i) {
    std::memcpy(&bytes[i * row_bytes_], row(i).data(), row_bytes_);
  }
  return bytes;
}

}  // namespace harness
