// argmax<T>(x, axis) removes `axis`, and gives the index of the first largest element along it. NaN
// is larger than every number, as in NumPy and PyTorch. A quantized operand is compared by its
// codes.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/nodes/argmax_cursor.hpp>

#include <limits>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

template <class Element>
struct argmax_op {
  static_assert(number<Element>, "tensorops: argmax needs integer, float or double elements");
  static constexpr bool is_reusable = true;

  std::size_t axis;
  index_t index_size;

  cursor& open(workspace& w, const dims& shape, cursor& x) const {
    // Integer types of one size and sign share their kernels.
    using unsigned_type = xsimd::as_unsigned_integer_t<kernel_type<Element>>;
    using integer = std::conditional_t<std::is_signed_v<Element>, std::make_signed_t<unsigned_type>,
                                       unsigned_type>;
    return open_argmax<
        std::conditional_t<std::is_integral_v<Element>, integer, kernel_type<Element>>>(
        w, shape, index_size, x, axis);
  }
};

inline dims get_argmax_shape(const dims& input, std::size_t axis, std::uint64_t max_index) {
  if (input[axis] == 0) fail("argmax: axis ", axis, " of shape ", input, " is empty");
  if (std::cmp_greater(input[axis] - 1, max_index)) {
    fail("argmax: axis ", axis, " of shape ", input, " has indices above ", max_index,
         ", the maximum of the result type");
  }
  dims shape;
  for (std::size_t other = 0; other < input.size(); ++other) {
    if (other != axis) shape.push_back(input[other]);
  }
  return shape;
}

template <class T, operand X>
auto argmax(X&& x, index_t axis) {
  static_assert(number<T> && std::is_integral_v<T>, "tensorops: argmax<T> needs an integer type T");
  auto&& input = hold(std::forward<X>(x));
  const std::size_t reduced = checked_axis("argmax", axis, input.shape().size());
  const dims shape = get_argmax_shape(input.shape(), reduced,
                                      static_cast<std::uint64_t>(std::numeric_limits<T>::max()));
  return make_expression<T>("argmax", shape, argmax_op<element_of<X>>{reduced, size_of<T>},
                            TENSOROPS_PASS(input));
}

}  // namespace tensorops::inline TENSOROPS_ISA
