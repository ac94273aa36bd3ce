// YUV to RGB in 16-bit lanes with 6 fraction bits. A lane holds the even or the odd pixel of a
// pair, so that subsampled chroma lines up with both without a shuffle.
#pragma once

#include <tensorops/base/image_modes.hpp>
#include <tensorops/simd/pixels.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The first output channel depends on the first chroma channel, and the last on the last.
struct yuv_coefficients {
  std::uint16_t luma;  // 14 fraction bits
  std::int16_t bias;   // 6 fraction bits; includes the rounding
  std::int16_t first;  // these four have 13 fraction bits
  std::int16_t last;
  std::int16_t green_from_first;
  std::int16_t green_from_last;

  /// For (V, U) to (R, G, B).
  static consteval yuv_coefficients from_weights(double red, double blue, bool is_limited) {
    const auto round = [](double v) {
      return static_cast<std::int16_t>(v < 0 ? v - 0.5 : v + 0.5);
    };
    const double luma_gain = is_limited ? 255.0 / 219 : 1;
    const double gain = 2 * 8192 * (is_limited ? 255.0 / 224 : 1);
    const double green = 1 - red - blue;
    return {static_cast<std::uint16_t>(round(16384 * luma_gain)),
            round(32 - (is_limited ? 64 * 16 * luma_gain : 0)),
            round(gain * (1 - red)),
            round(gain * (1 - blue)),
            round(-gain * (1 - red) * red / green),
            round(-gain * (1 - blue) * blue / green)};
  }

  static yuv_coefficients from_color_space(color_space space) {
    static constexpr std::array all{
        from_weights(0.299, 0.114, true), from_weights(0.299, 0.114, false),
        from_weights(0.2126, 0.0722, true), from_weights(0.2126, 0.0722, false)};
    return all[static_cast<std::size_t>(space)];
  }
};

/// Rows that share one row of chroma. Addresses are those of the first pixel; strides are in bytes.
struct yuv_rows {
  const std::byte* luma;
  const std::byte* first_chroma;
  const std::byte* last_chroma;
  std::byte* out;
  index_t row_count;
  index_t luma_row_stride;
  index_t out_row_stride;
  index_t out_channel_stride;
};

/// The layouts that have a vector kernel.
enum class yuv_layout : std::uint8_t {
  semi_planar,  // NV12 and NV21
  planar,       // I420
  packed,       // YUYV and UYVY, in either chroma order
  planar_444,
};

/// Converts `simd::width` pixels at a time.
template <yuv_layout Layout, bool InterleavedOutput>
class yuv_converter {
 public:
  /// `width` is at least `simd::width`, and is even if chroma is subsampled.
  TENSOROPS_FLATTEN TENSOROPS_NOINLINE static void convert(const yuv_coefficients& coefficients,
                                                           const yuv_rows& given, index_t width) {
    const yuv_rows rows = given;
    const yuv_converter converter(coefficients, rows);
    const index_t last = width - simd::width;
    for (index_t x = 0; x < last + simd::width; x += simd::width) {
      converter.convert_vector(rows, std::min(x, last));
    }
  }

 private:
  using shorts = simd::shorts;
  using words = simd::vec<std::uint16_t>;
  using chroma_terms = std::array<shorts, 3>;

  yuv_converter(const yuv_coefficients& c, const yuv_rows& rows)
      : luma_(c.luma),
        bias_(c.bias),
        first_(c.first),
        last_(c.last),
        green_from_first_(c.green_from_first),
        green_from_last_(c.green_from_last),
        first_shift_(rows.first_chroma < rows.last_chroma ? 256 : 1),
        last_shift_(rows.first_chroma < rows.last_chroma ? 1 : 256),
        chroma_(rows.first_chroma < rows.last_chroma ? rows.first_chroma : rows.last_chroma) {}

  // The even and the odd bytes, as the high bytes of lanes.
  static std::array<words, 2> split_bytes(words v) { return {v << 8, v & 0xff00}; }

