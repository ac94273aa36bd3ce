// The operands of an expression. A `std::tuple` of views would emit copy functions that files with
// different -m flags share, because `view` is the same type in all of them.
#pragma once

#include <tensorops/base/abi.hpp>

#include <cstddef>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

template <std::size_t Index, class T>
struct indexed_input {
  T value;
};

template <class Indices, class... Inputs>
struct indexed_inputs;

template <std::size_t... Indices, class... Inputs>
struct indexed_inputs<std::index_sequence<Indices...>, Inputs...>
    : indexed_input<Indices, Inputs>... {
  /// Returns `function(inputs...)`.
  decltype(auto) apply(const auto& function) const {
    return function(static_cast<const indexed_input<Indices, Inputs>&>(*this).value...);
  }
};

template <class... Inputs>
using input_tuple = indexed_inputs<std::index_sequence_for<Inputs...>, Inputs...>;

}  // namespace tensorops::inline TENSOROPS_ISA
