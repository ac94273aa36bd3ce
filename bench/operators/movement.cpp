// Operators that only move values.
#include <array>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/misc/xpad.hpp>
#include <xtensor/views/xbroadcast.hpp>

#include "../support/plain_xtensor.hpp"
#include "baselines.hpp"

namespace bench {

TEST_CASE("concat") {
  compare_with_xtensor<float>([](const auto& x) { return to::concat(3, x, x); },
                              [](const auto& x) { return xt::concatenate(xt::xtuple(x, x), 3); });
}

TEST_CASE("stack") {
  compare_with_xtensor<float, 5>([](const auto& x) { return to::stack(4, x, x); },
                                 [](const auto& x) { return xt::stack(xt::xtuple(x, x), 4); });
}

TEST_CASE("upsample") {
  compare_with_xtensor<float>([](const auto& x) { return to::upsample(x, {2, 2}, {1, 2}); },
                              [](const auto& x) { return plain::upsample(x); });
}

TEST_CASE("reshape, ones and multiply") {
  compare_with_xtensor<float>(
      [](const auto& x) {
        const auto expanded = to::reshape(x, {1, x.shape(1), 1, x.shape(2), 1, channels});
        return to::reshape(expanded * to::ones<float>({1, 1, 2, 1, 2, 1}),
                           {1, 2 * x.shape(1), 2 * x.shape(2), channels});
      },
      [](const auto& x) { return plain::upsample(x); });
}

TEST_CASE("resize_nearest") {
  const auto make_indices = [](std::size_t from) {
    const std::size_t to = from * 2 / 3;
    const xt::xtensor<std::size_t, 1> indices = xt::arange(to) * from / to;
    return xt::keep(indices);
  };
  compare_with_xtensor<u8>(
      [](const auto& x) {
        return to::resize_nearest(x, {x.shape(1) * 2 / 3, x.shape(2) * 2 / 3},
                                  to::coords::asymmetric);
      },
      [&](const auto& x) {
        return xt::view(x, xt::all(), make_indices(x.shape(1)), make_indices(x.shape(2)));
      });
}

TEST_CASE("transpose") {
  compare_with_xtensor<float>([](const auto& x) { return to::transpose(x, {0, 3, 1, 2}); },
                              [](const auto& x) { return xt::transpose(x, {0, 3, 1, 2}); });
}

TEST_CASE("broadcast_to") {
  const auto get_batched_shape = [](const auto& x) {
    return std::array<std::size_t, 4>{2, x.shape(1), x.shape(2), x.shape(3)};
  };
  compare_with_xtensor<float>(
      [&](const auto& x) { return to::broadcast_to(x, to::dims(get_batched_shape(x))); },
      [&](const auto& x) { return xt::broadcast(x, get_batched_shape(x)); });
}

TEST_CASE("slice") {
  compare_with_xtensor<float>(
      [](const auto& x) { return to::slice(x, 2, 0, -1, 2); },
      [](const auto& x) { return xt::view(x, xt::all(), xt::all(), xt::range(0, -1, 2)); });
}

TEST_CASE("flip") {
  compare_with_xtensor<u8>([](const auto& x) { return to::flip(x, 3); },
                           [](const auto& x) { return xt::flip(x, 3); });
}

TEST_CASE("pad") {
  const std::vector<std::vector<std::size_t>> widths{{0, 0}, {1, 1}, {1, 1}, {0, 0}};
  compare_with_xtensor<float>(
      [](const auto& x) { return to::pad(x, {0, 1, 1, 0}, {0, 1, 1, 0}, 0.0F); },
      [&](const auto& x) { return xt::pad(x, widths); });
}

}  // namespace bench
