#include "harness/checks.hpp"

namespace harness {
namespace {

// Upsampling as model graphs express it: insert an axis of extent 1 after each scaled axis,
// multiply by ones, and reshape.
expression reshape_multiply(const expression& x, const extents& scales, const extents& axes) {
  extents split;
  extents repeats;
  auto merged = x->value.shape;
  for (std::size_t axis = 0, next = 0; axis < merged.size(); ++axis) {
    split.push_back(merged[axis]);
    repeats.push_back(1);
    if (next < axes.size() && reference::as_index(axes[next]) == axis) {
      split.push_back(1);
      repeats.push_back(scales[next]);
      merged[axis] *= scales[next++];
    }
  }
  return reshape(times_ones(reshape(x, split), repeats), merged);
}

void check_both_forms(const expression& x, const extents& scales, const extents& axes) {
  const auto direct = upsample(x, scales, axes);
  const auto decomposed = reshape_multiply(x, scales, axes);
  check(direct);
  check(decomposed);
  CHECK(decomposed->value.shape == direct->value.shape);
  CHECK(decomposed->value.elements == direct->value.elements);
}

TEST_CASE("upsample: the cases of TensorFlow Lite") {
  random_generator random(1);
  for (const auto type : {float32, int32}) {
    for (const auto& shape : {extents{1, 10, 10, 64}, extents{3, 8, 32}}) {
      const auto x = uniform_input(random, {type}, shape, -10, 10);
      check_both_forms(x, {2, 2}, {1, 2});
      check_both_forms(x, {3, 4}, {1, 2});
      check_both_forms(x, {3}, {1});
    }
  }
}

TEST_CASE("upsample: each scale belongs to its axis, in any order") {
  for (const auto type : all_elements) {
    const auto x = input({type}, {2, 1}, {1, 2});
    check_values(upsample(x, {3, 2}, {-1, 0}), {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2});
    CHECK(upsample(x, {3, 2}, {-1, 0})->value.shape == extents{4, 3});
    check_values(upsample(x, {1}, {0}), {1, 2});
  }
}

TEST_CASE("upsample: all eight axes at once") {
  random_generator random(2);
  check(upsample(random_input(random, {uint8}, {2, 1, 2, 2, 1, 2, 1, 3}), extents(8, 2),
                 {0, 1, 2, 3, 4, 5, 6, 7}));
}

TEST_CASE("upsample: every channel count") {
  random_generator random(3);
  for (const auto& shape : get_image_shapes()) {
    const extents scales{random.int_between(1, 2), random.choose({2, 2, 3, 4, 5})};
    check(upsample(random_input(random, {uint8, {0.5F, 3}}, shape), scales, {0, 1}));
    const encoding format{random.choose({float32, float32, int16, int64})};
    check(reshape_multiply(uniform_input(random, format, shape, -999, 999), scales, {0, 1}));
  }
}

TEST_CASE("upsample: factors up to more than a vector, on the last axis") {
  random_generator random(4);
  for (std::int64_t scale = 1; scale <= 67; ++scale) {
    for (const auto type : {uint8, int16, float32, int64}) {
      const extents shape{2, random.int_between(1, 70)};
      check(upsample(random_input(random, {type}, shape), {scale}, {1}));
    }
  }
}

TEST_CASE("upsample: planes are doubled, at every width to beyond two vectors") {
  random_generator random(5);
  for (std::int64_t width = 1; width <= 70; ++width) {
    const encoding format{random.choose({uint8, int16, float32, int64})};
    check(upsample(random_input(random, format, {2, 5, width}), {2, 2}, {1, 2}));
  }
}

TEST_CASE("upsample: narrow images of many rows, dense and cropped") {
  random_generator random(6);
  for (const std::int64_t channels : {1, 3, 12}) {
    for (const std::int64_t width : {2, 6, 13}) {
      // More lines than one block of `line_staging` holds.
      const auto rows = (4096 / (width * channels)) + random.int_between(1, 9);
      const auto image = random_input(random, {uint8}, {2, rows, width + 1, channels});
      const extents scales{2, random.choose({2, 3, 8})};
      check(upsample(image, scales, {1, 2}));
      check(upsample(slice(image, 2, 0, width), scales, {1, 2}));
    }
  }
}

TEST_CASE("upsample: pixels of every size, by small and large factors") {
  random_generator random(7);
  for (std::int64_t channels = 1; channels <= 131; channels += channels < 35 ? 1 : 16) {
    for (const std::int64_t scale : {2, 8, 9}) {
      const extents shape{3, (128 / channels) + random.int_between(9, 16), channels};
      check(upsample(random_input(random, {uint8}, shape), {2, scale}, {0, 1}));
    }
  }
}

TEST_CASE("upsample: bad scales and axes are rejected") {
  const auto x = zeros({float32}, {2, 3});
  CHECK_REJECTED(upsample(x, {0}, {0}), "upsample", "0");
  CHECK_REJECTED(upsample(x, {-2}, {0}), "upsample", "-2");
  CHECK_REJECTED(upsample(x, {2}, {2}), "upsample", "axis");
  CHECK_REJECTED(upsample(x, {2, 2}, {1, -1}), "upsample", "ax");
  CHECK_REJECTED(upsample(x, {2, 2}, {1}), "upsample");
}

}  // namespace
}  // namespace harness
