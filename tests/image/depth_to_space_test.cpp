#include "harness/checks.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

using enum reference::depth_order;

TEST_CASE("depth_to_space: both orders, in both layouts") {
  const doubles channels{0, 1, 2, 3, 4, 5, 6, 7};
  const auto planar = input({int32}, {8, 1, 1}, channels);
  check_values(depth_to_space(planar, 2, dcr, 0), {0, 2, 4, 6, 1, 3, 5, 7});
  check_values(depth_to_space(planar, 2, crd, 0), channels);
  const auto interleaved = input({int32}, {1, 1, 8}, channels);
  check_values(depth_to_space(interleaved, 2, dcr, -1), channels);
  check_values(depth_to_space(interleaved, 2, crd, -1), {0, 4, 1, 5, 2, 6, 3, 7});
}

TEST_CASE("space_to_depth is the inverse of depth_to_space") {
  random_generator random(1);
  for (const encoding format : {encoding{int8, {0.5F, 1}}, encoding{int16}, encoding{float32}}) {
    for (const std::int64_t block : {1, 2, 3, 4}) {
      for (const std::int64_t channels : {1, 3, 4, 17}) {
        const auto order = random.choose({dcr, crd});
        const auto width = random.int_between(1, 70);
        const auto depth = channels * block * block;
        for (const std::int64_t axis : {1, 3}) {
          const auto x =
              random_input(random, format,
                           axis == 1 ? extents{2, depth, 2, width} : extents{2, 2, width, depth});
          const auto space = depth_to_space(x, block, order, axis);
          check(space);
          check(space_to_depth(input(space->value), block, order, axis));
          CHECK(space_to_depth(space, block, order, axis)->value.elements == x->value.elements);
        }
      }
    }
  }
}

TEST_CASE("depth_to_space: channels last, in many lines") {
  random_generator random(10);
  for (std::int64_t block = 2; block <= 5; ++block) {
    for (const std::int64_t channels : {2, 3, 4, 7, 9, 16, 17, 64}) {
      const extents shape{random.int_between(17, 35), random.int_between(2, 14),
                          channels * block * block};
      const auto x = random_input(random, {random.choose({uint8, uint8, float32})}, shape);
      const auto space = depth_to_space(x, block, crd, -1);
      check(space);
      check(space_to_depth(input(space->value), block, crd, -1));
      check(space_to_depth(transpose(input(space->value), {1, 0, 2}), block, crd, -1));
      check(depth_to_space(transpose(x, {1, 0, 2}), block, crd, -1));
    }
  }
}

TEST_CASE("space_to_depth: into the channels of a concat") {
  random_generator random(9);
  for (const std::int64_t channels : {3, 12, 32}) {
    const auto deep = space_to_depth(random_input(random, {uint8}, {20, 46, channels}), 2, crd, -1);
    check(concat(2, {deep, random_input(random, {uint8}, {10, 23, 40})}));
  }
}

TEST_CASE("depth_to_space: rank 8") {
  random_generator random(2);
  const auto x = random_input(random, {uint8}, {2, 2, 8, 2, 2, 2, 2, 4});
  for (const std::int64_t axis : {2, 7}) {
    check(depth_to_space(x, 2, dcr, axis));
    check(space_to_depth(x, 2, crd, axis));
  }
}

TEST_CASE("depth_to_space: invalid arguments") {
  const auto x = zeros({uint8}, {1, 6, 4, 3});
  CHECK_REJECTED(depth_to_space(x, 2, dcr, 1), "depth_to_space", "axis 1", "multiple of 4");
  CHECK_REJECTED(space_to_depth(x, 2, dcr, 1), "space_to_depth", "axis 3", "multiple of 2");
  CHECK_REJECTED(depth_to_space(x, 0, dcr, 1), "block_size 0");
  CHECK_REJECTED(depth_to_space(x, std::int64_t{1} << 32, dcr, 1), "overflow");
  CHECK_REJECTED(depth_to_space(x, 2, dcr, 2), "channel_axis 2", "two spatial axes");
  CHECK_REJECTED(depth_to_space(zeros({uint8}, {4, 4}), 2, dcr, 1), "two spatial axes");
  CHECK_REJECTED(depth_to_space(x, 2, dcr, 4), "axis 4");
  CHECK_REJECTED(depth_to_space(x, 1, static_cast<depth_order>(2), 1), "2 is not a depth_order");
}

}  // namespace
}  // namespace harness
