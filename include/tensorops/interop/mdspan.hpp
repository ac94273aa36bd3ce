// std::mdspan as an operand and a destination.
#pragma once

#include <tensorops/expression/operand.hpp>

#include <array>
#include <cstddef>
#include <mdspan>
#include <tuple>

namespace tensorops {
namespace detail {

// A view reads data[offset] directly. Member types cannot prove that an accessor does the same, so
// only the standard accessors are accepted.
template <class Accessor>
inline constexpr bool is_direct_accessor = false;
template <class T>
inline constexpr bool is_direct_accessor<std::default_accessor<T>> = true;
#ifdef __cpp_lib_aligned_accessor
template <class T, std::size_t Alignment>
inline constexpr bool is_direct_accessor<std::aligned_accessor<T, Alignment>> = true;
#endif

}  // namespace detail

/// Borrows the elements. The layout must be strided, and the accessor the default one.
template <class T, class Extents, class Layout, class Accessor>
view<T> as_view(const std::mdspan<T, Extents, Layout, Accessor>& span) {
  static_assert(detail::is_direct_accessor<Accessor>,
                "tensorops: an mdspan must use std::default_accessor, because a view reads memory "
                "directly and would bypass a custom accessor");
  static_assert(Layout::template mapping<Extents>::is_always_strided(),
                "tensorops: an mdspan must have a strided layout");
  static_assert(Extents::rank() <= max_rank, "tensorops: the mdspan's rank exceeds max_rank 8");
  dims shape, strides;
  if constexpr (Extents::rank() > 0) {
    for (std::size_t axis = 0; axis < Extents::rank(); ++axis) {
      shape.push_back(static_cast<index_t>(span.extent(axis)));
      strides.push_back(static_cast<index_t>(span.stride(axis)));
    }
  }
  // A user-defined layout may map index 0 to a nonzero offset.
  constexpr std::array<typename Extents::index_type, Extents::rank()> origin{};
  const auto offset = span.empty() ? 0 : std::apply(span.mapping(), origin);
  return {span.data_handle() + offset, shape, strides};
}

template <class T, class Extents, class Layout, class Accessor>
struct memory_adapter<std::mdspan<T, Extents, Layout, Accessor>> {
  static view<T> view_of(const std::mdspan<T, Extents, Layout, Accessor>& span) {
    return as_view(span);
  }
};

}  // namespace tensorops
