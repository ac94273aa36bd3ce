// Each rewrite, as plan::describe reports it. They only affect speed, so no other test notices if
// one stops firing.
#include <string>

#include "harness/direct.hpp"

namespace harness {
namespace {

constexpr auto half_pixel = to::coords::half_pixel;

// For a function of one input of T.
template <class T>
std::string describe(const to::dims& shape, const auto& function) {
  std::vector<T> input(static_cast<std::size_t>(to::element_count(shape)));
  const auto x = make_view(input, shape);
  auto output = to_vector(function(x));
  return to::make_plan(function, make_view(output, function(x).shape()), x).describe();
}

void check_contains(const std::string& text, std::initializer_list<const char*> fragments) {
  for (const std::string fragment : fragments) {
    CHECK_MESSAGE(text.contains(fragment), fragment << " is not in:\n" << text);
  }
}

TEST_CASE("describe: stages, nodes, kernels, tile shape and memory") {
  const auto text = describe<float>({4, 8}, [](auto x) { return to::prelu(x, 0.5F); });
  check_contains(text,
                 {"stage 0: tile shape [4, 8]\n  elementwise(prelu) [4, 8]\n    input [4, 8]\n"
                  "    constant [4, 8]\n",
                  "scratch bytes per thread: ", "intermediate bytes: 0\n"});
}

TEST_CASE("rewrite: fold_views") {
  const auto text = describe<float>(
      {4, 6}, [](auto x) { return to::flip(to::transpose(to::reshape(x, {2, 12}), {1, 0}), 0); });
  check_contains(text, {"\n  input [12, 2]\n", "fold_views=3"});
}

TEST_CASE("rewrite: fuse_elementwise") {
  const auto text = describe<float>({9}, [](auto x) { return to::clamp(x * 2, 0, 6) + x; });
  check_contains(text, {"elementwise(operator*, clamp, operator+)", "fuse_elementwise=2"});
}

TEST_CASE("rewrite: push_down_elementwise") {
  const auto text = describe<float>({2, 2, 64}, [](auto x) {
    const auto skip = to::ones<float>({4, 4, 64});
    return to::prelu(to::concat(-1, to::upsample(x, {2, 2}, {0, 1}), skip), 0.5F);
  });
  check_contains(text, {"\n  concat [4, 4, 128]\n    upsample [4, 4, 64]\n"
                        "      elementwise(prelu) [2, 2, 64]\n",
                        "push_down_elementwise=2"});
}

TEST_CASE("rewrite: fuse_suffix") {
  const floats mean{1, 2, 3};
  check_contains(
      describe<std::uint8_t>({5, 3}, [&](auto x) { return (to::cast<float>(x) - mean) * mean; }),
      {"elementwise(normalize)", "fuse_suffix=1"});
  check_contains(
      describe<std::uint8_t>({5, 3}, [&](auto x) { return (to::cast<float>(x) - mean) / mean; }),
      {"elementwise(standardize)", "fuse_suffix=1"});
}

TEST_CASE("rewrite: fit_byte_function") {
  check_contains(describe<std::uint8_t>({4096}, [](auto x) { return to::cast<float>(x) / 255; }),
                 {"elementwise(scale_bytes)", "fit_byte_function=1"});
  const floats mean{123.7F, 116.3F, 103.5F};
  const auto text = describe<std::uint8_t>({16384, 3}, [&](auto x) {
    return to::quantize<std::int8_t>((to::cast<float>(x) - mean) * 0.0173F, {0.0187F, -14});
  });
  check_contains(text, {"elementwise(affine_byte_map)", "fit_byte_function=1"});
}

TEST_CASE("rewrite: hoist_broadcast") {
  const floats gain{1, 2, 3};
  check_contains(describe<float>({9, 3}, [&](auto x) { return x * to::clamp(gain, 0, 2); }),
                 {"elementwise(operator*) [9, 3]\n    input [9, 3]\n    constant [9, 3]\n",
                  "hoist_broadcast=1"});
  check_contains(describe<float>({9, 3}, [](auto x) { return x * (to::slice(x, 0, 0, 1) + 1); }),
                 {"stage 1", "intermediate [9, 3]", "hoist_broadcast=1"});
}

TEST_CASE("rewrite: select_interleaved_layout") {
  const auto resize = [](auto x) { return to::resize_bilinear(x, {9, 9}, half_pixel, {1, 2}); };
  check_contains(
      describe<float>({16, 5, 5}, [&](auto x) { return to::transpose(resize(x), {1, 2, 0}); }),
      {"select_interleaved_layout=1"});
  CHECK(!describe<float>({16, 5, 5}, resize).contains("select_interleaved_layout"));
}

TEST_CASE("rewrite: materialize_shared, with buffers that are reused") {
  const auto text = describe<float>({1024}, [](auto x) {
    to::any_expression<float> e = x;
    for (int layer = 0; layer < 12; ++layer) e = e + to::prelu(e, 0.5F);
    return e;
  });
  check_contains(text, {"materialize_shared=11", "intermediate bytes: 8192\n"});
}

TEST_CASE("rewrite: materialize_out_of_order") {
  const auto shrink = [](const auto& x) {
    return to::resize_bilinear(x, {x.shape()[0] - 9, x.shape()[1] - 9}, half_pixel);
  };
  check_contains(describe<float>({90, 90}, [&](auto x) { return shrink(to::flip(shrink(x), 0)); }),
                 {"materialize_out_of_order=1"});
  CHECK(!describe<float>({90, 90}, [&](auto x) { return shrink(shrink(x)); }).contains("stage 1"));
  const auto text = describe<float>({60, 90}, [](auto x) {
    return to::transpose(to::reshape(to::transpose(x, {1, 0}), {60, 90}), {1, 0});
  });
  check_contains(text, {"materialize_out_of_order=1"});
}

TEST_CASE("rewrite: materialize_deep") {
  const auto text = describe<float>({1024}, [](auto x) {
    to::any_expression<float> e = x;
    for (int layer = 0; layer < 20; ++layer) e = to::flip(e, 0) + 1;
    return e;
  });
  check_contains(text, {"materialize_deep="});
}

}  // namespace
}  // namespace harness
