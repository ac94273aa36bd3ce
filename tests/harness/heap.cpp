#include "harness/heap.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {
std::atomic<std::size_t> requested_bytes{0};
}  // namespace

std::size_t harness::get_allocated_bytes() { return requested_bytes; }

#if !TENSOROPS_TEST_SANITIZED
// The array and nothrow forms call these.
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  requested_bytes.fetch_add(bytes, std::memory_order_relaxed);
  const auto unit = static_cast<std::size_t>(alignment);
  if (void* memory = std::aligned_alloc(unit, ((bytes / unit) + 1) * unit)) {
    return memory;
  }
  throw std::bad_alloc();
}

void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
#endif
