// Whether an expression reads the memory that it is assigned to.
#pragma once

#include <tensorops/runtime/box.hpp>

#include <cstdint>

namespace tensorops::inline TENSOROPS_ISA {

/// How a result depends on the destination. Only `other_index` needs a temporary.
enum class overlap : std::uint8_t { none, same_index, other_index };

/// The bytes that a non-empty tensor occupies. Borrows the shape and strides.
class address_range {
 public:
  template <class Byte>
  address_range(const strided<Byte>& memory, const dims& shape, index_t element_size)
      : strides_(memory.strides),
        shape_(&shape),
        element_size_(element_size),
        first_(reinterpret_cast<std::uintptr_t>(memory.data)),
        low_(first_),
        high_(first_ + detail::to_size(element_size)) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const index_t span_bytes = (shape[axis] - 1) * memory.strides[axis];
      low_ += static_cast<std::uintptr_t>(std::min<index_t>(span_bytes, 0));
      high_ += static_cast<std::uintptr_t>(std::max<index_t>(span_bytes, 0));
      detail::prevent_vectorization();
    }
  }

  [[nodiscard]] overlap overlap_with(const address_range& other) const {
    if (high_ <= other.low_ || other.high_ <= low_) return overlap::none;
    bool same =
        first_ == other.first_ && element_size_ == other.element_size_ && *shape_ == *other.shape_;
    for (std::size_t axis = 0; same && axis < shape_->size(); ++axis) {
      same = (*shape_)[axis] == 1 || strides_[axis] == other.strides_[axis];
    }
    return same ? overlap::same_index : overlap::other_index;
  }

 private:
  const index_t* strides_;
  const dims* shape_;
  index_t element_size_;
  std::uintptr_t first_;
  std::uintptr_t low_;
  std::uintptr_t high_;
};

/// Whether each stride is at least the span of all smaller ones, so that no elements share memory.
inline bool has_unique_addresses(const index_t* strides, const dims& shape, index_t element_size) {
  index_t covered_bytes = element_size;
  std::size_t unchecked = shape.size();  // row-major layouts need no sorting
  for (; unchecked > 0 && (shape[unchecked - 1] == 1 || strides[unchecked - 1] >= covered_bytes);
       --unchecked) {
    covered_bytes += (shape[unchecked - 1] - 1) * strides[unchecked - 1];
  }
  if (unchecked == 0) return true;
  covered_bytes = element_size;
  for (const std::size_t axis : axis_order::of(strides, shape)) {
    if (shape[axis] == 1) continue;
    const index_t step = detail::magnitude(strides[axis]);
    if (step < covered_bytes) return false;
    covered_bytes += (shape[axis] - 1) * step;
  }
  return true;
}

}  // namespace tensorops::inline TENSOROPS_ISA