  // The even and the odd bytes of two vectors.
  static std::array<words, 2> load_deinterleaved(const std::byte* from) {
    const auto load_alternate_blocks = [](const std::byte* first) {
      return simd::as<std::uint16_t>(
          simd::load_blocks<16>([=](std::size_t k) { return first + 32 * k; }));
    };
    const words a = load_alternate_blocks(from);
    const words b = load_alternate_blocks(from + 16);
    const auto narrow = [](words low, words high) {
      return simd::as<std::uint16_t>(
          simd::repack(simd::as<std::int16_t>(low), simd::as<std::int16_t>(high)));
    };
    return {narrow(a & 0xff, b & 0xff), narrow(a >> 8, b >> 8)};
  }

  // The values are in the high bytes.
  [[nodiscard]] chroma_terms get_terms(words first_value, words last_value) const {
    const shorts first = simd::as<std::int16_t>(first_value ^ 0x8000);
    const shorts last = simd::as<std::int16_t>(last_value ^ 0x8000);
    return {bias_ + simd::multiply_q15(first, first_),
            bias_ + simd::multiply_q15(first, green_from_first_) +
                simd::multiply_q15(last, green_from_last_),
            bias_ + simd::multiply_q15(last, last_)};
  }

  [[nodiscard]] chroma_terms get_terms(words pairs) const {
    return get_terms(pairs * first_shift_ & 0xff00, pairs * last_shift_ & 0xff00);
  }

  void convert_vector(const yuv_rows& rows, index_t x) const {
    std::byte* const out = rows.out + (InterleavedOutput ? 3 * x : x);
    const auto convert_rows = [&](const chroma_terms& even, const chroma_terms& odd) {
      for (index_t row = 0; row < rows.row_count; ++row) {
        store_pixels(simd::load<std::uint16_t>(rows.luma + row * rows.luma_row_stride + x), even,
                     odd, out + row * rows.out_row_stride, rows.out_channel_stride);
      }
    };
    if constexpr (Layout == yuv_layout::packed) {
      const bool luma_first = rows.luma < chroma_;
      const auto [even, odd] = load_deinterleaved((luma_first ? rows.luma : chroma_) + 2 * x);
      const chroma_terms terms = get_terms(luma_first ? odd : even);
      store_pixels(luma_first ? even : odd, terms, terms, out, rows.out_channel_stride);
    } else if constexpr (Layout == yuv_layout::planar_444) {
      const auto first = split_bytes(simd::load<std::uint16_t>(rows.first_chroma + x));
      const auto last = split_bytes(simd::load<std::uint16_t>(rows.last_chroma + x));
      convert_rows(get_terms(first[0], last[0]), get_terms(first[1], last[1]));
    } else {
      const chroma_terms terms =
          Layout == yuv_layout::planar
              ? get_terms(simd::load_high_bytes(rows.first_chroma + (x >> 1)),
                          simd::load_high_bytes(rows.last_chroma + (x >> 1)))
              : get_terms(simd::load<std::uint16_t>(chroma_ + x));
      convert_rows(terms, terms);
    }
  }

  void store_pixels(words luma, const chroma_terms& even, const chroma_terms& odd, std::byte* out,
                    [[maybe_unused]] index_t channel_stride) const {
    const auto values = split_bytes(luma);
    std::array<shorts, 6> channels;
    simd::unrolled<6>([&](std::size_t i) TENSOROPS_INLINE {
      const shorts scaled = simd::as<std::int16_t>(simd::multiply_high(values[i / 3], luma_));
      channels[i] = xsimd::sadd(scaled, (i < 3 ? even : odd)[i % 3]) >> 6;
    });
    if constexpr (InterleavedOutput) {
      simd::store_interleaved(out, channels);
    } else {
      simd::unrolled<3>([&](std::size_t c) TENSOROPS_INLINE {
        simd::store(out + static_cast<index_t>(c) * channel_stride,
                    simd::narrow_alternating(channels[c], channels[c + 3]));
      });
    }
  }

  words luma_;
  shorts bias_;
  shorts first_;
  shorts last_;
  shorts green_from_first_;
  shorts green_from_last_;
  words first_shift_;  // a product by these moves a channel of a chroma pair to the high byte
  words last_shift_;
  const std::byte* chroma_;  // the lower address of the two
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
