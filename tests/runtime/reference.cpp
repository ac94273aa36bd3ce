#include "runtime/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace reference {

float round_to(storage_type type, long double value) {
  if (type == storage_type::boolean) {
    return value != 0 ? 1 : 0;
  }
  if (!std::isfinite(value) || value == 0) {
    return static_cast<float>(value);
  }
  const int fraction_bits = type == storage_type::float16 ? 10 : 7;
  const int max_exponent = type == storage_type::float16 ? 15 : 127;
  const int unit_exponent = std::max(std::ilogb(value), 1 - max_exponent) - fraction_bits;
  const long double rounded =
      std::ldexp(std::nearbyint(std::ldexp(value, -unit_exponent)), unit_exponent);
  if (std::abs(rounded) >= std::ldexp(2.0L, max_exponent)) {
    return (value < 0 ? -1.0F : 1.0F) * std::numeric_limits<float>::infinity();
  }
  return static_cast<float>(rounded);
}

}  // namespace reference
