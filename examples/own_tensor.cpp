// Makes a user-defined tensor type an operand and a destination, by specializing memory_adapter.
#include <stdexcept>
#include <vector>

#include <tensorops/ops.hpp>

#include "support/run_main.hpp"

namespace to = tensorops;

struct padded_matrix {
  int row_count, column_count, row_stride;
  std::vector<float> values;
};

template <>
struct tensorops::memory_adapter<padded_matrix> {
  // `auto&` accepts both const and mutable matrices. Strides are in elements.
  static auto view_of(auto& matrix) {
    return to::view(matrix.values.data(), {matrix.row_count, matrix.column_count},
                    {matrix.row_stride, 1});
  }
};

namespace {

void transpose_matrix(const example::arguments& /*args*/) {
  const padded_matrix input{2, 3, 4, {1, -2, 3, 99, -4, 5, -6, 99}};
  padded_matrix output{3, 2, 3, std::vector<float>(9, 99)};
  to::assign(output, to::transpose(to::prelu(input, 0.5f), {1, 0}));

  if (output.values != std::vector<float>{1, -2, 99, -1, 5, 99, 3, -3, 99}) {
    throw std::runtime_error("the output differs from the expected values");
  }
}

}  // namespace

int main(int argc, char** argv) { return example::run_main(transpose_matrix, argc, argv); }
