// An elementwise kernel behind a function pointer.
#pragma once

#include <tensorops/kernels/elementwise/arithmetic.hpp>
#include <tensorops/kernels/elementwise/fused_byte_functions.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The operation of a step, for fusion. `user_code` must only see values that are in its operands,
/// so it is never tabulated or moved.
enum class step_kind : std::uint8_t {
  other,
  user_code,
  cast,
  scale,
  subtract,
  multiply,
  divide,
  add_int32
};

template <class Function>
inline constexpr step_kind step_kind_of =
    is_user_code<Function> ? step_kind::user_code : step_kind::other;
template <class T>
inline constexpr step_kind step_kind_of<cast<T, float>> = step_kind::cast;
template <>
inline constexpr step_kind step_kind_of<arithmetic<float, std::minus<>>> = step_kind::subtract;
template <>
inline constexpr step_kind step_kind_of<arithmetic<float, std::multiplies<>>> = step_kind::multiply;
template <>
inline constexpr step_kind step_kind_of<arithmetic<float, std::divides<>>> = step_kind::divide;
template <>
inline constexpr step_kind step_kind_of<arithmetic<std::int32_t, std::plus<>>> =
    step_kind::add_int32;

/// One kernel of a chain. It takes the previous step's output, and the chain's next `operands`
/// inputs.
struct map_step {
  map_function run;
  const void* function;
  const fused_byte_kernels* fused_kernels;  // null unless it turns 8-bit values into floats
  index_t in_size;
  index_t out_size;
  std::size_t operands;
  std::array<std::uint8_t, max_operands> operand_sizes;
  step_kind kind;
  std::uint8_t out_flip;

  /// Borrows `function`.
  template <class Function>
  static map_step of(const Function& function) {
    using input = typename Function::input;
    using output = typename Function::output;
    constexpr std::uint8_t operand_size = sizeof(typename operand_type<Function>::type);
    map_step step{map_loop<Function>::run,
                  &function,
                  nullptr,
                  size_of<input>,
                  size_of<output>,
                  operand_count<Function>(),
                  {operand_size, operand_size, operand_size},
                  step_kind_of<Function>,
                  sign_flip<output>};
    if constexpr (sizeof(input) == 1 && converts_through_ints<input> &&
                  std::is_same_v<output, float>) {
      step.fused_kernels = &fused_kernels_for<input>;
    }
    return step;
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
