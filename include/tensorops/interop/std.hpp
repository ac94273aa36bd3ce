// std::vector, std::array and std::span as rank-1 operands and destinations.
#pragma once

#include <tensorops/expression/operand.hpp>

#include <array>
#include <span>
#include <vector>

namespace tensorops {
namespace detail {

template <class X>
inline constexpr bool is_std_sequence = false;
template <class T, class Allocator>
inline constexpr bool is_std_sequence<std::vector<T, Allocator>> = !std::is_same_v<T, bool>;
template <class T, std::size_t Size>
inline constexpr bool is_std_sequence<std::array<T, Size>> = true;
template <class T, std::size_t Size>
inline constexpr bool is_std_sequence<std::span<T, Size>> = true;

}  // namespace detail

// A sequence of operands is a list, not a tensor.
template <class X>
  requires(detail::is_std_sequence<X> && std::is_trivially_copyable_v<typename X::value_type> &&
           !is_view<typename X::value_type> && !is_expression<typename X::value_type>)
struct memory_adapter<X> {
  TENSOROPS_PER_ISA static auto view_of(auto& sequence) {
    return view(sequence.data(), {sequence.size()});
  }
};

}  // namespace tensorops
