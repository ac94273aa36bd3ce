"""Passes per-axis quantization parameters, which arrive as views, to tensorops."""

CPP_PREAMBLE = """
template <class Scale, class ZeroPoint>
to::axis_quant make_axis_quant(to::view<Scale> scales, to::view<ZeroPoint> zero_points,
                               to::index_t axis) {
  return {std::span(scales.data(), scales.shape()[0]),
          std::span(zero_points.data(), zero_points.shape()[0]), axis};
}
"""
