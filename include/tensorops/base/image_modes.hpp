// The choices that users pass to the image operators.
#pragma once

#include <cstdint>

namespace tensorops {

/// What lies beyond the end of an axis, as in `numpy.pad`.
enum class pad_mode : std::uint8_t { edge, reflect, wrap };

/// The matrix and the range of YUV values.
enum class color_space : std::uint8_t { bt601_limited, bt601_full, bt709_limited, bt709_full };

/// How a channel index splits, outermost first: block row, block column and output channel (`dcr`),
/// or output channel, block row and block column (`crd`). The names are ONNX's.
enum class depth_order : std::uint8_t { dcr, crd };

}  // namespace tensorops
