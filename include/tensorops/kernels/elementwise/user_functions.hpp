// Kernels that call a user's function, and only on values that are in its operands.
#pragma once

#include <tensorops/kernels/elementwise/map_loop.hpp>

#include <bit>
#include <cstring>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// Copies a small function object, so that its captures can stay in registers, and borrows others.
template <class Function>
class function_handle {
  static constexpr bool is_copied =
      std::is_trivially_copyable_v<Function> && sizeof(Function) <= 256;

 public:
  explicit function_handle(const Function& function)
    requires is_copied
      : function_(function) {}
  explicit function_handle(const Function& function)
    requires(!is_copied)
      : function_(&function) {}

  decltype(auto) operator()(const auto&... arguments) const {
    if constexpr (is_copied) {
      return function_(arguments...);
    } else {
      return (*function_)(arguments...);
    }
  }

 private:
  std::conditional_t<is_copied, Function, const Function*> function_;
};

/// The batch that a user's function takes. It is `xsimd::batch<T>`, unless that is wider than the
/// kernels' vectors, as with AVX but no AVX2.
template <class T>
using user_batch =
    std::conditional_t<sizeof(xsimd::batch<T>) == simd::width, xsimd::batch<T>, simd::vec<T>>;

/// A function of `1 + Operands` batches of T, for `map_loop`.
template <class Function, class T, std::size_t Operands>
struct batch_function {
  using input = T;
  using output = T;
  static constexpr std::size_t operands = Operands;
  static constexpr bool is_user_code = true;
  function_handle<Function> function;

  auto operator()(const auto&... groups) const {
    const auto apply = [this](auto... vectors) {
      const user_batch<T> result = function(user_batch<T>(vectors.data)...);
      return simd::vec<T>(result.data);
    };
    return map_vectors(apply, groups...);
  }
};

/// Runs a `map_job` with a function of single elements, in loops that the compiler can vectorize.
template <class Function, class Result, class Input, class... Operands>
class element_loop {
  static constexpr index_t block_length = map_operand::overhang;
  static constexpr std::size_t operand_count = sizeof...(Operands);
  static constexpr std::array<index_t, operand_count> operand_sizes{size_of<Operands>...};
  using addresses = std::array<const std::byte*, operand_count>;

 public:
  /// `state` is a `function_handle<Function>`.
  static void run(const void* state, const map_job& job) {
    const function_handle<Function> function =
        *static_cast<const function_handle<Function>*>(state);
    for (index_t row = 0; row < job.rows; ++row) {
      write_row(function, job, row, std::index_sequence_for<Operands...>{});
    }
  }

 private:
  template <class T>
  static T load(const std::byte* data, index_t index) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), data + index * size_of<T>, sizeof(T));
    return __builtin_bit_cast(T, bytes);
  }

  // A block may start anywhere in a period, since the operand's data overhangs it.
  template <std::size_t... K>
  TENSOROPS_INLINE static void write_row(const function_handle<Function>& function,
                                         const map_job& job, index_t row,
                                         std::index_sequence<K...> /*indices*/) {
    struct operand_row {
      const std::byte* data;
      index_t phase;
      index_t step;
      index_t period;
    };
    alignas(simd::width) std::array<std::array<std::byte, block_length * 8>, operand_count>
        constants;
    [[maybe_unused]] const auto locate = [&](std::size_t k) {
      const map_operand& operand = job.operands[k];
      const std::byte* const data = operand.data + row * operand.row_stride;
      if (operand.period != 1) {
        return operand_row{data, operand.phase, block_length, operand.period};
      }
      fill_bytes(broadcast_element(data, operand_sizes[k]), constants[k].data(),
                 block_length * operand_sizes[k]);
      return operand_row{constants[k].data(), 0, 0, 1};
    };
    [[maybe_unused]] std::array<operand_row, operand_count> rows{locate(K)...};
    const std::byte* in = job.in + row * job.in_stride;
    std::byte* out = job.out + row * job.out_stride;
    const auto write_block = [&](index_t count) TENSOROPS_INLINE {
      [[maybe_unused]] const addresses operands{rows[K].data + rows[K].phase * operand_sizes[K]...};
      TENSOROPS_INDEPENDENT_ITERATIONS
      for (index_t i = 0; i < count; ++i) {
        const Result result = function(load<Input>(in, i), load<Operands>(operands[K], i)...);
        std::memcpy(out + i * size_of<Result>, &result, sizeof(Result));
      }
    };
    [[maybe_unused]] const auto advance = [](operand_row& operand) {
      operand.phase += operand.step;
      if (operand.phase >= operand.period) operand.phase -= operand.period;
    };
    index_t remaining = job.length;
    for (; remaining >= block_length; remaining -= block_length) {
      write_block(block_length);
      in += block_length * size_of<Input>;
      out += block_length * size_of<Result>;
      (advance(rows[K]), ...);
    }
    write_block(remaining);
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
