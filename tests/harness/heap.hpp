// Counts the bytes requested from operator new. Sanitizers replace that operator, so the count
// stays 0 under them.
#pragma once

#include <cstddef>

namespace harness {

std::size_t get_allocated_bytes();

template <class Work>
std::size_t measure_heap_bytes(Work work) {
  const auto before = get_allocated_bytes();
  work();
  return get_allocated_bytes() - before;
}

}  // namespace harness
