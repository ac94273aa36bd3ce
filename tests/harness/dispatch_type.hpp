// Dispatches from a run-time element type to a C++ type, and converts raw values.
#pragma once

#include <type_traits>

#include "reference/tensor.hpp"

namespace harness {

// Calls `visitor` with a zero of the C++ type that `type` names.
template <class Visitor>
auto dispatch_type(reference::element type, Visitor visitor) {
  using enum reference::element;
  switch (type) {
    case int32: return visitor(std::int32_t{});
    case int64: return visitor(std::int64_t{});
    case uint8: return visitor(std::uint8_t{});
    case int8: return visitor(std::int8_t{});
    case int16: return visitor(std::int16_t{});
    case uint16: return visitor(std::uint16_t{});
    case float32: break;
  }
  return visitor(float{});
}

template <class T>
T from_raw(reference::raw_value value) {
  if constexpr (std::is_same_v<T, float>) {
    return reference::raw_to_float(value);
  } else {
    return static_cast<T>(value);
  }
}

template <class T>
reference::raw_value to_raw(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return reference::float_to_raw(value);
  } else {
    return value;
  }
}

}  // namespace harness
