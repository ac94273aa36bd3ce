// The single path by which tensorops reports invalid input.
#pragma once

#include <tensorops/base/text.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define TENSOROPS_EXCEPTIONS
#endif

namespace tensorops {

class error : public std::invalid_argument {
 public:
  TENSOROPS_PER_ISA explicit error(const char* message) : invalid_argument(message) {}
  TENSOROPS_PER_ISA explicit error(const std::string& message) : invalid_argument(message) {}
};

using error_handler = void (*)(const char* message);

namespace detail {

/// Null for the default. All instruction sets share it.
inline std::atomic<error_handler> current_error_handler{nullptr};

}  // namespace detail

inline namespace TENSOROPS_ISA {

inline void print_error(const char* message) { std::fprintf(stderr, "tensorops: %s\n", message); }

/// Without exceptions, errors go to `handler` and then abort. Returns the previous handler.
inline error_handler set_error_handler(error_handler handler) {
  const error_handler previous = detail::current_error_handler.exchange(handler);
  return previous != nullptr ? previous : print_error;
}

/// Throws `error`. Its message is the concatenation of `values`: text, numbers, dims and quants.
template <class... Values>
[[noreturn, gnu::cold]] TENSOROPS_NOINLINE void fail(Values... values) {
  text_buffer message;
  message.append(values...);
#ifdef TENSOROPS_EXCEPTIONS
  throw error(message.c_str());
#else
  const error_handler handler = detail::current_error_handler.load();
  (handler != nullptr ? handler : print_error)(message.c_str());
  std::abort();
#endif
}

}  // namespace TENSOROPS_ISA
}  // namespace tensorops
