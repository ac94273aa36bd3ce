// Borrowed memory with a run-time shape.
#pragma once

#include <tensorops/base/dims.hpp>

#include <type_traits>

namespace tensorops {

/// Specialize it with `static Container allocate(const dims&)`, and views and expressions convert
/// to that container. It must have a `memory_adapter` too.
template <class Container>
struct result_adapter;

template <class Container>
concept result_container =
    requires(const dims& shape) { result_adapter<Container>::allocate(shape); };

/// Row-major unless strides are given: in elements, of any sign, and 0 to repeat.
template <class T>
class view {
  static_assert(std::is_trivially_copyable_v<T>, "tensorops: elements must be trivially copyable");

 public:
  using value_type = std::remove_cv_t<T>;

  TENSOROPS_PER_ISA view(T* data, const dims& shape) : data_(data), shape_(shape), strides_(shape) {
    check_data_and_shape();
    index_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      strides_[axis] = stride;
      stride *= shape[axis];
    }
  }

  TENSOROPS_PER_ISA view(T* data, const dims& shape, const dims& strides)
      : data_(data), shape_(shape), strides_(strides) {
    check_data_and_shape();
    check_strides();
  }

  template <class Mutable>
    requires(std::same_as<const Mutable, T> && !std::same_as<Mutable, T>)
  TENSOROPS_PER_ISA view(const view<Mutable>& other)
      : data_(other.data()), shape_(other.shape()), strides_(other.strides()) {}

  TENSOROPS_PER_ISA [[nodiscard]] T* data() const { return data_; }
  TENSOROPS_PER_ISA [[nodiscard]] const dims& shape() const { return shape_; }
  TENSOROPS_PER_ISA [[nodiscard]] const dims& strides() const { return strides_; }

  /// A copy of the elements.
  template <result_container Container>
  TENSOROPS_PER_ISA operator Container() const {
    return evaluate_as<Container>(*this);
  }

 private:
  TENSOROPS_PER_ISA void check_data_and_shape() const {
    detail::check_shape("view", shape_, size_of<T>);
    if (data_ == nullptr && element_count(shape_) > 0) {
      fail("view: data is null, but shape ", shape_, " is not empty");
    }
  }

  TENSOROPS_PER_ISA void check_strides() const {
    if (strides_.size() != shape_.size()) {
      fail("view: shape ", shape_, " and strides ", strides_, " differ in rank");
    }
    // Loops step one stride past an axis's end, so that position has to fit too.
    index_t remaining_span = detail::max_index / size_of<T>;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (shape_[axis] < 2) continue;
      const index_t step = detail::magnitude(std::max(strides_[axis], -detail::max_index));
      if (detail::product_overflows(step, shape_[axis]) || step * shape_[axis] > remaining_span) {
        fail("view: strides ", strides_, " overflow with shape ", shape_);
      }
      remaining_span -= step * shape_[axis];
    }
  }

  T* data_;
  dims shape_;
  dims strides_;
};

}  // namespace tensorops
