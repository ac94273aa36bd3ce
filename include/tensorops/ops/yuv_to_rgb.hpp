// yuv_to_rgb(y, uv, color_space) converts uint8 luma [H, W] and chroma [H or ceil(H / 2),
// W or ceil(W / 2), 2] to [H, W, 3]. Subsampled chroma is repeated, not interpolated.
#pragma once

#include <tensorops/expression/operand.hpp>
#include <tensorops/nodes/yuv_cursor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class T>
struct yuv_to_rgb_op {
  static constexpr bool is_reusable = true;

  color_space space;

  cursor& open(workspace& w, const dims& shape, cursor& luma, cursor& chroma) const {
    return open_yuv_to_rgb<T>(w, shape, luma, chroma, space);
  }
};

inline dims get_rgb_shape(const dims& luma, const dims& chroma, color_space space) {
  if (space > color_space::bt709_full) {
    fail("yuv_to_rgb: ", static_cast<int>(space), " is not a color_space");
  }
  if (luma.size() != 2) fail("yuv_to_rgb: y has shape ", luma, ", but must be [height, width]");
  const auto matches = [&](std::size_t axis) {
    return chroma[axis] == luma[axis] || chroma[axis] == detail::ceil_div(luma[axis], 2);
  };
  if (chroma.size() != 3 || !matches(0) || !matches(1) || chroma[2] != 2) {
    fail("yuv_to_rgb: uv has shape ", chroma, ", but y of shape ", luma, " requires [", luma[0],
         " or ", detail::ceil_div(luma[0], 2), ", ", luma[1], " or ", detail::ceil_div(luma[1], 2),
         ", 2]");
  }
  return {luma[0], luma[1], 3};
}

template <operand Y, operand UV>
auto yuv_to_rgb(Y&& y, UV&& uv, color_space space) {
  static_assert(std::is_same_v<element_of<Y>, std::uint8_t> &&
                    std::is_same_v<element_of<UV>, std::uint8_t> && !quantized_operand<Y> &&
                    !quantized_operand<UV>,
                "tensorops: yuv_to_rgb needs plain uint8 operands");
  using T = std::conditional_t<operand<Y>, std::uint8_t, void>;  // defers the instantiation
  auto&& luma = hold(std::forward<Y>(y));
  auto&& chroma = hold(std::forward<UV>(uv));
  const dims shape = get_rgb_shape(luma.shape(), chroma.shape(), space);
  return make_expression<T>("yuv_to_rgb", shape, yuv_to_rgb_op<T>{space}, TENSOROPS_PASS(luma),
                            TENSOROPS_PASS(chroma));
}

}  // namespace tensorops::inline TENSOROPS_ISA
