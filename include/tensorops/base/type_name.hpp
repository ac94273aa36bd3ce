// Names of element types, which identify them without RTTI.
#pragma once

#include <tensorops/base/abi.hpp>

#include <bit>
#include <limits>
#include <source_location>
#include <type_traits>

namespace tensorops {
namespace detail {

// Outside the instruction set's namespace, so that the name is the same for all flags.
template <class T>
consteval const char* get_signature() {
  return std::source_location::current().function_name();
}

}  // namespace detail

inline namespace TENSOROPS_ISA {

/// As NumPy spells it. For other types it is a function signature that contains the C++ name.
template <class T>
consteval const char* get_type_name() {
  if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr const char* names[2][4]{{"uint8", "uint16", "uint32", "uint64"},
                                      {"int8", "int16", "int32", "int64"}};
    return names[std::is_signed_v<T>][std::countr_zero(sizeof(T))];
  } else if constexpr (std::is_floating_point_v<T> && sizeof(T) == 2) {
    return std::numeric_limits<T>::digits == 8 ? "bfloat16" : "float16";
  } else if constexpr (std::is_floating_point_v<T> && sizeof(T) <= 8) {
    return sizeof(T) == 4 ? "float32" : "float64";
  } else {
    return detail::get_signature<T>();
  }
}

}  // namespace TENSOROPS_ISA
}  // namespace tensorops
