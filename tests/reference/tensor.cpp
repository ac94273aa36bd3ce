#include "reference/tensor.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace reference {
namespace {

struct element_traits {
  const char* name;
  std::int64_t bytes;
  std::int64_t lowest;
  std::int64_t highest;
};

template <class T>
constexpr element_traits make_integer_traits(const char* name) {
  return {name, sizeof(T), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
}

const element_traits& get_traits(element type) {
  static constexpr std::array table{element_traits{"float", 4, 0, 0},
                                    make_integer_traits<std::int32_t>("int32"),
                                    make_integer_traits<std::int64_t>("int64"),
                                    make_integer_traits<std::uint8_t>("uint8"),
                                    make_integer_traits<std::int8_t>("int8"),
                                    make_integer_traits<std::int16_t>("int16"),
                                    make_integer_traits<std::uint16_t>("uint16")};
  return table.at(static_cast<std::size_t>(type));
}

}  // namespace

std::int64_t size_in_bytes(element type) { return get_traits(type).bytes; }
std::int64_t lowest(element integer_type) { return get_traits(integer_type).lowest; }
std::int64_t highest(element integer_type) { return get_traits(integer_type).highest; }

std::int64_t saturate(element integer_type, std::int64_t value) {
  return std::clamp(value, lowest(integer_type), highest(integer_type));
}

std::int64_t wrap(element integer_type, std::uint64_t bits) {
  const auto low = static_cast<std::uint64_t>(lowest(integer_type));
  const auto mask = static_cast<std::uint64_t>(highest(integer_type)) - low;
  return static_cast<std::int64_t>(((bits - low) & mask) + low);
}

std::int64_t element_count(const extents& shape) {
  std::int64_t count = 1;
  for (const auto extent : shape) {
    count *= extent;
  }
  return count;
}

std::size_t axis_index(std::int64_t axis, std::size_t rank) {
  return as_index(axis < 0 ? axis + static_cast<std::int64_t>(rank) : axis);
}

axis_split split_at(const extents& shape, std::size_t axis) {
  axis_split split{.extent = as_index(shape.at(axis))};
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other != axis) {
      (other < axis ? split.outer : split.inner) *= as_index(shape[other]);
    }
  }
  return split;
}

std::string to_string(element type) { return get_traits(type).name; }

std::string to_string(coords mode) {
  return std::array{"half_pixel", "align_corners", "asymmetric"}.at(static_cast<std::size_t>(mode));
}

std::string to_string(rounding mode) {
  return std::array{"nearest", "nearest_even", "litert"}.at(static_cast<std::size_t>(mode));
}

std::string to_string(quant quantization) {
  return "quant{" + to_string(static_cast<double>(quantization.scale)) + ", " +
         std::to_string(quantization.zero_point) + "}";
}

std::string to_string(const encoding& format) {
  return to_string(format.type) +
         (format.is_quantized() ? " " + to_string(format.quantization) : "");
}

std::string to_string(const extents& values) {
  std::string text;
  for (const auto value : values) {
    text += (text.empty() ? "" : ",") + to_string(value);
  }
  return "{" + text + "}";
}

std::string to_string(std::int64_t value) { return std::to_string(value); }

std::string to_string(double value) {
  if (std::isnan(value)) {
    return "nan";
  }
  constexpr int digits = 10;  // enough to tell any two floats or int32 values apart
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.data(), text.data() + text.size(), value,
                                 std::chars_format::general, digits);
  return {text.data(), end.ptr};
}

}  // namespace reference
