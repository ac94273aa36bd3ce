// NumPy's .npy files for the examples, with the I/O checks that xtensor omits. Both functions throw
// std::runtime_error with the path and cause.
#pragma once

#include <cerrno>
#include <cstddef>
#include <fstream>
#include <stdexcept>
#include <string>
#include <system_error>

#include <xtensor/io/xnpy.hpp>

#include "output_file.hpp"

namespace example {

// A Fortran-order file keeps its layout, and is read through its strides.
template <class T>
auto read_npy(const std::string& path, std::size_t expected_rank) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  try {
    file.exceptions(std::ios::failbit);  // xtensor does not detect a short read
    auto tensor = xt::load_npy<T>(file);
    if (tensor.dimension() != expected_rank) {
      throw std::runtime_error("its rank is " + std::to_string(tensor.dimension()));
    }
    return tensor;
  } catch (const std::exception& failure) {
    throw std::runtime_error(
        path + ": not a .npy file of type " + xt::detail::build_typestring<T>() + " and rank " +
        std::to_string(expected_rank) + ": " + (file.eof() ? "it is truncated" : failure.what()));
  }
}

template <class Tensor>
void write_npy(const std::string& path, const xt::xexpression<Tensor>& tensor) {
  write_file(path, xt::dump_npy(tensor));
}

}  // namespace example
