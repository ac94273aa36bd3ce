#include <cmath>

#include "reference/reference.hpp"

namespace reference {
namespace {

template <class Number>
Number compute(char operation, Number left, Number right) {
  switch (operation) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    default: return left / right;
  }
}

raw_value combine(element type, char operation, raw_value left, raw_value right) {
  if (type == element::float32) {
    return float_to_raw(compute(operation, raw_to_float(left), raw_to_float(right)));
  }
  return wrap(type, compute(operation, static_cast<std::uint64_t>(left),
                            static_cast<std::uint64_t>(right)));
}

bool is_less(element type, raw_value left, raw_value right) {
  return type == element::float32 ? raw_to_float(left) < raw_to_float(right) : left < right;
}

raw_value truncate(element integer_type, float value) {
  if (std::isnan(value)) {
    return 0;
  }
  if (std::abs(value) >= 0x1p63F) {
    return value > 0 ? highest(integer_type) : lowest(integer_type);
  }
  return saturate(integer_type, static_cast<std::int64_t>(value));
}

}  // namespace

tensor prelu(tensor x, const tensor& alpha) {
  const auto slopes = broadcast_to(alpha, x.shape).elements;
  for (std::size_t i = 0; i < x.elements.size(); ++i) {
    if (is_less(x.format.type, x.elements[i], 0)) {
      x.elements[i] = combine(x.format.type, '*', x.elements[i], slopes[i]);
    }
  }
  return x;
}

tensor arithmetic(char operation, const tensor& left, const tensor& right) {
  auto result = broadcast_to(left, broadcast_shape(left.shape, right.shape));
  const auto others = broadcast_to(right, result.shape).elements;
  for (std::size_t i = 0; i < others.size(); ++i) {
    result.elements[i] = combine(left.format.type, operation, result.elements[i], others[i]);
  }
  return result;
}

tensor cast(element type, tensor x) {
  if (type == x.format.type) {
    return x;
  }
  for (auto& value : x.elements) {
    if (type == element::float32) {
      value = float_to_raw(static_cast<float>(value));
    } else {
      value = x.format.type == element::float32 ? truncate(type, raw_to_float(value))
                                                : saturate(type, value);
    }
  }
  x.format.type = type;
  return x;
}

tensor clamp(tensor x, raw_value low, raw_value high) {
  for (auto& value : x.elements) {
    value = is_less(x.format.type, value, low) ? low : value;
    value = is_less(x.format.type, high, value) ? high : value;
  }
  return x;
}

}  // namespace reference
