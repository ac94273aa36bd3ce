// `stream << e` evaluates a view or an expression, and prints it in nested braces. With more than
// 1000 elements, only the first and last three on each axis are computed. Codes print as integers.
#pragma once

#include <tensorops/expression/any_expression.hpp>
#include <tensorops/ops/concat.hpp>
#include <tensorops/ops/slice.hpp>
#include <tensorops/plan/assign.hpp>

#include <iosfwd>

namespace tensorops::inline TENSOROPS_ISA {

inline constexpr index_t printed_edge_items = 3;

/// Prints the subtensor at `next`, and advances it. `printed` is `shape` less the omitted elements.
template <class T>
void print_subtensor(auto& stream, const T*& next, const dims& shape, const dims& printed,
                     std::size_t axis) {
  if (axis == shape.size()) {
    if constexpr (std::is_integral_v<T>) {
      stream << +*next++;
    } else if constexpr (sizeof(T) == 2 && std::is_convertible_v<T, float>) {
      stream << static_cast<float>(*next++);
    } else {
      stream << *next++;
    }
    return;
  }
  const auto print_separator = [&] {
    stream << (axis + 1 < shape.size() ? ",\n " : ", ");
    for (std::size_t level = 0; axis + 1 < shape.size() && level < axis; ++level) stream << ' ';
  };
  stream << '{';
  for (index_t i = 0; i < printed[axis]; ++i) {
    if (i > 0) print_separator();
    if (i == printed_edge_items && printed[axis] < shape[axis]) {
      stream << "...";
      print_separator();
    }
    print_subtensor(stream, next, shape, printed, axis + 1);
  }
  stream << '}';
}

template <class Traits, own_operand E>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const E& e) {
  using T = element_of<E>;
  constexpr index_t max_unabridged_elements = 1000;
  const dims& shape = e.shape();
  if (element_count(shape) == 0) return stream << "{}";
  any_operand<T, quantized_operand<E>> printed = e;
  for (index_t axis = 0; element_count(shape) > max_unabridged_elements && axis < std::ssize(shape);
       ++axis) {
    if (shape[axis] <= 2 * printed_edge_items) continue;
    printed = concat(axis, slice(printed, axis, 0, printed_edge_items),
                     slice(printed, axis, -printed_edge_items, shape[axis]));
  }
  kernels::buffer<T> values;
  assign(view<T>(values.reserve(element_count(printed.shape())), printed.shape()), printed);
  const T* next = values.data();
  print_subtensor(stream, next, shape, printed.shape(), 0);
  return stream;
}

}  // namespace tensorops::inline TENSOROPS_ISA
