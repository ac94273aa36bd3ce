// Test settings from environment variables.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace harness {

inline std::int64_t get_setting(const char* variable, std::int64_t fallback) {
  const char* text = std::getenv(variable);
  return text == nullptr ? fallback : std::stoll(text);
}

// A number of random cases, scaled by the percentage in TENSOROPS_TEST_EFFORT.
inline std::int64_t scale_case_count(std::int64_t count) {
  return ((count * get_setting("TENSOROPS_TEST_EFFORT", 100)) + 99) / 100;
}

}  // namespace harness
