// Three kernels that read `n_in` ints and write `n_out` ints, in aligned buffers. x86 only.
#include <immintrin.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <xsimd/xsimd.hpp>

namespace {

using batch = xsimd::batch<int>;

template <bool Stream>
void store(int* target, batch values) {
  if constexpr (Stream) {
#if defined(__AVX512F__)
    _mm512_stream_si512(reinterpret_cast<__m512i*>(target), values);
#elif defined(__AVX2__)
    _mm256_stream_si256(reinterpret_cast<__m256i*>(target), values);
#else
    _mm_stream_si128(reinterpret_cast<__m128i*>(target), values);
#endif
  } else {
    values.store_aligned(target);
  }
}

// The XORs keep the compiler from dropping the reads or calling memcpy.
template <bool Stream>
void transfer(const int* in, std::size_t n_in, int* out, std::size_t n_out) {
  constexpr std::size_t group = 8 * batch::size;
  const std::size_t copy_count = std::min(n_in, n_out) / group * group;
  batch checksum(0);
  for (std::size_t i = 0; i < copy_count; i += batch::size) {
    store<Stream>(out + i, batch::load_aligned(in + i) ^ batch(1));
  }
  for (std::size_t i = copy_count; i + group <= n_in; i += group) {
    batch partial_checksum(0);
    for (std::size_t k = 0; k < group; k += batch::size) {
      partial_checksum ^= batch::load_aligned(in + i + k);
    }
    checksum ^= partial_checksum;
  }
  for (std::size_t i = copy_count; i + batch::size <= n_out; i += batch::size) {
    store<Stream>(out + i, checksum);
  }
  if (n_out >= batch::size) {
    checksum.store_aligned(out);
  }
  _mm_sfence();
}

}  // namespace

extern "C" void copy_cached(const int* in, std::size_t n_in, int* out, std::size_t n_out) {
  transfer<false>(in, n_in, out, n_out);
}

extern "C" void copy_streaming(const int* in, std::size_t n_in, int* out, std::size_t n_out) {
  transfer<true>(in, n_in, out, n_out);
}

extern "C" void copy_with_libc(const int* in, std::size_t n_in, int* out, std::size_t n_out) {
  constexpr std::size_t line = 16;
  std::memcpy(out, in, sizeof(int) * std::min(n_in, n_out));
  if (n_out > n_in) {
    std::memset(out + n_in, 1, sizeof(int) * (n_out - n_in));
  } else {
    transfer<false>(in + (n_out / line * line), n_in - n_out, out, line);
  }
}
