// fold_slopes: the constant slopes of a quantized prelu become one multiplier for each channel.
#pragma once

#include <tensorops/kernels/quantize/folded_prelu.hpp>
#include <tensorops/rewrite/fuse_elementwise.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class T>
struct folded_slopes {
  kernels::folded_prelu<T> function;
  const std::uint8_t* operands;  // three dense arrays, each with the shape of the slopes
};

/// Null if some slope has no exact multiplier.
template <class T>
const folded_slopes<T>* fit_slopes(workspace& w, const kernels::prelu_parameters& parameters,
                                   const kernels::map_step& general, const cursor& slopes) {
  const dims& shape = slopes.shape();
  std::array<kernels::copy_axis, max_rank> axes;
  index_t count = 1;
  for (std::size_t i = 0; i < shape.size(); count *= axes[i++].count) {
    const std::size_t axis = shape.size() - 1 - i;
    axes[i] = {shape[axis], slopes.memory()->strides[axis], count};
  }
  const kernels::prelu_fitter<T> fitter(parameters, general);
  const auto function = fitter.fit_positive();
  if (!function) return nullptr;
  std::uint8_t* const operands = w.make_array<std::uint8_t>(detail::to_size(3 * count)).data();
  bool is_exact = true;
  kernels::for_each_offset({axes.data(), shape.size()}, [&](index_t offset, index_t index) {
    if (!is_exact) return;
    const auto multiplier = fitter.fit_negative(static_cast<T>(slopes.memory()->data[offset]));
    is_exact = multiplier.has_value();
    if (!multiplier) return;
    operands[index] = multiplier->gain;
    operands[count + index] = multiplier->low;
    operands[2 * count + index] = multiplier->high;
  });
  return is_exact ? &w.make<folded_slopes<T>>(*function, operands) : nullptr;
}

/// The result of `general` on `x` and `slopes`, or null if folding does not apply or pay.
template <class T>
cursor* try_fold_slopes(workspace& w, const dims& shape,
                        const kernels::prelu_parameters& parameters,
                        const kernels::map_step& general, cursor& x, const cursor& slopes) {
  constexpr index_t min_elements_per_slope = 2048;  // that repay its fit in a single evaluation
  // The tables must leave a lazy input enough of the arena for other rewrites.
  const index_t max_slopes = x.memory() != nullptr ? 1024 : 128;
  const index_t count = element_count(slopes.shape());
  if (slopes.memory() == nullptr || !slopes.is_constant() || count > max_slopes ||
      (!w.is_plan() && element_count(shape) < count * min_elements_per_slope)) {
    return nullptr;
  }
  const auto* const folded =
      w.compute_shared([&] { return fit_slopes<T>(w, parameters, general, slopes); });
  if (folded == nullptr) return nullptr;
  w.record_rewrite("fold_slopes");
  per_axis strides;
  set_dense_strides(strides, slopes.shape(), axis_order::row_major(slopes.shape().size()), 1);
  const auto open_operand = [&](index_t k) {
    return &open_memory(w, slopes.shape(), 1, folded->operands + k * count,
                        [&](std::size_t axis) { return strides[axis]; });
  };
  return &open_map(w, shape, folded->function, x, open_operand(0), open_operand(1),
                   open_operand(2));
}

}  // namespace tensorops::inline TENSOROPS_ISA
