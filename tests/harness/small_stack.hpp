// Runs a function on a thread with a stack of 128 KB.
#pragma once

#include <doctest/doctest.h>
#include <pthread.h>

#include <cstddef>

namespace harness {

// Sanitizers enlarge every frame, so they get a larger stack.
inline void run_on_small_stack(void (*function)()) {
  constexpr std::size_t stack_bytes = TENSOROPS_TEST_SANITIZED ? 8 << 20 : 128 << 10;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
  // Wide enough that a large frame cannot jump over it.
  REQUIRE(pthread_attr_setguardsize(&attributes, 4 << 20) == 0);
  const auto start = [](void* argument) -> void* {
    (*static_cast<void (**)()>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, static_cast<void*>(&function)) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace harness
