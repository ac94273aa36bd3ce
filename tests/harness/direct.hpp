// The header for direct tests, which include the library because they test its C++ types.
#pragma once

#include <doctest/doctest.h>

#include <numeric>
#include <vector>

#include <tensorops/ops.hpp>

#include "harness/error_checks.hpp"

#define CHECK_ERROR(call, ...) CHECK_REJECTED_AS(tensorops::error, call, __VA_ARGS__)

namespace harness {

namespace to = tensorops;

using floats = std::vector<float>;
using bytes = std::vector<std::uint8_t>;

template <class T>
std::vector<T> make_iota(std::size_t count, T first = T{1}) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class T>
to::view<T> make_view(std::vector<T>& values, const to::dims& shape) {
  return {values.data(), shape};
}

// The values of an expression, in row-major order.
template <class Expression>
auto to_vector(const Expression& e) {
  const to::dims shape = e.shape();
  const auto count =
      std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
  std::vector<std::remove_const_t<typename Expression::value_type>> values(
      static_cast<std::size_t>(count));
  to::assign(make_view(values, shape), e);
  return values;
}

}  // namespace harness
