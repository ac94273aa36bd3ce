// One binary for several processors: calls the best compiled variant of a function of the user's.
#pragma once

#include <tensorops/base/abi.hpp>

#include <type_traits>
#include <utility>

namespace tensorops {

#ifdef __x86_64__

/// Calls the variant for the highest x86-64 level that the processor and the system support.
template <class Signature>
struct dispatcher;

template <class Result, class... Parameters>
struct dispatcher<Result(Parameters...)> {
  Result (*baseline)(Parameters...);
  Result (*avx2)(Parameters...);
  Result (*avx512)(Parameters...);

  TENSOROPS_PER_ISA Result operator()(Parameters... arguments) const {
    __builtin_cpu_init();  // the caller may be a static initializer
    // xsimd's detection omits extensions that these levels let the compiler use, such as BMI2.
    auto* const variant = __builtin_cpu_supports("x86-64-v4")   ? avx512
                          : __builtin_cpu_supports("x86-64-v3") ? avx2
                                                                : baseline;
    return variant(std::forward<Parameters>(arguments)...);
  }
};

#endif

}  // namespace tensorops

#define TENSOROPS_DECLARE_VARIANT(variant, name, ...) \
  namespace variant {                                 \
  std::type_identity_t<__VA_ARGS__> name;             \
  }

/// TENSOROPS_DISPATCH(name, Result(Parameters...)) declares `name`, which calls the best variant.
/// Define the function as `TENSOROPS_VARIANT::name`, in a file that is built once per variant.
#ifdef __x86_64__
#define TENSOROPS_DISPATCH(name, ...)                              \
  TENSOROPS_DECLARE_VARIANT(tensorops_baseline, name, __VA_ARGS__) \
  TENSOROPS_DECLARE_VARIANT(tensorops_avx2, name, __VA_ARGS__)     \
  TENSOROPS_DECLARE_VARIANT(tensorops_avx512, name, __VA_ARGS__)   \
  inline constexpr ::tensorops::dispatcher<__VA_ARGS__> name = {   \
      tensorops_baseline::name, tensorops_avx2::name, tensorops_avx512::name}
#else
#define TENSOROPS_DISPATCH(name, ...)                              \
  TENSOROPS_DECLARE_VARIANT(tensorops_baseline, name, __VA_ARGS__) \
  using tensorops_baseline::name
#endif
