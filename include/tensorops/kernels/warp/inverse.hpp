// Inverts the matrix of a warp.
#pragma once

#include <tensorops/kernels/warp/projection.hpp>

#include <array>
#include <cmath>
#include <optional>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The inverse of a finite 3x3 matrix in row-major order. It is empty if the determinant is within
/// rounding error of 0, or if the inverse overflows.
inline std::optional<projection> invert_matrix(std::array<double, 9> matrix) {
  // A common factor changes no position, but could make the products overflow.
  int exponent = 0;
  std::frexp(std::fmax(std::fabs(matrix[8]), std::fmax(std::fabs(matrix[6]), std::fabs(matrix[7]))),
             &exponent);
  for (double& value : matrix) value = std::ldexp(value, 1 - exponent);

  const auto get_product = [&](std::size_t row, std::size_t first, std::size_t second) {
    return round_to_type(matrix[(row + 1) % 3 * 3 + first % 3] *
                         matrix[(row + 2) % 3 * 3 + second % 3]);
  };
  const auto get_cofactor = [&](std::size_t row, std::size_t column) {
    return round_to_type(get_product(row, column + 1, column + 2) -
                         get_product(row, column + 2, column + 1));
  };
  double determinant = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    if (matrix[6 + i] == 0) continue;
    determinant = round_to_type(determinant + round_to_type(matrix[6 + i] * get_cofactor(2, i)));
    magnitude +=
        round_to_type(std::fabs(matrix[6 + i]) * (std::fabs(get_product(2, i + 1, i + 2)) +
                                                  std::fabs(get_product(2, i + 2, i + 1))));
  }
  if (!is_finite(magnitude) || std::fabs(determinant) <= 0x1p-50 * magnitude) return {};

  bool overflows = false;
  const auto get_row = [&](std::size_t row) {
    std::array<double, 3> values;
    for (std::size_t i = 0; i < 3; ++i) {
      values[i] = get_cofactor(i, row) / round_to_type(determinant);
      overflows = overflows || !is_finite(values[i]);
    }
    return projection::row{values[0], values[1], values[2]};
  };
  const projection inverse{{get_row(1), get_row(0)}, get_row(2)};
  if (overflows) return {};
  return inverse;
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
