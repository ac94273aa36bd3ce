// reshape, transpose, broadcast_to, slice, flip and pad.
#include <algorithm>

#include "harness/checks.hpp"

namespace harness {
namespace {

expression make_2x3(element type = int32) { return input({type}, {2, 3}, {1, 2, 3, 4, 5, 6}); }

TEST_CASE("reshape: row-major, with one -1") {
  CHECK(reshape(make_2x3(), {3, -1})->value.shape == extents{3, 2});
  check_values(reshape(transpose(make_2x3(), {1, 0}), {-1}), {1, 4, 2, 5, 3, 6});
  check_values(reshape(row({float32}, {7}), {}), {7});
  check_values(reshape(zeros({float32}, {0, 3}), {5, -1}), {});
}

TEST_CASE("reshape: of a lazy operand, across its axes") {
  random_generator random(1);
  const auto x = random_input(random, {float32}, {6, 35, 4});
  for (const auto& lazy :
       {prelu(x, 0.5), flip(x, 1), concat(1, {slice(x, 1, 0, 9), slice(x, 1, 9, 35)})}) {
    for (const auto& shape :
         {extents{840}, {7, 120}, {4, 35, 6}, {2, 3, 5, 7, 2, 2}, {21, 1, 40}}) {
      check(reshape(lazy, shape));
      check(flip(reshape(lazy, shape), -1));
      check(slice(reshape(lazy, shape), -1, 1, 1000, 3));
    }
  }
}

TEST_CASE("transpose: every order of four axes") {
  check_values(transpose(make_2x3(), {-1, 0}), {1, 4, 2, 5, 3, 6});
  random_generator random(2);
  extents order{0, 1, 2, 3};
  do {
    for (const auto type : {uint8, int16, float32, int64}) {
      check(transpose(random_input(random, {type}, {2, 17, 33, 3}), order));
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("layout: to planes and back, flipped and padded, for every channel count") {
  random_generator random(3);
  for (const auto& shape : get_image_shapes()) {
    for (const auto type : {uint8, float32, random.choose({int16, int64})}) {
      const auto image = random_input(random, {type}, shape);
      const auto planes = transpose(image, {2, 0, 1});
      check(planes);
      check(transpose(input(planes->value), {1, 2, 0}));
      check(flip(image, random.choose({-1, -1, 1})));
      const extents before{0, random.int_below(3), random.int_below(2)};
      check(
          pad(image, before, {random.int_below(2), random.int_below(3), random.int_below(3)}, 114));
    }
  }
}

TEST_CASE("transpose: 90-degree rotations of pixels of every size, also to and from planes") {
  random_generator random(4);
  for (std::int64_t channels = 1; channels <= 17; ++channels) {
    const auto type = channels <= 9 ? random.choose({int16, float32, int64}) : uint8;
    for (const auto& image :
         {random_input(random, {uint8},
                       {random.int_between(60, 75), random.int_between(8, 40), channels}),
          random_input(random, {type},
                       {random.int_between(8, 25), random.int_between(60, 75), channels})}) {
      check(flip(transpose(image, {1, 0, 2}), random.int_below(3)));
      check(transpose(flip(image, random.int_below(3)), {2, 1, 0}));
      check(transpose(input(transpose(image, {2, 0, 1})->value), {2, 1, 0}));
    }
  }
}

TEST_CASE("slice: steps and channels of long rows, also transposed") {
  random_generator random(5);
  for (std::int64_t channels = 1; channels <= 9; ++channels) {
    for (const auto type : {uint8, random.choose({int16, float32})}) {
      const auto image = random_input(random, {type}, {9, random.int_between(130, 170), channels});
      const auto first = random.int_below(channels);
      for (const auto& sliced :
           {slice(image, 2, first, random.int_between(first + 1, channels)),
            slice(image, 1, random.int_below(3), 999, random.int_between(2, 4)),
            slice(clamp(image, 1, 99), 1, -1, 0, -2)}) {
        check(sliced);
        check(transpose(sliced, {2, 1, 0}));
      }
    }
  }
}

TEST_CASE("broadcast_to: new axes and axes of 1") {
  check_values(broadcast_to(input({uint8}, {2, 1}, {1, 2}), {2, 2, 2}), {1, 1, 2, 2, 1, 1, 2, 2});
  check_values(broadcast_to(input({float32}, {}, {3}), {2}), {3, 3});
  check_values(broadcast_to(row({float32}, {3}), {0}), {});
}

TEST_CASE("broadcast_to: long lines of pixels of every size") {
  random_generator random(6);
  for (std::int64_t channels = 1; channels <= 131; channels += channels < 35 ? 1 : 16) {
    const auto pixels = random_input(random, {uint8}, {2, 1, channels});
    for (const std::int64_t line_bytes : {300, 1500, 20'000}) {
      check(broadcast_to(pixels, {2, (line_bytes / channels) + random.int_below(9), channels}));
    }
  }
}

TEST_CASE("transpose: pixels of 3 and 6 bytes, at every remainder of a tile") {
  random_generator random(7);
  for (std::int64_t rows = 8; rows <= 36; ++rows) {
    for (const auto type : {uint8, int16}) {
      const auto columns = random.choose({8, 128, 256}) + random.int_below(8);
      check(transpose(random_input(random, {type}, {rows, columns, 3}), {1, 0, 2}));
      check(transpose(random_input(random, {type}, {columns, rows, 3}), {1, 0, 2}));
    }
  }
}

TEST_CASE("transpose: many short lines that are consecutive on only one side") {
  random_generator random(8);
  for (const std::int64_t width : {5, 9, 17, 24, 40}) {
    for (const auto type : {uint8, int16, float32}) {
      const auto rows = random.int_between(100, 260);
      const auto side = random.int_between(2, 3);
      check(transpose(random_input(random, {type}, {side, side, rows, width}), {2, 0, 3, 1}));
      check(transpose(random_input(random, {type}, {rows, side, width, side}), {1, 3, 0, 2}));
      check(transpose(random_input(random, {type}, {rows, width, side, 3}), {0, 2, 1, 3}));
      check(transpose(slice(random_input(random, {type}, {rows, width + 1, 3}), 1, 0, width),
                      {2, 0, 1}));
    }
  }
}

TEST_CASE("transpose: runs of every size to a few planes, in many lines") {
  random_generator random(9);
  for (std::int64_t run_bytes = 1; run_bytes <= 41; ++run_bytes) {
    const extents shape{random.int_between(15, 40), random.int_between(5, 50),
                        random.int_between(2, 5), run_bytes};
    const auto x = random_input(random, {uint8}, shape);
    check(transpose(x, {0, 2, 1, 3}));
    check(transpose(flip(x, random.int_between(1, 2)), {2, 0, 1, 3}));
  }
}

TEST_CASE("slice: Python's rules") {
  constexpr auto int64_max = std::numeric_limits<std::int64_t>::max();
  constexpr auto int64_min = std::numeric_limits<std::int64_t>::min();
  const auto x = row({int32}, {0, 1, 2, 3, 4});
  check_values(slice(x, 0, 1, -1), {1, 2, 3});
  check_values(slice(x, 0, -99, 99, 2), {0, 2, 4});
  check_values(slice(x, 0, 3, 1), {});
  check_values(slice(x, -1, 3, 0, -1), {3, 2, 1});
  check_values(slice(x, 0, 4, -1, -1), {});
  check_values(slice(x, 0, int64_max, int64_min, -2), {4, 2, 0});
  check_values(slice(x, 0, int64_min, int64_max, int64_max), {0});
  check_values(slice(x, 0, int64_max, int64_min, int64_min), {4});
  check_values(slice(slice(make_2x3(), 0, 1, int64_max, int64_max), 1, -1, int64_min, int64_min),
               {6});
  for (std::int64_t start = -7; start <= 7; ++start) {
    for (std::int64_t stop = -7; stop <= 7; ++stop) {
      for (const auto step : {-3, -1, 1, 2, 6}) {
        check(slice(x, 0, start, stop, step));
      }
    }
  }
}

TEST_CASE("flip and pad: values and codes") {
  for (const auto type : all_elements) {
    check_values(flip(make_2x3(type), -1), {3, 2, 1, 6, 5, 4});
    check_values(flip(make_2x3(type), 0), {4, 5, 6, 1, 2, 3});
    check_values(pad(make_2x3(type), {1, 0}, {0, 1}, 9), {9, 9, 9, 9, 1, 2, 3, 9, 4, 5, 6, 9});
    check_values(pad(zeros({type}, {0}), {1}, {1}, 9), {9, 9});
  }
  check_values(dequantize(pad(row({uint8, {0.5F, 100}}, {104}), {1}, {0}, 100)), {0, 2});
}

TEST_CASE("layout: bad shapes, orders and axes are rejected") {
  const auto x = make_2x3();
  CHECK_REJECTED(reshape(x, {8}), "reshape", "2", "3", "8");
  CHECK_REJECTED(reshape(x, {4, -1}), "reshape", "4");
  CHECK_REJECTED(reshape(x, {-1, -1}), "reshape", "-1");
  CHECK_REJECTED(reshape(x, {-2, -3}), "reshape", "-2");
  CHECK_REJECTED(reshape(zeros({int32}, {0}), {0, -1}), "reshape");
  CHECK_REJECTED(transpose(x, {0}), "transpose");
  CHECK_REJECTED(transpose(x, {1, -1}), "transpose");
  CHECK_REJECTED(transpose(x, {0, 2}), "transpose", "2");
  CHECK_REJECTED(broadcast_to(x, {2, 17}), "broadcast_to", "3", "17");
  CHECK_REJECTED(broadcast_to(x, {3}), "broadcast_to");
  CHECK_REJECTED(broadcast_to(x, {2, 1}), "broadcast_to");
  CHECK_REJECTED(broadcast_to(x, {-4, 2, 3}), "broadcast_to", "-4");
  CHECK_REJECTED(slice(x, 2, 0, 1), "slice", "axis", "2");
  CHECK_REJECTED(slice(x, 0, 0, 1, 0), "slice", "step");
  CHECK_REJECTED(flip(x, -3), "flip", "axis", "-3");
  CHECK_REJECTED(pad(x, {1}, {1, 1}, 0), "pad");
  CHECK_REJECTED(pad(x, {1, 1}, {1}, 0), "pad");
  CHECK_REJECTED(pad(x, {0, -1}, {0, 0}, 0), "pad", "-1");
}

}  // namespace
}  // namespace harness
