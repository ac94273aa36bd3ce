// Allocates strided tensors between guard pages.
#pragma once

#include <memory>
#include <utility>

#include "harness/guarded_pages.hpp"
#include "harness/random_generator.hpp"
#include "reference/tensor.hpp"

namespace harness {

enum class guard_side : std::uint8_t { before, after };

// A strided tensor and the pages that hold it.
struct strided_tensor {
  std::shared_ptr<guarded_pages> pages;
  reference::encoding format;
  reference::extents shape;
  reference::extents strides;
  std::byte* data = nullptr;

  void write(const std::vector<reference::raw_value>& elements) const;
  [[nodiscard]] std::vector<reference::raw_value> read() const;
};

enum class role : std::uint8_t { input, destination };

// These allocate memory for `x` adjacent to a guard page, and do not write its values.
strided_tensor allocate_dense(const reference::tensor& x, guard_side side,
                              random_generator& random);
// Random axis order, padding, negative strides, guard pages between rows, and stride 0 on axes
// along which an input is constant.
strided_tensor allocate_strided(const reference::tensor& x, role usage, guard_side side,
                                random_generator& random);
// The two tensors alias: exactly, at an offset of a few elements, or with unrelated strides.
std::pair<strided_tensor, strided_tensor> allocate_overlapping(const reference::tensor& input,
                                                               const reference::tensor& destination,
                                                               random_generator& random);

}  // namespace harness
