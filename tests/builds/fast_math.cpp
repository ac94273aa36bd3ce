// Built with -ffast-math, under which results on finite values must stay right.
#include "harness/direct.hpp"
#include "reference/reference.hpp"

namespace harness {
namespace {

TEST_CASE("quantize rounds, in whole vectors and in tails") {
  const floats x{0.4F, 0.6F, 1.7F};
  CHECK(to_vector(to::quantize<std::uint8_t>(x, {1, 0})) == bytes{0, 1, 2});
  auto long_row = to_vector(to::upsample(x, {67}, {0}));
  for (const auto mode : {to::rounding::nearest, to::rounding::nearest_even}) {
    CHECK(to_vector(to::quantize<std::uint8_t>(long_row, {1, 0}, mode)) ==
          to_vector(to::upsample(bytes{0, 1, 2}, {67}, {0})));
  }
  CHECK(to_vector(to::quantize<std::uint8_t>(floats{1e10F, -1e10F}, {0.25F, 3})) == bytes{255, 0});
}

template <class T>
reference::tensor all_codes(reference::element type, to::quant quantization) {
  const auto codes = make_iota<T>(std::size_t{1} << (8 * sizeof(T)), std::numeric_limits<T>::min());
  return {{type, {quantization.scale, quantization.zero_point}},
          {std::ssize(codes)},
          {codes.begin(), codes.end()}};
}

TEST_CASE_TEMPLATE("requantize stays exact", T, std::int8_t, std::int16_t) {
  const auto type = sizeof(T) == 1 ? reference::element::int8 : reference::element::int16;
  for (const float input_scale : {1.0F, 0.3F, 5.0F, 0.0123F}) {
    for (const float output_scale : {6.0F, 0.2F, 14.0F, 98.0F}) {
      const auto x = all_codes<T>(type, {input_scale, 3});
      const std::vector<T> codes(x.elements.begin(), x.elements.end());
      const auto actual =
          to_vector(to::requantize<T>(to::quantized(codes, {input_scale, 3}), {output_scale, -7}));
      CHECK(reference::extents(actual.begin(), actual.end()) ==
            reference::requantize({type, {output_scale, -7}}, x, reference::rounding::nearest)
                .elements);
    }
  }
}

TEST_CASE("float ops keep their results") {
  floats level(35, 0.1F);
  CHECK(to_vector(to::resize_bilinear(make_view(level, {5, 7}), {11, 23},
                                      to::coords::half_pixel)) == floats(253, 0.1F));
  CHECK(to_vector(to::prelu(floats{-4, 2}, 0.5F)) == floats{-2, 2});
  CHECK(to_vector(to::cast<std::uint8_t>(floats{-4, 2.9F, 1e10F})) == bytes{0, 2, 255});
}

TEST_CASE("int16 bilinear rounds each operation, as it does without -ffast-math") {
  constexpr std::int64_t source_width = 301;
  constexpr std::int64_t width = 1024;  // so that every weight is exact
  std::vector<std::int16_t> codes;
  codes.reserve(2 * source_width);
  for (std::int64_t i = 0; i < 2 * source_width; ++i) {
    codes.push_back(static_cast<std::int16_t>(i * i * 7919));
  }
  const auto blend = [](float a, float b, float weight) {
    const volatile float difference = b - a;
    const volatile float product = difference * weight;
    const volatile float sum = a + product;
    return sum;
  };
  std::vector<std::int16_t> expected;
  for (std::int64_t y = 0; y < 64; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      const auto resize_row = [&](std::int64_t row) {
        const auto get_tap = [&](std::int64_t column) {
          return static_cast<float>(codes.at(
              reference::as_index((row * source_width) + std::min(column, source_width - 1))));
        };
        const std::int64_t position = x * source_width;
        return blend(get_tap(position / width), get_tap((position / width) + 1),
                     static_cast<float>(position % width) / width);
      };
      const volatile float shifted =
          blend(resize_row(y / 32), resize_row(1), static_cast<float>(y % 32) / 32) + 32768.5F;
      expected.push_back(static_cast<std::int16_t>(static_cast<int>(shifted) - 32768));
    }
  }
  CHECK(to_vector(to::resize_bilinear(make_view(codes, {2, source_width}), {64, width},
                                      to::coords::asymmetric)) == expected);
}

TEST_CASE("scales that are not finite are still rejected") {
  for (const std::uint32_t bits : {0x7f800000U, 0x7fc00000U}) {
    CHECK_ERROR(to::quantized(bytes{1}, {std::bit_cast<float>(bits), 0}), "scale");
  }
}

}  // namespace
}  // namespace harness
