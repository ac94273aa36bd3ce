// The dense, row-major tensor that the scalar reference computes with.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace reference {

using extents = std::vector<std::int64_t>;

enum class element : std::uint8_t { float32, int32, int64, uint8, int8, int16, uint16 };
enum class coords : std::uint8_t { half_pixel, align_corners, asymmetric };
enum class rounding : std::uint8_t { nearest, nearest_even, litert };

struct quant {
  float scale = 0;
  std::int32_t zero_point = 0;

  bool operator==(const quant&) const = default;
};

// An element type and its quantization parameters. Unquantized values have a scale of 0.
struct encoding {
  element type = element::float32;
  quant quantization = {0, 0};

  [[nodiscard]] bool is_quantized() const { return quantization.scale != 0; }
  bool operator==(const encoding&) const = default;
};

// One element of any type: an integer's value or a float's bits.
using raw_value = std::int64_t;

struct tensor {
  encoding format;
  extents shape;
  std::vector<raw_value> elements;
};

inline raw_value float_to_raw(float value) { return std::bit_cast<std::int32_t>(value); }
inline float raw_to_float(raw_value bits) {
  return std::bit_cast<float>(static_cast<std::int32_t>(bits));
}

inline raw_value to_raw_value(element type, double value) {
  return type == element::float32 ? float_to_raw(static_cast<float>(value))
                                  : static_cast<raw_value>(value);
}

inline double to_double(element type, raw_value value) {
  return type == element::float32 ? static_cast<double>(raw_to_float(value))
                                  : static_cast<double>(value);
}

inline std::size_t as_index(std::int64_t value) { return static_cast<std::size_t>(value); }

std::int64_t size_in_bytes(element type);
std::int64_t lowest(element integer_type);
std::int64_t highest(element integer_type);
std::int64_t saturate(element integer_type, std::int64_t value);
std::int64_t wrap(element integer_type, std::uint64_t bits);

std::int64_t element_count(const extents& shape);
std::size_t axis_index(std::int64_t axis, std::size_t rank);

// A row-major tensor seen as three axes: those before one axis, that axis, and those after it.
struct axis_split {
  std::size_t outer = 1;
  std::size_t extent = 1;
  std::size_t inner = 1;
};
axis_split split_at(const extents& shape, std::size_t axis);

std::string to_string(element type);
std::string to_string(coords mode);
std::string to_string(rounding mode);
std::string to_string(quant quantization);
std::string to_string(const encoding& format);
std::string to_string(const extents& values);
std::string to_string(std::int64_t value);
std::string to_string(double value);

}  // namespace reference
