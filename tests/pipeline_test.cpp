// Whole pipelines, and jobs large enough for threads, streaming stores and 64-bit offsets.
#include <cstring>

#include "harness/checks.hpp"
#include "harness/library.hpp"

namespace harness {
namespace {

expression make_preprocessing(random_generator& random) {
  const auto frame = random_input(random, {uint8}, {1, 108, 192, 3});
  const auto rgb = flip(slice(slice(frame, 1, 4, 101), 2, 7, 180), -1);
  const auto pixels = cast(float32, letterbox(rgb, {63, 65}, 114));
  const auto centered = arithmetic(pixels, '-', row({float32}, {123.7, 116.3, 103.5}));
  return transpose(arithmetic(centered, '/', row({float32}, {58.4, 57.1, 57.4})), {0, 3, 1, 2});
}

expression make_decoder_step(random_generator& random) {
  const auto deep = random_input(random, {int8, {0.11F, -3}}, {1, 10, 11, 24});
  const auto skip = random_input(random, {int8, {0.07F, 9}}, {1, 20, 22, 9});
  const auto concatenated =
      concat(-1, quant{0.1F, 0}, {resize_bilinear(deep, {20, 22}, coords::half_pixel), skip});
  return prelu(concatenated, random_input(random, {int8, {0.004F, 0}}, {33}), {0.09F, -20});
}

// One expression for each kind of root operator, since the root writes the destination.
expressions make_byte_cases(random_generator& random) {
  const auto image = random_input(random, {uint8, {0.1F, 100}}, {1, 31, 201, 3});
  const auto other = random_input(random, {uint8, {0.3F, 120}}, {1, 31, 201, 3});
  return {concat(1, {image, image}),
          concat(-1, quant{0.2F, 128}, {image, other}),
          upsample(image, {2, 2}, {1, 2}),
          resize_bilinear(image, {63, 401}, coords::half_pixel),
          prelu(image, random_input(random, {uint8, {0.01F, 128}}, {3}), {0.1F, 128}),
          transpose(image, {0, 3, 1, 2})};
}

expressions make_float_cases(random_generator& random) {
  const auto x = uniform_input(random, {float32}, {1, 9, 23, 67}, -9, 9);
  return {concat(2, {x, x}),
          concat(-1, {x, x}),
          upsample(x, {2, 3}, {1, 2}),
          resize_nearest(x, {20, 50}, coords::half_pixel),
          resize_bilinear(x, {20, 50}, coords::half_pixel),
          pad(x, {0, 1, 1, 0}, {0, 2, 2, 0}, 1),
          prelu(x, uniform_input(random, {float32}, {67}, -1, 1)),
          dequantize(random_input(random, {int8, {0.5F, 1}}, {1, 9, 23, 67}))};
}

void check_at_size(const expressions& cases, std::int64_t bytes, const run_options& options = {}) {
  for (const auto& item : cases) {
    const auto item_bytes =
        std::ssize(item->value.elements) * reference::size_in_bytes(item->value.format.type);
    CHECK_NOTHROW(verify_batch(item, 1 + (bytes / item_bytes), options));
  }
}

TEST_CASE("pipeline: camera frame to model input, and a decoder step") {
  random_generator random(1);
  const auto model_input = make_preprocessing(random);
  for (const auto& root :
       {model_input, quantize({int8, {0.02F, -14}}, model_input), make_decoder_step(random)}) {
    CHECK_NOTHROW(verify(root, random, 40));
  }
}

TEST_CASE("pipeline: results do not depend on the threads") {
  random_generator random(2);
  auto cases = make_byte_cases(random);
  cases.insert(
      cases.end(),
      {make_preprocessing(random), make_decoder_step(random),
       resize_antialiased(uniform_input(random, {float32}, {1, 50, 70, 3}, 0, 1), {21, 33})});
  for (const auto threads :
       {threading::openmp, threading::thread_pool, threading::reverse_order_pool}) {
    for (const int thread_count : {2, 7}) {
      check_at_size(cases, 1 << 20,
                    {.tile_bytes = 2048, .threads = threads, .thread_count = thread_count});
    }
  }
}

TEST_CASE("pipeline: streaming stores") {
  random_generator random(3);
  for (const auto threads : {threading::none, threading::thread_pool}) {
    const run_options options{.threads = threads, .thread_count = 2, .streaming_stores = true};
    check_at_size(make_byte_cases(random), 2 << 20, options);
    check_at_size(make_float_cases(random), 2 << 20, options);
    // Only long contiguous ranges use streaming stores. These have arbitrary alignment.
    for (const auto type : {uint8, float32}) {
      const auto odd =
          uniform_input(random, {type}, {1, 410'001 + (2 * random.int_below(32))}, 0, 255);
      check_at_size({concat(1, {odd, arithmetic(odd, '+', 1), odd}), upsample(odd, {3}, {1})},
                    1 << 20, options);
    }
  }
}

TEST_SUITE("huge") {
  constexpr std::int64_t beyond_32_bits = (std::int64_t{1} << 31) + (1 << 20);

  strided_tensor allocate_bytes(const extents& shape, random_generator& random) {
    return allocate_dense({{uint8}, shape, {}}, guard_side::after, random);
  }

  TEST_CASE("huge: outputs larger than any cache") {
    random_generator random(7);
    check_at_size(make_float_cases(random), 400 << 20);
  }

  TEST_CASE("huge: more than 2^31 elements") {
    random_generator random(4);
    check_at_size(make_byte_cases(random), beyond_32_bits);
  }

  TEST_CASE("huge: 32768 x 16385, upsampled 2 x 2") {
    random_generator random(5);
    const auto image = allocate_bytes({32768, 16385}, random);
    const auto result = allocate_bytes({65536, 32770}, random);
    const auto last = std::int64_t{32768} * 16385 - 1;
    std::memset(image.data, 0, reference::as_index(last));
    image.data[last] = std::byte{77};
    result.data[(4 * last) + 3] = std::byte{0};
    assign(result,
           upsample(zeros({uint8}, {1, 1}), {2, 2}, {0, 1})->build({make_view_operand(image)}), {});
    CHECK(result.data[(4 * last) + 3] == std::byte{77});
    CHECK(result.data[(4 * last) + 1] == std::byte{0});
  }

  TEST_CASE("huge: one axis longer than 2^31") {
    random_generator random(6);
    const auto x = allocate_bytes({beyond_32_bits}, random);
    const auto result = allocate_bytes({beyond_32_bits}, random);
    std::memset(x.data, 0, beyond_32_bits);
    x.data[0] = std::byte{1};
    x.data[beyond_32_bits - 1] = std::byte{2};
    const auto placeholder = zeros({uint8}, {1});
    const auto flipped = flip(placeholder, 0)->build({make_view_operand(x)});
    assign(result, arithmetic(placeholder, '+', 5)->build({flipped}), {});
    CHECK(result.data[0] == std::byte{7});
    CHECK(result.data[beyond_32_bits - 2] == std::byte{5});
    CHECK(result.data[beyond_32_bits - 1] == std::byte{6});
  }
}

}  // namespace
}  // namespace harness
