// The C++ interface of the resizes, and the memory that they use.
#include "harness/direct.hpp"
#include "harness/heap.hpp"

namespace harness {
namespace {

TEST_CASE("resizes: default axes are rejected on a shape that looks channel-first") {
  auto values = make_iota<std::uint8_t>(std::size_t{3} * 16 * 16);
  for (const auto& shape : {to::dims{1, 3, 16, 16}, to::dims{1, 16, 48}}) {
    const auto x = make_view(values, shape);
    CHECK_ERROR(to::resize_bilinear(x, {4, 4}, to::coords::half_pixel), "{-2, -1}", "{-3, -2}");
    CHECK_ERROR(to::resize_nearest(x, {4, 4}, to::coords::half_pixel), "resize_nearest", "axes");
    CHECK_ERROR(to::resize_antialiased(x, {4, 4}), "resize_antialiased", "axes");
    CHECK_ERROR(to::letterbox(x, {4, 4}, 0), "letterbox", "axes");
    CHECK_ERROR(to::resize(x, {4, 4}, to::preset::pillow_bicubic), "resize", "axes");
    CHECK_ERROR(to::resize(x, to::scale_factors{2, 2}, {to::filter::cubic, to::coords::half_pixel}),
                "axes");
    CHECK_ERROR(to::center_crop(x, {4, 4}, to::crop_offset::floor), "center_crop", "axes");
  }
  const auto planes = make_view(values, {3, 16, 16});
  CHECK(to::letterbox(planes, {4, 4}, 0, {-2, -1}).shape() == to::dims{3, 4, 4});
  CHECK(to::letterbox(planes, {4, 4}, 0, {-3, -2}).shape() == to::dims{4, 4, 16});
  CHECK(to::letterbox(planes, {4, 8}, 0, {.stride = 4}, {1, 2}).shape() == to::dims{3, 4, 4});
  CHECK(to::letterbox(make_view(values, {3, 16, 15}), {4, 4}, 0).shape() == to::dims{4, 4, 15});
}

TEST_CASE("resize_options: the filter and the coords have no default") {
  static_assert(!std::is_default_constructible_v<to::resize_options>);
  static_assert(!std::is_constructible_v<to::resize_options, to::filter>);
  const to::resize_options options{.filter = to::filter::cubic, .coords = to::coords::asymmetric};
  CHECK(options.filter == to::filter::cubic);
  CHECK(options.cubic_coefficient == -0.75);
}

TEST_CASE("fit_shortest_edge: the longer side rounds down") {
  CHECK(to::fit_shortest_edge({480, 640}, 256) == to::dims{256, 341});
  CHECK(to::fit_shortest_edge({1920, 1080}, 224) == to::dims{398, 224});
  CHECK(to::fit_shortest_edge({7, 7}, 3) == to::dims{3, 3});
  CHECK_ERROR(to::fit_shortest_edge({0, 4}, 2), "fit_shortest_edge");
  CHECK_ERROR(to::fit_shortest_edge({4, 4, 3}, 2), "fit_shortest_edge");
  CHECK_ERROR(to::fit_shortest_edge({4, 4}, 0), "fit_shortest_edge");
  CHECK_ERROR(to::fit_shortest_edge({1, 1LL << 40}, 1LL << 40), "overflows");
}

TEST_CASE("resize: a crop of a huge result has small tables and buffers") {
  auto values = make_iota<std::uint8_t>(std::size_t{40} * 50 * 3);
  const auto image = make_view(values, {40, 50, 3});
  bytes crop(std::size_t{8} * 8 * 3);
  const auto check_crop = [&](const auto& resized) {
    CHECK(measure_heap_bytes([&] {
            to::assign(make_view(crop, {8, 8, 3}),
                       to::center_crop(resized, {8, 8}, to::crop_offset::floor));
          }) < 200'000);
  };
  for (const auto name :
       {to::preset::pillow_lanczos, to::preset::opencv_linear, to::preset::opencv_cubic}) {
    check_crop(to::resize(image, {1'000'000, 1'000'000}, name));
  }
  check_crop(to::resize_antialiased(image, {1'000'000, 1'000'000}));
}

TEST_CASE("resize: a plan allocates nothing, and keeps no rows from the previous run") {
  auto first = make_iota<std::uint8_t>(std::size_t{90} * 131 * 3);
  auto second = make_iota<std::uint8_t>(first.size(), 77);
  const to::dims shape{90, 131, 3};
  constexpr int preset_count = static_cast<int>(to::preset::opencv_area) + 1;
  for (int index = 0; index < preset_count; ++index) {
    for (const auto& size : {to::dims{9, 20}, to::dims{150, 200}}) {
      const auto build = [&](const auto& x) {
        const auto lazy = to::concat(1, x, x);
        return to::center_crop(to::resize(lazy, size, static_cast<to::preset>(index)), {5, 20},
                               to::crop_offset::floor);
      };
      bytes actual(std::size_t{5} * 20 * 3);
      const auto output = make_view(actual, {5, 20, 3});
      auto plan = to::make_plan(build, output, make_view(first, shape));
      for (auto* const frame : {&first, &second}) {
        CHECK(measure_heap_bytes([&] { plan.run(output, make_view(*frame, shape)); }) == 0);
        CHECK(actual == to_vector(build(make_view(*frame, shape))));
      }
    }
  }
}

}  // namespace
}  // namespace harness
