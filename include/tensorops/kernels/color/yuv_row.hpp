// Converts rows of any width and alignment from YUV to RGB.
#pragma once

#include <tensorops/kernels/color/yuv.hpp>
#include <tensorops/kernels/copy/copy_rows.hpp>

#include <algorithm>
#include <array>
#include <concepts>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <std::same_as<std::uint8_t> T, bool InterleavedOutput>
class yuv_row_converter {
 public:
  yuv_row_converter(const yuv_coefficients& coefficients, yuv_layout layout)
      : coefficients_(coefficients),
        layout_(layout),
        luma_step_(layout == yuv_layout::packed ? 2 : 1),
        chroma_step_(layout == yuv_layout::semi_planar ? 2 : luma_step_ * luma_step_),
        chroma_shift_(layout == yuv_layout::planar_444 ? 0 : 1) {}

  /// With `starts_odd`, the first pixel is the second of those that share its chroma.
  void convert(yuv_rows rows, index_t width, bool starts_odd) const {
    if (starts_odd) {
      convert_staged(rows, 1);
      advance(rows, 1, 1);
      --width;
    }
    const index_t paired = width >> chroma_shift_ << chroma_shift_;
    if (paired >= simd::width) {
      convert_vectors(rows, paired);
      if (paired == width) return;
      advance(rows, paired, paired >> chroma_shift_);
      width -= paired;
    }
    if (width > 0) convert_staged(rows, width);
  }

 private:
  static constexpr index_t out_step = InterleavedOutput ? 3 : 1;

  template <yuv_layout Layout>
  using converter = yuv_converter<Layout, InterleavedOutput>;

  void advance(yuv_rows& rows, index_t pixels, index_t chroma_samples) const {
    rows.luma += pixels * luma_step_;
    rows.first_chroma += chroma_samples * chroma_step_;
    rows.last_chroma += chroma_samples * chroma_step_;
    rows.out += pixels * out_step;
  }

  void convert_vectors(const yuv_rows& rows, index_t width) const {
    using enum yuv_layout;
    switch (layout_) {
      case semi_planar: return converter<semi_planar>::convert(coefficients_, rows, width);
      case planar: return converter<planar>::convert(coefficients_, rows, width);
      case packed: return converter<packed>::convert(coefficients_, rows, width);
      case planar_444: return converter<planar_444>::convert(coefficients_, rows, width);
    }
  }

  // Fewer pixels than a vector holds go through padded copies.
  TENSOROPS_NOINLINE void convert_staged(const yuv_rows& rows, index_t width) const {
    constexpr index_t pitch = simd::width;
    std::array<std::byte, 4 * pitch> in{};  // two chroma rows, then two luma rows
    std::array<std::byte, 6 * pitch> out;
    for (index_t x = 0; x < width; ++x) {
      std::byte* const column = in.data() + x;
      column[0] = rows.first_chroma[(x >> chroma_shift_) * chroma_step_];
      column[pitch] = rows.last_chroma[(x >> chroma_shift_) * chroma_step_];
      for (index_t row = 0; row < rows.row_count; ++row) {
        column[(2 + row) * pitch] = rows.luma[row * rows.luma_row_stride + x * luma_step_];
      }
    }
    converter<yuv_layout::planar_444>::convert(coefficients_,
                                               {&in[2 * pitch], in.data(), &in[pitch], out.data(),
                                                rows.row_count, pitch, 3 * pitch, pitch},
                                               pitch);
    for (index_t channel = 0; channel < 3 / out_step; ++channel) {
      copy_rows(out.data() + channel * pitch, rows.out + channel * rows.out_channel_stride,
                width * out_step, {rows.row_count, 3 * pitch, rows.out_row_stride});
    }
  }

  yuv_coefficients coefficients_;
  yuv_layout layout_;
  index_t luma_step_;
  index_t chroma_step_;
  index_t chroma_shift_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
