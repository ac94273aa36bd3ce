// The harness's interface to the library. It includes no library header.
#pragma once

#include "harness/expression.hpp"
#include "harness/strided_tensor.hpp"

namespace harness {

// The instruction set and the major version of xsimd, such as "avx2 13".
std::string describe_library_build();

operand make_view_operand(const strided_tensor& x);

// Also returns the result's encoding and shape, as a tensor without elements. Converts
// tensorops::error to `library_error`.
std::pair<operand, tensor> build_operand(const operand_factory& build, const operands& children);

void assign(const strided_tensor& destination, const operand& source, const run_options& options);

using strided_tensors = std::vector<strided_tensor>;

// Runs a plan, and returns the bytes that it allocated.
using plan_runner =
    std::function<std::size_t(const strided_tensor& destination, const strided_tensors& inputs)>;

// `build` receives a placeholder for each of `inputs`.
plan_runner make_plan(const strided_tensor& destination, const strided_tensors& inputs,
                      const operand_factory& build, const run_options& options);

}  // namespace harness
