// The choices that users pass through to kernels.
#pragma once

#include <cstdint>

namespace tensorops {

/// How a real value becomes a code. `nearest` sends ties away from zero.
enum class rounding : std::uint8_t { nearest, nearest_even, litert };

}  // namespace tensorops
