// Decodes the flat argument list that tensorops.py passes to its generated code.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <tensorops/ops.hpp>

namespace to = tensorops;

namespace race {

using arguments = const std::int64_t*;

// A count, then that many values.
inline to::dims read_dims(arguments p) {
  return to::dims(std::span(p + 1, static_cast<std::size_t>(p[0])));
}

// An address, the shape and the strides.
template <class T>
to::view<T> read_view(arguments p) {
  return to::view<T>(std::bit_cast<T*>(p[0]), read_dims(p + 1), read_dims(p + 2 + p[1]));
}

// The bits of a float.
inline float read_float(arguments p) {
  return std::bit_cast<float>(static_cast<std::int32_t>(p[0]));
}

// The scale and the zero point.
inline to::quant read_quant(arguments p) {
  return {read_float(p), static_cast<std::int32_t>(p[1])};
}

// The plan whose address is in `*p`, which is 0 until the first call has made it.
template <class Make>
auto& get_plan(arguments p, Make make) {
  static std::deque<decltype(make())> plans;
  if (*p == 0)
    *const_cast<std::int64_t*>(p) = std::bit_cast<std::int64_t>(&plans.emplace_back(make()));
  return *std::bit_cast<decltype(make())*>(*p);
}

// Returns the message of the error that `statement` throws, or null.
template <class Statement>
const char* catch_error(Statement statement) {
  static std::string message;
  try {
    statement();
    return nullptr;
  } catch (const to::error& failure) {
    message = failure.what();
    return message.c_str();
  }
}

}  // namespace race
