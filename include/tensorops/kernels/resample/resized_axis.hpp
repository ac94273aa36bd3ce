// One resized axis, and the source positions of its outputs in floating point.
#pragma once

#include <tensorops/base/coords.hpp>
#include <tensorops/kernels/round_to_type.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// How a nearest resize selects a source index. The first four round the position, and have the
/// values of `nearest_mode`. The others reproduce a framework's floating-point formula.
enum class index_rule : std::uint8_t {
  round_prefer_floor,
  round_prefer_ceil,
  floor,
  ceil,
  pillow,
  opencv,
  pytorch,
};

/// `from` source samples become `to` outputs. Both are at least 1, and 2 * from * to < 2^63.
struct resized_axis {
  index_t from;
  index_t to;
  coords mode;
  index_rule rule = index_rule::floor;
  double scale = 0;  // ONNX's scale factor, or 0 for the exact ratio to / from
  index_t max_table_columns = index_t{1} << 22;  // if it is the horizontal axis

  [[nodiscard]] bool is_identity() const {
    return from == to && (scale == 0 || scale == 1 || from == 1);
  }

  /// Source samples per output.
  [[nodiscard]] double get_ratio() const {
    return round_to_type(scale == 0 ? static_cast<double>(from) / static_cast<double>(to)
                                    : 1 / scale);
  }

  /// The position of `output`, not clamped. Sample i is at position i.
  [[nodiscard]] double get_position(index_t output) const {
    const auto o = static_cast<double>(output);
    const auto n = static_cast<double>(from);
    const auto m = static_cast<double>(to);
    const double length = scale == 0 ? m : round_to_type(scale * n);
    const auto to_source = [&](double x) {
      return round_to_type(scale == 0 ? round_to_type(x * n) / m : x / scale);
    };
    if (mode == coords::asymmetric) return to_source(o);
    if (mode == coords::align_corners) {
      return to == 1 ? 0 : round_to_type(round_to_type(o * (n - 1)) / (length - 1));
    }
    if (mode == coords::pytorch_half_pixel && to == 1) return -0.5;
    const double offset =
        mode == coords::half_pixel_symmetric ? round_to_type(n / 2 * (1 - m / length)) : 0;
    return round_to_type(offset + to_source(o + 0.5)) - 0.5;
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
