#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <mdspan>

#include <tensorops/interop/mdspan.hpp>
#include <tensorops/ops.hpp>

namespace to = tensorops;

namespace {

using matrix_storage = std::array<float, 6>;
using matrix_extents = std::dextents<int, 2>;
constexpr matrix_storage sequential_values{0, 1, 2, 3, 4, 5};

}  // namespace

TEST_CASE("mdspan: row-major with static extents into column-major") {
  const std::mdspan<const float, std::extents<std::size_t, 2, 3>> rows(sequential_values.data());
  matrix_storage memory{};
  to::assign(std::mdspan<float, matrix_extents, std::layout_left>(memory.data(), 2, 3),
             to::flip(rows, 0));
  CHECK(memory == matrix_storage{3, 0, 4, 1, 5, 2});
}

TEST_CASE("mdspan: elements outside a strided destination are unchanged") {
  matrix_storage memory = sequential_values;
  const std::layout_stride::mapping<matrix_extents> corners(matrix_extents(2, 2), std::array{3, 2});
  const std::mdspan<float, matrix_extents, std::layout_stride> strided(memory.data(), corners);
  to::assign(strided, to::as_view(strided) + 10.0f);
  CHECK(memory == matrix_storage{10, 1, 12, 13, 4, 15});
}

TEST_CASE("mdspan: rank 0") {
  const std::mdspan<const float, std::extents<int>> scalar(&sequential_values[4]);
  CHECK(to::as_view(scalar).data() == &sequential_values[4]);
  CHECK(to::as_view(scalar).shape() == to::dims{});
}
