// Settings that change the speed of an evaluation, never its result.
#pragma once

#include <tensorops/base/index.hpp>

#include <concepts>

namespace tensorops {

/// The defaults suit current caches.
struct tuning {
  /// The size of a tile. Large plans, and large expressions that allocate anyway, use four times
  /// it.
  index_t tile_bytes = 24 * index_t{1024};
  /// Larger results are copied with stores that bypass the cache.
  index_t cache_bytes = 24 * index_t{1024} * 1024;
};

/// The maximum number of OpenMP threads.
struct threads {
  index_t count;

  TENSOROPS_PER_ISA explicit threads(std::integral auto n) : count(static_cast<index_t>(n)) {}
};

}  // namespace tensorops
