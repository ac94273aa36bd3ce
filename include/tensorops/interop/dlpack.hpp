// DLPack's DLTensor, in which PyTorch, NumPy and TVM exchange memory, as a view.
#pragma once

#include <tensorops/base/view.hpp>

#include <dlpack/dlpack.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <stdfloat>
#include <string>
#include <type_traits>

#ifndef DLPACK_MAJOR_VERSION
#include "tensorops needs DLPack 1.0 or newer"
#endif

namespace tensorops {
namespace detail {

// The width does not identify a floating-point format: float16 and bfloat16 both have 16 bits, and
// x86's 80-bit long double is padded to the size of a float128.
template <class T>
constexpr std::optional<DLDataTypeCode> get_dlpack_type_code() {
#ifdef __FLT16_MAX__  // Clang has _Float16 but no std::float16_t.
  if (std::is_same_v<T, _Float16>) return kDLFloat;
#endif
#ifdef __STDCPP_BFLOAT16_T__
  if (std::is_same_v<T, std::bfloat16_t>) return kDLBfloat;
#endif
  if (std::is_same_v<T, bool>) return kDLBool;
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? kDLInt : kDLUInt;
  if constexpr (std::is_floating_point_v<T>) {
    // The significand widths of IEEE 754 binary32, binary64 and binary128.
    constexpr int digits = std::numeric_limits<T>::digits;
    if (digits == 24 || digits == 53 || digits == 113) return kDLFloat;
  }
  return std::nullopt;
}

inline std::string format_dlpack_type(DLDataType type) {
  constexpr std::array code_names{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  std::string name = type.code < code_names.size()
                         ? code_names[type.code]
                         : "type code " + std::to_string(type.code) + " of width ";
  name += std::to_string(type.bits);
  if (type.lanes != 1) name.append("x").append(std::to_string(type.lanes));
  return name;
}

}  // namespace detail

/// Borrows the elements, which must be of type T and in host memory. A DLTensor has no read-only
/// flag, so pass the DLManagedTensorVersioned if there is one.
template <class T>
view<T> as_view(const DLTensor& tensor) {
  constexpr auto type_code = detail::get_dlpack_type_code<std::remove_cv_t<T>>();
  static_assert(type_code.has_value(),
                "tensorops: the element type of a DLTensor must be bool, an integer, an IEEE 754 "
                "binary format or std::bfloat16_t");
  const DLDeviceType device = tensor.device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost) {
    fail("as_view: the DLTensor is on device type ", static_cast<int>(device),
         ", not in host memory");
  }
  constexpr DLDataType expected{type_code.value_or(kDLOpaqueHandle), sizeof(T) * 8, 1};
  const DLDataType actual = tensor.dtype;
  if (actual.code != expected.code || actual.bits != expected.bits ||
      actual.lanes != expected.lanes) {
    fail("as_view: the DLTensor's dtype is ", detail::format_dlpack_type(actual).c_str(),
         ", expected ", detail::format_dlpack_type(expected).c_str());
  }
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  if (rank > max_rank) {
    fail("as_view: the DLTensor has rank ", tensor.ndim, ", outside [0, ", max_rank, "]");
  }
  if (rank > 0 && tensor.shape == nullptr) {
    fail("as_view: the DLTensor has rank ", rank, ", but its shape is null");
  }
  std::byte* const address =
      tensor.data == nullptr ? nullptr : static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(address) % alignof(T) != 0) {
    fail("as_view: the DLTensor's first element is not aligned to ", alignof(T), " bytes");
  }

  T* const data = reinterpret_cast<T*>(address);
  const dims shape = std::span(tensor.shape, rank);
  if (tensor.strides == nullptr) return {data, shape};  // row-major, before DLPack 1.2
  return {data, shape, std::span(tensor.strides, rank)};
}

/// Also checks the ABI version, and that T is const if the tensor is read-only. The caller still
/// owns the tensor, and calls its deleter.
template <class T>
view<T> as_view(const DLManagedTensorVersioned& tensor) {
  // Another major version may have a different layout, so no other field is read before this check.
  if (tensor.version.major != DLPACK_MAJOR_VERSION) {
    fail("as_view: the DLPack tensor has major version ", tensor.version.major, ", expected ",
         DLPACK_MAJOR_VERSION);
  }
  if (!std::is_const_v<T> && (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    fail("as_view: the DLPack tensor is read-only; use as_view<const T>");
  }
  return as_view<T>(tensor.dl_tensor);
}

}  // namespace tensorops
