// An optimization barrier for the scalar arithmetic of source positions.
#pragma once

#include <tensorops/simd/isa.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// `value`, rounded to its type. The compiler cannot contract or reassociate across the call.
template <class Real>
Real round_to_type(Real value) {
  const volatile Real stored = value;
  return stored;
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
