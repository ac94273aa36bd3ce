// Aliasing, heap allocation, size limits, and threads.
#include <algorithm>
#include <array>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif

#include "harness/direct.hpp"
#include "harness/heap.hpp"
#include "harness/settings.hpp"
#include "harness/thread_pool.hpp"

namespace harness {
namespace {

constexpr bool heap_is_not_counted = TENSOROPS_TEST_SANITIZED;

// The destination is part of `memory`, and must end up as if `e` had been read first.
void check_overlap(floats& memory, const to::view<float>& destination,
                   const to::any_expression<float>& e) {
  std::iota(memory.begin(), memory.end(), -1000.0F);
  const auto expected = to_vector(e);
  to::assign(destination, e);
  CHECK(to_vector(destination) == expected);

  std::iota(memory.begin(), memory.end(), -1000.0F);
  to::assign(destination, e, thread_pool{3}, to::tuning{.tile_bytes = 256});
  CHECK(to_vector(destination) == expected);
}

TEST_CASE("overlap: rotating a vector into itself") {
  auto a = make_iota<float>(4);
  to::assign(make_view(a, {4}), to::concat(0, to::slice(a, 0, 2, 4), to::slice(a, 0, 0, 2)));
  CHECK(a == floats{3, 4, 1, 2});
}

TEST_CASE("overlap: every kind gives the result of reading everything first") {
  constexpr std::int64_t side = 100;
  floats memory(2 * side * side);
  const auto make_square_view = [&](std::int64_t offset) {
    return to::view<float>(memory.data() + offset, {side, side});
  };
  const auto a = make_square_view(0);
  const to::view<float> first_row(memory.data(), {side});
  const to::view<float> quarter(memory.data(), {side / 2, side / 2});

  SUBCASE("in place") { check_overlap(memory, a, to::prelu(a, 0.5F) + a); }
  SUBCASE("onto itself") { check_overlap(memory, a, a); }
  SUBCASE("shifted in both directions, down to one shared element") {
    for (const std::int64_t shift : {std::int64_t{1}, side, (side * side) - 1}) {
      check_overlap(memory, make_square_view(shift), a * 2);
      check_overlap(memory, a, make_square_view(shift) * 2);
    }
  }
  SUBCASE("transposed") { check_overlap(memory, a, a + to::transpose(a, {1, 0})); }
  SUBCASE("a lazy operand, transposed") { check_overlap(memory, a, to::transpose(a * 2, {1, 0})); }
  SUBCASE("flipped") { check_overlap(memory, a, to::flip(a * 2, 0)); }
  SUBCASE("read through negative strides") {
    check_overlap(memory, a,
                  to::view<float>(&memory[(side * side) + 5], {side, side}, {-side, -1}));
  }
  SUBCASE("broadcast from its own first row") { check_overlap(memory, a, to::prelu(a, first_row)); }
  SUBCASE("read again after a region was written") {
    check_overlap(memory, a, to::concat(0, to::slice(a, 0, 0, 50) * 2, to::slice(a, 0, 0, 50)) + a);
    check_overlap(memory, a, to::pad(to::ones<float>({50, 50}), {25, 25}, {25, 25}, 0) + a);
  }
  SUBCASE("upsampled") { check_overlap(memory, a, to::upsample(quarter, {2, 2}, {0, 1})); }
  SUBCASE("padded") { check_overlap(memory, a, to::pad(quarter, {25, 25}, {25, 25}, 0)); }
  SUBCASE("resized") {
    check_overlap(memory, quarter, to::resize_bilinear(a, {50, 50}, to::coords::half_pixel));
  }
  SUBCASE("interleaved with it") {
    check_overlap(memory, {memory.data(), {side * side}, {2}},
                  to::view<float>(&memory[1], {side * side}, {2}) * 2);
  }
  SUBCASE("as a narrower type") {
    const to::view<const std::uint8_t> codes(reinterpret_cast<const std::uint8_t*>(memory.data()),
                                             {side, side});
    check_overlap(memory, a, to::cast<float>(codes));
  }
}

TEST_CASE("heap: ops on views and short lists do not allocate" *
          doctest::skip(heap_is_not_counted)) {
  for (const std::int64_t channels : {std::int64_t{3}, std::int64_t{67}, scale_case_count(7000)}) {
    CAPTURE(channels);
    const auto count = static_cast<std::size_t>(24 * channels);
    floats reals(count, -1);
    floats real_results(8 * count);
    bytes codes(count, 1);
    bytes code_results(8 * count);
    const auto x = make_view(reals, {4, 6, channels});
    const auto alpha = make_view(reals, {channels});
    const to::quant quantization{0.5F, 3};
    const auto q = to::quantized(make_view(codes, {4, 6, channels}), quantization);
    const std::vector list(8, x);
    const auto write = [&]<class E>(const E& e) {
      if constexpr (std::is_same_v<typename E::value_type, float>) {
        to::assign(make_view(real_results, e.shape()), e);
      } else {
        to::assign(make_view(code_results, e.shape()), e);
      }
    };
    CHECK(measure_heap_bytes([&] { write(to::prelu(x, alpha)); }) == 0);
    CHECK(measure_heap_bytes([&] {
            write(to::prelu(q, to::quantized(make_view(codes, {channels}), quantization), {1, 9}));
          }) == 0);
    CHECK(measure_heap_bytes([&] { write(to::concat(-1, x, x * alpha)); }) == 0);
    CHECK(measure_heap_bytes([&] { write(to::concat(-1, list)); }) == 0);
    const auto four = to::concat(0, x, x, x, x);
    CHECK(measure_heap_bytes(
              [&] { write(to::prelu(to::concat(1, four, four) * alpha + alpha, alpha)); }) == 0);
    CHECK(measure_heap_bytes([&] { write(to::stack(-1, list)); }) == 0);
    CHECK(measure_heap_bytes([&] { write(to::concat(-1, to::quant{1, 9}, q, q)); }) == 0);
    CHECK(measure_heap_bytes([&] { write(to::upsample(x, {2, 2}, {0, 1})); }) == 0);
    CHECK(measure_heap_bytes(
              [&] { write(to::transpose(to::flip(to::dequantize(q), -1), {2, 0, 1})); }) == 0);
    CHECK(measure_heap_bytes(
              [&] { write(to::reshape(to::pad(x, {1, 0, 0}, {0, 1, 0}, 0), {7, -1})); }) == 0);
    CHECK(measure_heap_bytes(
              [&] { write(to::quantize<std::uint8_t>(to::clamp(x, 0, 6), quantization)); }) == 0);

    // In-place evaluation needs no temporary. Other overlaps need one, which also tests the
    // counter.
    CHECK(measure_heap_bytes([&] { to::assign(x, to::prelu(x, 0.5F) + x); }) == 0);
    CHECK(measure_heap_bytes([&] { to::assign(x, to::flip(x, 0)); }) >= count * sizeof(float));
  }
}

TEST_CASE("heap: a large fused expression without a resize needs none" *
          doctest::skip(heap_is_not_counted)) {
  auto values = make_iota<float>(300 * 300);
  floats transposed(values.size());
  const auto e = to::transpose(make_view(values, {300, 300}) * 2, {1, 0});
  CHECK(measure_heap_bytes([&] { to::assign(make_view(transposed, e.shape()), e); }) == 0);
  CHECK(transposed[1] == 2 * 301);
}

// Heap bytes for crop, channel swap, letterbox, normalize, planes and quantize, from a frame of
// repeated rows.
std::size_t measure_pipeline_heap_bytes(std::int64_t height, std::int64_t width) {
  bytes row(static_cast<std::size_t>(3 * width), 7);
  bytes planes(static_cast<std::size_t>(3 * height * width));
  return measure_heap_bytes([&] {
    const to::view<std::uint8_t> frame(row.data(), {height, width, 3}, {0, 3, 1});
    const auto rgb = to::cast<float>(to::flip(to::slice(frame, 0, 8, height), -1));
    const auto normalized = to::letterbox(rgb / 255, {height, width}, 0.5F) - 0.5F;
    to::assign(make_view(planes, {3, height, width}),
               to::quantize<std::uint8_t>(to::transpose(normalized, {2, 0, 1}), {0.01F, 128}));
  });
}

TEST_CASE("heap: working memory grows with a row, not with the tensor" *
          doctest::skip(heap_is_not_counted)) {
  constexpr std::size_t table_bytes_per_row = 64;
  CHECK(measure_pipeline_heap_bytes(700, 100) <=
        measure_pipeline_heap_bytes(100, 100) + (600 * table_bytes_per_row));

  // Downscaling a lazy operand must not materialize all of it.
  floats one{1};
  floats result(4);
  const auto large = to::broadcast_to(one, {800, 800}) * 2;
  CHECK(measure_heap_bytes([&] {
          to::assign(make_view(result, {2, 2}),
                     to::resize_bilinear(large, {2, 2}, to::coords::half_pixel));
        }) < 1 << 20);
  CHECK(measure_heap_bytes([&] {
          to::assign(make_view(result, {2, 2}), to::resize_antialiased(large, {2, 2}));
        }) < 1 << 20);
}

TEST_CASE("heap: a 6000 x 6000 pipeline needs under 4 MB" * doctest::test_suite("huge") *
          doctest::skip(heap_is_not_counted)) {
  CHECK(measure_pipeline_heap_bytes(6000, 6000) < 4'000'000);
}

#ifdef ASAN_POISON_MEMORY_REGION
// Only a build with AddressSanitizer sees a read of the padding.
TEST_CASE("bounds: a slice reads what it skips, but never the padding of its operand's rows") {
  constexpr std::int64_t rows = 4;
  constexpr std::int64_t pitch = 1024;
  constexpr std::int64_t step = 2;
  auto memory = make_iota<std::uint8_t>(rows * pitch, 0);
  bytes expected;
  for (std::size_t i = 0; i < memory.size(); i += step) {
    expected.push_back(memory[i]);
  }
  for (std::int64_t row = 1; row <= rows; ++row) {
    ASAN_POISON_MEMORY_REGION(memory.data() + (row * pitch) - 1, 1);
  }
  const auto even = to::slice(to::view<std::uint8_t>(memory.data(), {rows, pitch - 1}, {pitch, 1}),
                              1, 0, pitch, step);
  CHECK(to_vector(even) == expected);
  for (std::int64_t first = 400; first < 416; ++first) {
    CHECK(to_vector(to::slice(to::reshape(even, {-1}), 0, first, first + 300)) ==
          bytes(expected.begin() + first, expected.begin() + first + 300));
  }
  ASAN_UNPOISON_MEMORY_REGION(memory.data(), memory.size());
}
#endif

TEST_CASE("limits: 100,000 inputs in one list") {
  const auto count = static_cast<std::size_t>(scale_case_count(100'000));
  auto values = make_iota<float>(2 * count);
  std::vector<to::view<float>> pairs;
  floats interleaved;
  for (std::size_t i = 0; i < count; ++i) {
    pairs.emplace_back(&values[i], to::dims{2}, to::dims{count});
    interleaved.insert(interleaved.end(), {values[i], values[count + i]});
  }
  CHECK(to_vector(to::concat(0, pairs)) == interleaved);
  CHECK(to_vector(to::stack(0, pairs)) == interleaved);
  CHECK(to_vector(to::stack(1, pairs)) == values);
}

TEST_CASE("limits: sizes that overflow are rejected, without allocating first") {
  constexpr std::int64_t big = std::int64_t{1} << 62;
  constexpr std::int64_t root = std::int64_t{1} << 32;
  bytes one{1};
  const auto small = make_view(one, {1, 1});
  const to::view<std::uint8_t> tall(one.data(), {big, 1}, {0, 0});
  const to::view<std::uint8_t> wide(one.data(), {1, root}, {0, 0});
  const auto allocated = measure_heap_bytes([&] {
    CHECK_ERROR(make_view(one, {root, root}), "view");
    CHECK_ERROR(to::view<std::uint8_t>(one.data(), {4, 4}, {big, 1}), "view");
    CHECK_ERROR(to::ones<float>({root, root}), "ones");
    CHECK_ERROR(to::broadcast_to(small, {root, root}), "broadcast_to");
    CHECK_ERROR(tall + wide, "4294967296");
    CHECK_ERROR(to::concat(0, tall, tall), "concat");
    CHECK_ERROR(to::concat(1, tall, tall), "concat");
    CHECK_ERROR(to::stack(0, tall, tall), "stack");
    CHECK_ERROR(to::upsample(tall, {4}, {0}), "upsample");
    CHECK_ERROR(to::upsample(small, {root, root}, {0, 1}), "upsample");
    CHECK_ERROR(to::pad(small, {big, 0}, {big, 0}, 0), "pad");
    CHECK_ERROR(to::pad(small, {root, root}, {0, 0}, 0), "pad");
    // The product of these extents is 1 modulo 2^64.
    CHECK_ERROR(to::reshape(small, {(big - 1) + big, (big - 1) + big}), "reshape");
    CHECK_ERROR(to::resize_nearest(small, {root, root}, to::coords::asymmetric), "resize_nearest");
    CHECK_ERROR(to::resize_bilinear(wide, {1, root / 4}, to::coords::half_pixel),
                "resize_bilinear");
    CHECK_ERROR(to::resize_antialiased(wide, {1, root / 4}), "resize_antialiased");
    CHECK_ERROR(to::letterbox(small, {root, root}, 0), "letterbox");
  });
  CHECK(allocated < 1 << 16);
}

TEST_CASE("limits: a slice of a very large expression evaluates only the slice") {
  constexpr std::int64_t large = std::int64_t{1} << 40;
  auto values = make_iota<float>(3);
  const auto repeated = to::upsample(make_view(values, {3}) * 2, {large}, {0});
  CHECK(to_vector(to::slice(repeated, 0, large - 1, large + 1)) == floats{2, 4});
  CHECK(to_vector(to::slice(to::pad(repeated, {large}, {0}, 9), 0, 0, 4 * large, large)) ==
        floats{9, 2, 4, 6});
  CHECK(to_vector(to::prelu(to::view<float>(nullptr, {large, 0}), 0.5F)).empty());
}

TEST_CASE(
    "threads: large work is offered as several tasks, which claim chunks until none is left") {
  auto values = make_iota<float>(1 << 20);
  floats result(values.size());
  const auto e = make_view(values, {1024, 1024}) * 2;
  std::int64_t submitted_task_count = 0;
  const auto first_task_only = [&](auto task_count, const auto& task) {
    submitted_task_count = static_cast<std::int64_t>(task_count);
    task(0);
  };
  to::assign(make_view(result, e.shape()), e, first_task_only);
  CHECK(submitted_task_count > 1);
  CHECK(result == to_vector(e));
}

TEST_CASE("threads: one expression may be evaluated from several threads concurrently") {
  auto codes = make_iota<std::uint8_t>(40 * 50 * 3);
  const auto resized = to::resize_bilinear(to::quantized(make_view(codes, {40, 50, 3}), {0.5F, 9}),
                                           {77, 91}, to::coords::half_pixel);
  const auto e = to::prelu(to::dequantize(to::concat(-1, to::quant{0.7F, 99}, resized, resized)),
                           floats{1, 2, 3, 4, 5, 6});
  std::vector<floats> results(8);
  thread_pool{4}(results.size(), [&](std::size_t i) { results[i] = to_vector(e); });
  CHECK(std::ranges::count(results, to_vector(e)) == 8);
}

#ifdef _OPENMP
TEST_CASE("threads: a count below 1 is rejected") {
  floats values{1, 2};
  CHECK_ERROR(to::assign(make_view(values, {2}), floats{3, 4}, to::threads{-3}), "thread", "-3");
  CHECK(values == floats{1, 2});
}
#endif

}  // namespace
}  // namespace harness
