// Copies rows of equal size, with the fewest fixed-size moves that stay within each row.
#pragma once

#include <tensorops/kernels/loop_nest.hpp>
#include <tensorops/simd/memory.hpp>

#include <bit>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA::kernels {

constexpr bool is_lane_size(index_t element_size) {
  return element_size <= 8 && std::has_single_bit(detail::to_size(element_size));
}

template <index_t Size>
void move_bytes(const std::byte* in, std::byte* out) {
  if constexpr (Size == simd::width) {
    simd::store(out, simd::load<std::uint8_t>(in));
  } else {
    std::memcpy(out, in, Size);
  }
}

/// For `size` of at least a vector.
inline void copy_long_row(const std::byte* in, std::byte* out, index_t size) {
  move_bytes<simd::width>(in, out);
  const index_t last = size - simd::width;
  for (index_t i = simd::distance_to_boundary(out + 1) + 1; i < last; i += simd::width) {
    move_bytes<simd::width>(in + i, out + i);
  }
  move_bytes<simd::width>(in + last, out + last);
}

/// Calls `callback(copy)`, where `copy(in, out)` is the best way to copy `size` bytes.
template <index_t MoveBytes = simd::width, class Use>
TENSOROPS_INLINE inline void dispatch_row_copier(index_t size, Use callback) {
  const auto use_tail = [&]<index_t TailBytes>() TENSOROPS_INLINE {
    callback([tail_offset = size - TailBytes](const std::byte* in, std::byte* out) {
      move_bytes<MoveBytes>(in, out);
      move_bytes<TailBytes>(in + tail_offset, out + tail_offset);
    });
  };
  // A short store crosses a 32-byte boundary less often.
  constexpr index_t short_tail = MoveBytes >= 16 ? MoveBytes / 4 : MoveBytes;
  if (MoveBytes == simd::width && size > 2 * MoveBytes) {
    callback([size](const std::byte* in, std::byte* out) { copy_long_row(in, out, size); });
  } else if (short_tail < MoveBytes && size > MoveBytes + short_tail) {
    use_tail.template operator()<MoveBytes>();
  } else if (size > MoveBytes) {
    use_tail.template operator()<short_tail>();
  } else if (size == MoveBytes) {
    callback([](const std::byte* in, std::byte* out) { move_bytes<MoveBytes>(in, out); });
  } else if constexpr (MoveBytes > 1) {
    dispatch_row_copier<MoveBytes / 2>(size, callback);
  }
}

TENSOROPS_NOINLINE inline void copy_rows(const std::byte* in, std::byte* out, index_t size,
                                         const copy_axis& row_axis) {
  dispatch_row_copier(size, [in, out, rows = row_axis](auto copy) {
    // Without unrolling, the speed varies twofold with code alignment.
    TENSOROPS_UNROLL_BY(4)
    for (index_t row = 0; row < rows.count; ++row) {
      copy(in + row * rows.in_stride, out + row * rows.out_stride);
    }
  });
}

inline void copy_bytes(const std::byte* in, std::byte* out, index_t size) {
  size >= simd::width ? copy_long_row(in, out, size) : copy_rows(in, out, size, {1, 0, 0});
}

/// A non-temporal copy for results that exceed every cache. It does not read the destination.
/// For `size` of at least a vector.
inline void stream_bytes(const std::byte* in, std::byte* out, index_t size) {
  const index_t last = size - simd::width;
  move_bytes<simd::width>(in, out);
  for (index_t i = simd::distance_to_boundary(out); i <= last; i += simd::width) {
    simd::stream(out + i, simd::load<std::uint8_t>(in + i));
  }
  simd::finish_streaming();
  move_bytes<simd::width>(in + last, out + last);
}

/// A vector filled with copies of an element of 1, 2, 4 or 8 bytes.
inline simd::bytes broadcast_element(const std::byte* element, index_t size) {
  const auto broadcast = [element](auto value) {
    std::memcpy(&value, element, sizeof(value));
    return simd::as<std::uint8_t>(simd::vec<decltype(value)>(value));
  };
  if (size == 1) return broadcast(std::uint8_t{});
  if (size == 2) return broadcast(std::uint16_t{});
  return size == 4 ? broadcast(std::uint32_t{}) : broadcast(std::uint64_t{});
}

/// For `size` of at least a vector, and a whole number of `pattern`'s elements.
inline void fill_bytes(simd::bytes pattern, std::byte* out, index_t size) {
  const index_t last = size - simd::width;
  for (index_t i = 0; i < last; i += simd::width) simd::store(out + i, pattern);
  simd::store(out + last, pattern);
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
