// Deep and shared graphs of any_expression: their results, cost and stack.
#include <array>
#include <functional>
#include <random>

#include "harness/counting_op.hpp"
#include "harness/heap.hpp"
#include "harness/settings.hpp"
#include "harness/small_stack.hpp"
#include "harness/thread_pool.hpp"

namespace harness {
namespace {

using graph = to::any_expression<float>;
using layer = graph (*)(const graph& x, const graph& earlier);

constexpr auto half_pixel = to::coords::half_pixel;

// Each keeps the shape [n, n, 2].
constexpr std::array<layer, 12> layers{
    [](const graph& x, const graph& earlier) -> graph { return (x + earlier) * 0.5F; },
    [](const graph& x, const graph& earlier) -> graph { return earlier * 0.5F - x; },
    [](const graph& x, const graph&) -> graph { return to::clamp(x + to::prelu(x, 0.5F), -9, 9); },
    [](const graph& x, const graph&) -> graph { return to::transpose(x, {1, 0, 2}); },
    [](const graph& x, const graph&) -> graph { return to::flip(x, 0); },
    [](const graph& x, const graph&) -> graph {
      return to::reshape(to::transpose(x, {2, 0, 1}), x.shape());
    },
    [](const graph& x, const graph& earlier) -> graph {
      return to::concat(2, to::slice(x, 2, 1, 2), to::slice(earlier, 2, 0, 1));
    },
    [](const graph& x, const graph& earlier) -> graph { return x - to::slice(earlier, 1, 0, 1); },
    [](const graph& x, const graph&) -> graph {
      return to::pad(to::slice(to::slice(x, 0, 0, -1), 1, 1, 999), {1, 0, 0}, {0, 1, 0}, 3);
    },
    [](const graph& x, const graph&) -> graph {
      return to::slice(to::upsample(x, {2}, {1}), 1, 1, 999, 2);
    },
    [](const graph& x, const graph&) -> graph {
      return to::resize_bilinear(to::slice(x, 0, 1, 999), {x.shape()[0], x.shape()[1]}, half_pixel);
    },
    [](const graph& x, const graph&) -> graph {
      return to::resize_antialiased(to::concat(0, x, x), {x.shape()[0], x.shape()[1]});
    }};

// Draws a graph in which any layer may also read an earlier one. `finish` is applied to each layer.
graph draw_graph(const graph& input, std::uint64_t seed,
                 const std::function<graph(graph)>& finish) {
  std::mt19937_64 random(seed);
  std::vector<graph> nodes{input};
  const std::size_t kinds = 2 + (random() % (layers.size() - 1));
  const std::size_t first_kind = random() % layers.size();
  for (auto depth = 1 + (random() % 40); depth > 0; --depth) {
    const layer apply = layers.at((first_kind + (random() % kinds)) % layers.size());
    nodes.push_back(finish(apply(nodes.back(), nodes[random() % nodes.size()])));
  }
  return random() % 4 == 0 ? graph(to::slice(nodes.back(), 0, 1, 2)) : nodes.back();
}

graph evaluate_now(const graph& e) { return to::reshape(to_vector(e), e.shape()); }

TEST_CASE("graph: a random graph gives the result of its layers evaluated one at a time") {
  run_on_small_stack([] {
    for (std::int64_t seed = 0; seed < scale_case_count(400); ++seed) {
      CAPTURE(seed);
      const std::int64_t side = std::array{3, 17, 40}.at(static_cast<std::size_t>(seed % 3));
      auto values = make_iota<float>(static_cast<std::size_t>(2 * side * side), -50);
      const auto x = make_view(values, {side, side, 2});
      const auto draw = [seed](const graph& input, const auto& finish) {
        return draw_graph(input, static_cast<std::uint64_t>(seed), finish);
      };
      const floats expected = to_vector(draw(x, evaluate_now));
      const graph fused = draw(x, std::identity{});
      CHECK(to_vector(fused) == expected);

      floats result(expected.size());
      const auto out = make_view(result, fused.shape());
      const to::tuning small_tiles{.tile_bytes = 64};
      to::assign(out, fused, thread_pool{2}, small_tiles);
      CHECK(result == expected);

      to::plan plan =
          to::make_plan([&](auto input) { return draw(input, std::identity{}); }, out, x);
      std::ranges::fill(result, 0.0F);
      CHECK(measure_heap_bytes([&] { plan.run(out, x); }) == 0);
      CHECK(result == expected);

      if (fused.shape() != x.shape()) continue;
      to::assign(x, fused);
      CHECK(values == expected);
    }
  });
}

TEST_CASE("graph: a shared subexpression is evaluated once") {
  floats values(3000, 1);
  evaluation_counts counts;
  const graph shared = count_evaluations(make_view(values, {3000}), counts);
  SUBCASE("by elementwise consumers") {
    graph e = shared;
    for (int i = 0; i < 20; ++i) e = e + e;
    CHECK(to_vector(e) == floats(3000, 0x1p20F));
  }
  SUBCASE("by consumers of disjoint parts") {
    CHECK(to_vector(to::slice(shared, 0, 0, 1500) + to::slice(shared, 0, 1500, 3000))[0] == 2);
  }
  CHECK(counts.elements == 3000);
}

TEST_CASE("graph: a small part of a huge shared subexpression costs only that part") {
  evaluation_counts counts;
  const graph huge = count_evaluations(to::ones<float>({std::int64_t{1} << 40}), counts);
  CHECK(to_vector(to::slice(huge + huge, 0, 5, 7)) == floats{2, 2});
  CHECK(counts.elements == 4);
}

TEST_CASE("graph: a small part of a deep shared graph does not take exponential time") {
  floats values(1 << 16, 1);
  evaluation_counts counts;
  graph e = count_evaluations(make_view(values, {1 << 16}), counts);
  for (int i = 0; i < 60; ++i) e = e + e;
  CHECK(to_vector(to::slice(e, 0, 0, 1)) == floats{0x1p60F});
  CHECK(counts.elements <= 1 << 16);
}

std::size_t measure_chain_heap_bytes(int depth) {
  floats values(1000, 0);
  graph e = make_view(values, {1000});
  for (int i = 0; i < depth; ++i) e = to::flip(e, 0) + e * 0 + 1;
  return measure_heap_bytes(
      [&] { CHECK(to_vector(e) == floats(1000, static_cast<float>(depth))); });
}

TEST_CASE("graph: memory is linear in the number of nodes") {
  CHECK(measure_chain_heap_bytes(2000) <= 12 * measure_chain_heap_bytes(200));
}

TEST_CASE("graph: building, evaluating and destroying the deepest graph fits a small stack") {
  run_on_small_stack([] {
    floats values{1, 2, 3};
    const auto v = make_view(values, {3});
    graph e = v;
    for (std::int64_t i = 0; i < to::max_expression_depth; ++i) e = v * 2 - e;
    CHECK(to_vector(e) == values);
    CHECK_ERROR(graph(e + 1), "depth", "65536");
  });
}

TEST_CASE("graph: long chains of each layer fit a small stack") {
  run_on_small_stack([] {
    auto values = make_iota<float>(6 * 6 * 2, -30);
    for (const layer apply : layers) {
      const graph input = make_view(values, {6, 6, 2});
      graph fused = input * 1;
      graph staged = input;
      for (int i = 0; i < 100; ++i) {
        fused = apply(fused, input);
        staged = evaluate_now(apply(staged, input));
      }
      CHECK(to_vector(fused) == to_vector(staged));
    }
  });
}

TEST_CASE("threads: a small result of a large input stays on the calling thread") {
  bytes frame(1080 * 1920 * 3);
  bytes result(9 * 9 * 3);
  int pool_calls = 0;
  const auto pool = [&](std::size_t, const auto&) { ++pool_calls; };
  to::assign(make_view(result, {9, 9, 3}),
             to::resize_bilinear(make_view(frame, {1080, 1920, 3}), {9, 9}, half_pixel), pool);
  CHECK(pool_calls == 0);
}

}  // namespace
}  // namespace harness
