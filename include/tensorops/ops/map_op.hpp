// The op of an expression that applies one function object to each element.
#pragma once

#include <tensorops/plan/direct_path.hpp>
#include <tensorops/rewrite/fuse_elementwise.hpp>

#include <array>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA {

/// Whether `in` has an element for each of `out`, and is either disjoint from it or the same
/// memory.
inline bool is_direct_map_input(const dense_output& out, const dense_input& in) {
  return in.count == out.count &&
         (is_disjoint(out, in) || (in.data == out.data && in.bytes == out.bytes));
}

/// Whether broadcasting `operand` to `out` repeats it as a whole.
inline bool repeats_whole(const dense_output& out, const dense_input& operand) {
  index_t count = 1;
  for (std::size_t i = 1; count < operand.count; ++i) {
    const index_t extent = (*out.shape)[out.shape->size() - i];
    if ((*operand.shape)[operand.shape->size() - i] != extent) return false;
    count *= extent;
  }
  return true;
}

template <class Function>
bool try_map_directly(const Function& function, const dense_output& out, const dense_input& x) {
  if (!is_direct_map_input(out, x)) return false;
  kernels::map_loop<Function>::run(&function, {x.data, 0, out.data, 0, 1, out.count, {}});
  return true;
}

template <class Function>
bool try_map_directly(const Function& function, const dense_output& out, const dense_input& x,
                      const dense_input& operand) {
  using kernels::map_operand;
  using T = typename kernels::operand_type<Function>::type;
  if (!is_direct_map_input(out, x)) return false;
  kernels::map_job job;  // with braces, GCC would first clear all of it
  job.in = x.data;
  job.out = out.data;
  job.in_stride = job.out_stride = 0;
  job.rows = 1;
  job.length = out.count;
  job.operands[0] = {operand.data, 0, operand.count == 1 ? 1 : map_operand::aperiodic, 0};
  std::array<T, 3 * map_operand::overhang> pattern;
  if (!is_direct_map_input(out, operand)) {
    if (!is_disjoint(out, operand) || !repeats_whole(out, operand)) return false;
    if (operand.count >= map_operand::overhang) {
      job.rows = out.count / operand.count;
      job.length = operand.count;
      job.in_stride = operand.count * size_of<typename Function::input>;
      job.out_stride = operand.count * size_of<typename Function::output>;
    } else if (operand.count > 1) {
      index_t period = operand.count;
      while (period < map_operand::overhang) period *= 2;
      const index_t length = std::min(out.count, period + map_operand::overhang);
      for (index_t i = 0, phase = 0; i < length; ++i) {
        std::memcpy(&pattern[detail::to_size(i)], operand.data + phase * size_of<T>, sizeof(T));
        if (++phase == operand.count) phase = 0;
      }
      job.operands[0] = {reinterpret_cast<const std::byte*>(pattern.data()), 0, period, 0};
    }
  }
  kernels::map_loop<Function>::run(&function, job);
  return true;
}

/// For one input or two. kernels/elementwise/map_loop.hpp describes `Function`.
template <class Function>
struct map_op {
  static constexpr bool is_reusable = true;
  Function function;

  cursor& open(workspace& w, const dims& shape, cursor& x,
               std::same_as<cursor> auto&... operand) const {
    return open_map(w, shape, function, x, &operand...);
  }

  bool try_run_direct(const dense_output& out, const auto&... inputs) const {
    return try_map_directly(function, out, inputs...);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA
