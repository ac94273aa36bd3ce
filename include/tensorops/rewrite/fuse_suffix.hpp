// fuse_suffix: a cast of bytes and the normalization that follows it become one kernel.
#pragma once

#include <tensorops/rewrite/fit_byte_function.hpp>

#include <algorithm>
#include <initializer_list>

namespace tensorops::inline TENSOROPS_ISA {

TENSOROPS_NOINLINE inline void fuse_byte_suffix(workspace& w, map_program& program) {
  using enum kernels::step_kind;
  const auto matches = [&](std::initializer_list<kernels::step_kind> kinds) {
    return std::ranges::equal(program.get_suffix(), kinds, {}, &kernels::map_step::kind);
  };
  const kernels::map_step& first = program.get_suffix().front();
  const auto replace = [&](const char* name, kernels::map_function run, const void* state) {
    const std::span<cursor* const> operands = program.get_suffix_operands();
    program.replace_suffix(name, run, state, size_of<float>, {operands[0], operands[1]});
    w.record_rewrite("fuse_suffix");
  };
  if (matches({cast, subtract, multiply})) {
    replace("normalize", first.fused_kernels->normalize, nullptr);
  } else if (matches({cast, subtract, divide}) || matches({scale, subtract, divide})) {
    static constexpr kernels::split_factor one{1, 0};
    replace("standardize", first.fused_kernels->standardize,
            first.kind == cast ? &one : first.function);
  } else if (matches({cast, multiply}) || matches({cast, divide})) {
    byte_function_fitter(w, program).try_fit_factor();
  } else if (program.steps().back().out_size == 1 &&
             !std::ranges::contains(program.get_suffix(), user_code, &kernels::map_step::kind)) {
    byte_function_fitter(w, program).try_fit_affine_maps();
  }
}

inline void fuse_suffix(workspace& w, map_program& program) {
  if (program.get_suffix().front().fused_kernels != nullptr) fuse_byte_suffix(w, program);
}

}  // namespace tensorops::inline TENSOROPS_ISA
