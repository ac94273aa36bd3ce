// Replaces each byte with its entry of a table of 256.
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/simd/lookup.hpp>
#include <tensorops/simd/pixels.hpp>

namespace tensorops::inline TENSOROPS_ISA::kernels {

struct lookup_table {
  const std::byte* data;
  index_t pitch;
  index_t entry_size;

  /// The fastest pitch for a table of the caller's own. It needs `padding` bytes after its end.
  static index_t select_pitch(index_t entry_size) {
    return entry_size == 2 || entry_size == 3 ? 4 : entry_size;
  }
  static constexpr index_t padding = 16;
};

/// The entries of one vector of `Lanes` indices at a time, as long as `Overrun` more bytes of
/// output remain. Returns the number of indices done.
template <index_t Lanes, index_t Overrun>
TENSOROPS_INLINE inline index_t look_up_vectors(const std::uint8_t* indices, index_t count,
                                                index_t entry_size, std::byte* out, auto look_up) {
  const index_t last = count - Lanes - detail::ceil_div(Overrun, entry_size);
  index_t i = 0;
  for (; i <= last; i += Lanes) look_up(indices + i, out + i * entry_size);
  return i;
}

/// `is_padded` allows reads of up to `lookup_table::padding` bytes from the start of any entry.
template <class Index>
TENSOROPS_FLATTEN TENSOROPS_NOINLINE void look_up(const lookup_table& given, bool is_padded,
                                                  const Index* indices, index_t count,
                                                  std::byte* out) {
  const lookup_table table = given;
  const index_t size = table.entry_size;
  const auto gather = [&]<index_t Size>(std::integral_constant<index_t, Size>) {
    return look_up_vectors<simd::lanes<std::uint32_t>, 16 - 4 * Size>(
        indices, count, Size, out, [=](const Index* from, std::byte* to) {
          const auto entries = simd::gather<std::uint32_t>(
              [=](std::size_t k) { return table.data + 4 * index_t{from[k]}; });
          simd::store_compacted<Size>(to, simd::as<std::uint8_t>(entries));
        });
  };
  index_t done = 0;
  if (table.pitch == 1 && size == 1) {
    const auto& entries = *reinterpret_cast<const simd::byte_table*>(table.data);
    done = look_up_vectors<simd::width, 0>(
        indices, count, 1, out, [&](const Index* from, std::byte* to) {
          simd::store(to, simd::lookup(entries, simd::load<std::uint8_t>(from)));
        });
  } else if (is_padded && table.pitch == 4 && size > 1) {
    done = size == 2   ? gather(std::integral_constant<index_t, 2>{})
           : size == 3 ? gather(std::integral_constant<index_t, 3>{})
                       : gather(std::integral_constant<index_t, 4>{});
  } else if (is_padded && size > 8 && size < lookup_table::padding) {
    done = look_up_vectors<1, lookup_table::padding>(
        indices, count, size, out, [=](const Index* from, std::byte* to) {
          move_bytes<lookup_table::padding>(table.data + *from * table.pitch, to);
        });
  }
  dispatch_row_copier(size, [=](auto copy) {
    for (index_t i = done; i < count; ++i) {
      copy(table.data + indices[i] * table.pitch, out + i * size);
    }
  });
}

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
