// Compositions of two operators, at sizes where evaluation applies its rewrites.
#include <functional>

#include "harness/checks.hpp"

namespace harness {
namespace {

// Maps an image of rows, columns and channels to another.
using stage = std::function<expression(const expression&)>;

std::vector<stage> make_stages(random_generator& random) {
  using image = const expression&;
  const auto make_operand = [&random](image x, const extents& shape) {
    return uniform_input(random, x->value.format, shape, 0, 9);
  };
  const auto resized = [](image x, std::int64_t percent) {
    return extents{(x->value.shape[0] * percent / 100) + 1,
                   (x->value.shape[1] * percent / 100) + 1};
  };
  return {[](image x) { return clamp(x, 2, 7); },
          [=](image x) { return arithmetic(x, '*', make_operand(x, {x->value.shape[2]})); },
          [=](image x) { return arithmetic(make_operand(x, x->value.shape), '-', x); },
          [=](image x) { return arithmetic(x, '+', make_operand(x, {x->value.shape[1], 1})); },
          [=](image x) { return concat(2, {make_operand(x, x->value.shape), x}); },
          [=](image x) { return concat(0, {x, make_operand(x, x->value.shape)}); },
          [](image x) { return pad(x, {1, 2, 0}, {2, 1, 0}, 5); },
          [](image x) { return upsample(x, {2, 3}, {0, 1}); },
          [](image x) { return slice(x, 1, 1, x->value.shape[1], 2); },
          [](image x) { return flip(x, 1); },
          [](image x) { return flip(x, 2); },
          [](image x) { return transpose(x, {1, 0, 2}); },
          [](image x) { return transpose(x, {2, 0, 1}); },
          [](image x) { return reshape(x, {1, -1, x->value.shape[2]}); },
          [=](image x) { return resize_bilinear(x, resized(x, 150), coords::half_pixel); },
          [=](image x) { return resize_nearest(x, resized(x, 70), coords::half_pixel); },
          [=](image x) { return resize_antialiased(x, resized(x, 60)); }};
}

TEST_CASE("operator pairs: every composition of two operators") {
  random_generator random(1);
  const auto all = make_stages(random);
  for (const stage& outer : all) {
    for (const stage& inner : all) {
      const bool narrow = random.one_in(2);
      const extents shape = narrow ? extents{9, 23, 3} : extents{4, 5, 33};
      check(outer(inner(uniform_input(random, {random.choose({uint8, float32})}, shape, 0, 9))));
    }
  }
}

TEST_CASE("operator pairs: elementwise ops on a wide concat index each operand correctly") {
  random_generator random(2);
  const auto floats = [&](const extents& shape) {
    return uniform_input(random, {float32}, shape, -9, 9);
  };
  const auto neck = concat(2, {upsample(floats({2, 3, 40}), {2, 2}, {0, 1}), floats({4, 6, 33})});
  for (const auto& shape : {extents{}, {73}, {6, 1}, {4, 1, 73}, {4, 6, 73}}) {
    const auto activated = prelu(neck, floats(shape));
    CHECK_NOTHROW(verify(arithmetic(activated, '+', floats(shape)), random, 8));
    check(prelu(pad(activated, {1, 1, 0}, {1, 1, 0}, -2), floats({73})));
  }
  const auto deep = random_input(random, {int8, {0.11F, -3}}, {2, 2, 130});
  const auto skip = random_input(random, {int8, {0.07F, 9}}, {4, 4, 128});
  const auto concatenated = concat(2, quant{0.1F, 0}, {upsample(deep, {2, 2}, {0, 1}), skip});
  check(prelu(concatenated, random_input(random, {int8, {0.004F, 0}}, {258}), {0.09F, -20}));
}

TEST_CASE("operator pairs: channels are flipped before a resize, after it, or both") {
  random_generator random(3);
  for (const auto& shape : {extents{5, 2, 3}, {5, 40, 2}, {5, 40, 3}, {5, 40, 4}, {3, 9, 20}}) {
    for (const auto type : {uint8, int16, float32}) {
      const auto x = uniform_input(random, {type}, shape, 0, 255);
      for (const auto& source : {x, flip(x, 2), clamp(x, 9, 200)}) {
        check(flip(resize_bilinear(source, {7, 29}, coords::half_pixel), 2));
        check(flip(resize_nearest(source, {7, 29}, coords::half_pixel), 2));
        check(flip(resize_antialiased(source, {3, 29}), 2));
      }
    }
  }
}

TEST_CASE("operator pairs: resize from planar input to interleaved output") {
  random_generator random(4);
  const auto planes = transpose(random_input(random, {uint8}, {19, 6, 21}), {1, 2, 0});
  for (const auto& resized :
       {resize_bilinear(planes, {9, 30}, coords::half_pixel), resize_antialiased(planes, {4, 9})}) {
    CHECK_NOTHROW(verify(resized, random, 6));
    CHECK_NOTHROW(
        verify(resize_nearest(cast(float32, resized), {5, 17}, coords::asymmetric), random, 6));
  }
}

TEST_CASE("operator pairs: tiles around a large resize exceed the stack buffer") {
  random_generator random(5);
  const auto letterboxed = letterbox(random_input(random, {uint8}, {30, 20, 3}), {250, 250}, 114);
  CHECK_NOTHROW(verify(transpose(cast(int16, letterboxed), {2, 0, 1}), random, 1));
}

}  // namespace
}  // namespace harness
