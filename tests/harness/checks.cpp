#include "harness/checks.hpp"

#include <cmath>

namespace harness {

void check(const expression& x) {
  // Seeded by the case itself, so that it fails the same way when it is run alone.
  random_generator random(std::hash<std::string>{}(x->text));
  REQUIRE_NOTHROW(verify(x, random, 2));
}

void check_values(const expression& x, const doubles& expected, double tolerance) {
  check(x);
  INFO(x->text);
  const auto type = x->value.format.type;
  const auto actual = to_doubles(x->value);
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    CAPTURE(i);
    const double expected_value =
        reference::to_double(type, reference::to_raw_value(type, expected[i]));
    if (tolerance > 0) {
      CHECK(std::abs(actual[i] - expected_value) <= tolerance);
    } else {
      // As text, NaN equals itself and -0 differs from 0.
      CHECK(reference::to_string(actual[i]) == reference::to_string(expected_value));
    }
  }
}

doubles to_doubles(const tensor& x) {
  doubles values;
  for (const auto value : x.elements) {
    values.push_back(reference::to_double(x.format.type, value));
  }
  return values;
}

expression row(const encoding& format, const doubles& values) {
  return input(format, {std::ssize(values)}, values);
}

expression zeros(const encoding& format, const extents& shape) {
  return input(format, shape, doubles(reference::as_index(reference::element_count(shape))));
}

const std::vector<extents>& get_image_shapes() {
  static const auto shapes = [] {
    const extents widths{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 257};
    std::vector<extents> all;
    for (std::int64_t channels = 1; channels <= 67; ++channels) {
      // Up to 4 channels use every width. Larger channel counts use every seventh width.
      const std::int64_t step = channels <= 4 ? 1 : 7;
      for (auto i = channels % step; i < std::ssize(widths); i += step) {
        const auto width = widths[reference::as_index(i)];
        all.push_back({width * channels > 1000 ? 2 : 3, width, channels});
      }
    }
    return all;
  }();
  return shapes;
}

}  // namespace harness
