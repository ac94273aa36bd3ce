// The direct path: one operator on small dense operands calls its kernel without opening cursors.
//
// An op takes part with `bool try_run_direct(const dense_output&, const dense_input&...) const`.
#pragma once

#include <tensorops/expression/scalar.hpp>

#include <array>
#include <cstdint>
#include <tuple>

namespace tensorops::inline TENSOROPS_ISA {

/// For larger results, the general path's choice of kernel matters more than its set-up.
inline constexpr index_t max_direct_bytes = 2048;

/// Row-major without gaps.
template <class Byte>
struct dense_tensor {
  Byte* data;
  const dims* shape;
  index_t count;  // of elements; 0 if the tensor is empty or not dense
  index_t bytes;
};

using dense_input = dense_tensor<const std::byte>;
using dense_output = dense_tensor<std::byte>;

template <class Byte, class Void>
dense_tensor<Byte> get_dense_tensor(const untyped_view<Void>& v) {
  index_t count = 1;
  for (std::size_t axis = v.shape.size(); axis-- > 0;) {
    if (v.strides[axis] != count && v.shape[axis] != 1) return {nullptr, nullptr, 0, 0};
    count *= v.shape[axis];
  }
  return {static_cast<Byte*>(v.data), &v.shape, count, count * v.element_size};
}

template <class T>
dense_input get_dense_input(const view<T>& v) {
  return get_dense_tensor<const std::byte>(untyped_view<const void>(v));
}

template <class T>
dense_input get_dense_input(const expression<T, false, constant_op<T>>& scalar_node) {
  const auto* const data = reinterpret_cast<const std::byte*>(&scalar_node.get_op().value);
  return {data, &scalar_node.shape(), 1, size_of<T>};
}

inline bool is_disjoint(const dense_output& out, const dense_input& in) {
  const auto out_address = reinterpret_cast<std::uintptr_t>(out.data);
  const auto in_address = reinterpret_cast<std::uintptr_t>(in.data);
  return out_address + detail::to_size(out.bytes) <= in_address ||
         in_address + detail::to_size(in.bytes) <= out_address;
}

/// Returns false, with nothing written, if the general path is needed. That one reports errors.
template <class T, bool Quantized, class Op, class... Inputs>
  requires requires(const Op& op, const dense_output& out, const Inputs&... inputs) {
    op.try_run_direct(out, get_dense_input(inputs)...);
  }
bool try_assign_directly(const untyped_view<void>& dst,
                         const expression<T, Quantized, Op, Inputs...>& node) {
  const dense_output out = get_dense_tensor<std::byte>(dst);
  if (out.count == 0 || out.bytes > max_direct_bytes || dst.shape != node.shape()) return false;
  const auto run = [&](const auto&... inputs) {
    return ((inputs.count > 0) && ...) && node.get_op().try_run_direct(out, inputs...);
  };
  return node.get_inputs().apply(
      [&](const Inputs&... inputs) { return run(get_dense_input(inputs)...); });
}

bool try_assign_directly(const untyped_view<void>& /*dst*/, const auto& /*node*/) { return false; }

}  // namespace tensorops::inline TENSOROPS_ISA
