// `scripts/test-variants small` defines each macro in turn, and expects the first compile error to
// contain the text of the comment after it. With no macro defined, the file compiles.
#include <cstddef>
#include <mdspan>

#include <tensorops/interop/mdspan.hpp>
#include <tensorops/ops.hpp>

namespace to = tensorops;

// Has the same member types as std::default_accessor, but reads other addresses.
struct stride_two_accessor {
  using element_type = float;
  using reference = float&;
  using data_handle_type = float*;
  using offset_policy = stride_two_accessor;

  reference access(float* data, std::size_t index) const { return data[2 * index]; }
  float* offset(float* data, std::size_t index) const { return data + (2 * index); }
};

struct negating_accessor : std::default_accessor<float> {
  using reference = float;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): mdspan calls it by this name
  float access(const float* data, std::size_t index) const { return -data[index]; }
};

struct non_strided_layout {
  template <class Extents>
  struct mapping : std::layout_right::mapping<Extents> {
    using layout_type = non_strided_layout;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): mdspan calls it by this name
    static constexpr bool is_always_strided() { return false; }
  };
};

template <class Accessor, class Layout = std::layout_right>
using vector_span = std::mdspan<float, std::extents<int, 3>, Layout, Accessor>;

void misuse_mdspan(float* data) {
  const vector_span<std::default_accessor<float>> span(data);
  to::assign(span, to::flip(span, 0));

#if defined(CUSTOM_ACCESSOR_VIEW)  // default_accessor
  to::as_view(vector_span<stride_two_accessor>(data));
#elif defined(CUSTOM_ACCESSOR_OPERAND)      // default_accessor
  to::flip(vector_span<stride_two_accessor>(data), 0);
#elif defined(CUSTOM_ACCESSOR_DESTINATION)  // default_accessor
  to::assign(vector_span<stride_two_accessor>(data), span);
#elif defined(DERIVED_ACCESSOR)             // default_accessor
  to::assign(span, vector_span<negating_accessor>(data));
#elif defined(NON_STRIDED_LAYOUT)           // strided layout
  to::as_view(vector_span<std::default_accessor<float>, non_strided_layout>(data));
#endif
}
