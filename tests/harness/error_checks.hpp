// Asserts that a call throws, with a message that contains each of the given substrings.
#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>

namespace harness {

template <class Error, class Call>
void check_rejected(const char* call_text, Call call,
                    std::initializer_list<const char*> substrings) {
  std::string message;
  try {
    call();
  } catch (const Error& error) {
    message = error.what();
  }
  for (const std::string substring : substrings) {
    CHECK_MESSAGE(message.find(substring) != std::string::npos,
                  std::string(call_text) << " must throw a message that contains \"" << substring
                                         << "\"; actual message: " << message);
  }
}

}  // namespace harness

#define CHECK_REJECTED_AS(error, call, ...) \
  harness::check_rejected<error>(#call, [&] { static_cast<void>(call); }, {__VA_ARGS__})
#define CHECK_REJECTED(call, ...) CHECK_REJECTED_AS(harness::library_error, call, __VA_ARGS__)
