// Keeps code that is compiled with different flags from sharing symbols. The linker would otherwise
// keep one copy of each inline function, whose instructions the processor may lack.
#pragma once

#include <tensorops/base/requirements.hpp>

// 1 if `macro` is defined as 1, and otherwise 0.
#define TENSOROPS_FLAG(macro) TENSOROPS_FLAG_OF_VALUE(macro)
#define TENSOROPS_FLAG_OF_VALUE(value) TENSOROPS_APPLY_SECOND(TENSOROPS_SHIFT_IF_##value, 0, 0)
#define TENSOROPS_SHIFT_IF_1 0, 1
#define TENSOROPS_APPLY_SECOND(...) TENSOROPS_SECOND(__VA_ARGS__)
#define TENSOROPS_SECOND(first, second, ...) second

#define TENSOROPS_PASTE(...) TENSOROPS_PASTE_VALUES(__VA_ARGS__)
#define TENSOROPS_PASTE_VALUES(a, b, c, d, e, f) a##b##c##d##e##f
#define TENSOROPS_FLAGS(a, b, c, d, e, f)                                                     \
  TENSOROPS_PASTE(TENSOROPS_FLAG(a), TENSOROPS_FLAG(b), TENSOROPS_FLAG(c), TENSOROPS_FLAG(d), \
                  TENSOROPS_FLAG(e), TENSOROPS_FLAG(f))

// The name of the inline namespace that holds all code. It has a digit for each extension that a
// compiler may use unasked, such as AVX-512F in kernels that were written for AVX2.
#ifdef __aarch64__
#define TENSOROPS_ISA                                                                    \
  TENSOROPS_PASTE(                                                                       \
      arm_,                                                                              \
      TENSOROPS_FLAGS(__ARM_FEATURE_ATOMICS, __ARM_FEATURE_DOTPROD, __ARM_FEATURE_QRDMX, \
                      __ARM_FEATURE_FP16_VECTOR_ARITHMETIC, __ARM_FEATURE_BF16,          \
                      __ARM_FEATURE_SHA3),                                               \
      TENSOROPS_FLAGS(__ARM_FEATURE_MATMUL_INT8, __ARM_FEATURE_MOPS, __ARM_FEATURE_CSSC, \
                      __ARM_FEATURE_SVE, __ARM_FEATURE_SVE2, __FAST_MATH__),             \
      , , )
#else
#define TENSOROPS_ISA                                                                            \
  TENSOROPS_PASTE(                                                                               \
      x86_, TENSOROPS_FLAGS(__SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__, __SSE4A__, __POPCNT__), \
      TENSOROPS_FLAGS(__AVX__, __AVX2__, __FMA__, __F16C__, __BMI__, __BMI2__),                  \
      TENSOROPS_FLAGS(__LZCNT__, __MOVBE__, __GFNI__, __AVXVNNI__, __APX_F__, __FAST_MATH__),    \
      TENSOROPS_FLAGS(__AVX512F__, __AVX512VL__, __AVX512BW__, __AVX512DQ__, __AVX512VBMI__,     \
                      __AVX512VBMI2__),                                                          \
      TENSOROPS_FLAGS(__AVX512VNNI__, __AVX512BITALG__, __AVX512VPOPCNTDQ__, __AVX512BF16__,     \
                      __AVX512FP16__, __AVX10_2__))
#endif

#define TENSOROPS_QUOTE(name) #name
#define TENSOROPS_NAME_OF(macro) TENSOROPS_QUOTE(macro)

// Marks each member function of a type that is the same for all flags, such as `view`.
#ifdef __GNUC__
#define TENSOROPS_PER_ISA [[gnu::abi_tag(TENSOROPS_NAME_OF(TENSOROPS_ISA))]]
#else
#define TENSOROPS_PER_ISA
#endif

// Keeps large stack frames out of recursive callers, and shared code compiled once.
#if defined(_MSC_VER)
#define TENSOROPS_NOINLINE __declspec(noinline)
#elif defined(__clang__)
#define TENSOROPS_NOINLINE __attribute__((noinline))
#else
#define TENSOROPS_NOINLINE __attribute__((noinline, noclone))
#endif

// An entry point of the runtime. As a template it is only compiled where it is used, and
// instantiations.hpp can move it into one file of the program.
#define TENSOROPS_RUNTIME \
  template <class = void> \
  TENSOROPS_NOINLINE
