// reshape(x, shape) keeps the elements in row-major order. One extent may be -1, to be inferred.
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/rewrite/fold_views.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA {

struct reshape_op {
  static constexpr bool is_reusable = true;

  static cursor& open(workspace& w, const dims& shape, cursor& x) {
    return open_reshape(w, shape, x);
  }
};

inline dims get_reshaped_shape(const dims& from, const dims& requested) {
  dims shape = requested;
  index_t* const inferred = std::find(shape.begin(), shape.end(), -1);
  if (inferred != shape.end()) *inferred = 1;
  if (std::find(shape.begin(), shape.end(), -1) != shape.end()) {
    fail("reshape: shape ", requested, " has more than one -1");
  }
  detail::check_shape("reshape", shape, 1);
  const index_t known = element_count(shape);
  if (inferred != shape.end()) {
    if (known == 0) {
      fail("reshape: the -1 in ", requested, " is ambiguous, because another extent is 0");
    }
    *inferred = element_count(from) / known;
  }
  if (element_count(shape) != element_count(from)) {
    fail("reshape: shape ", from, " has ", element_count(from),
         " elements, which does not match shape ", requested);
  }
  return shape;
}

template <operand X>
auto reshape(X&& x, const dims& shape) {
  auto&& input = hold(std::forward<X>(x));
  const dims result = get_reshaped_shape(input.shape(), shape);
  return make_like("reshape", result, reshape_op{}, TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
