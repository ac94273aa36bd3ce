// make_plan and plan::run. The property test runs every operator through a plan as well.
#include <algorithm>
#include <memory>
#include <optional>

#include "harness/counting_op.hpp"
#include "harness/guarded_pages.hpp"
#include "harness/heap.hpp"
#include "harness/thread_pool.hpp"

// Defines `roll`, exactly as the example does.
#define main run_own_operator_example
#include "../examples/own_operator.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

namespace harness {
namespace {

static_assert(std::is_nothrow_move_constructible_v<to::plan>);
static_assert(!std::is_copy_constructible_v<to::plan>);

constexpr auto subtract = [](auto a, auto b) { return a - b; };

auto preprocess(const auto& frame, const floats& mean) {
  const auto rgb = to::letterbox(to::flip(frame, -1), {160, 160}, 114);
  return to::transpose(to::cast<float>(rgb) / 255.0F - mean, {2, 0, 1});
}

TEST_CASE("plan: make_plan reads no input and writes no destination") {
  // Nothing is mapped at this address.
  const guarded_pages pages(1, 1, std::byte{0});
  std::byte* const guard_page = pages.row(0).data() + pages.row(0).size();
  const to::view<float> inaccessible(reinterpret_cast<float*>(guard_page), {2, 3});
  const to::view<float> inaccessible_row(inaccessible.data(), {3});
  to::plan plan = to::make_plan([](auto x, auto gain) { return x * (gain + 1); }, inaccessible,
                                inaccessible, inaccessible_row);
  auto x = make_iota<float>(6);
  floats out(6);
  plan.run(make_view(out, {2, 3}), make_view(x, {2, 3}), floats{0, 1, 2});
  CHECK(out == floats{1, 4, 9, 4, 10, 18});
}

TEST_CASE("plan: inputs that share an address stay distinct") {
  floats a{5, 7};
  floats out(2);
  to::plan plan = to::make_plan(subtract, a, a, a);
  plan.run(out, a, floats{1, 2});
  CHECK(out == floats{4, 5});
}

TEST_CASE("plan: captured operands are copied, also for workers that open later") {
  floats x(1 << 20, 1);
  floats out(x.size());
  auto offsets = std::make_unique<floats>(make_iota<float>(x.size()));
  to::plan plan = to::make_plan([&](auto input) { return input + *offsets; }, out, x);
  std::ranges::fill(*offsets, 0.0F);
  offsets.reset();
  plan.run(thread_pool{3}, out, x);
  CHECK(out == make_iota<float>(x.size(), 2));
}

TEST_CASE("plan: an input's values are never folded") {
  auto codes = make_iota<std::uint8_t>(1 << 15, 0);
  floats gain{2};
  bytes out(codes.size());
  const auto scale = [](auto x, auto factor) {
    return to::cast<std::uint8_t>(to::cast<float>(x) * factor);
  };
  to::plan plan = to::make_plan(scale, out, codes, gain);
  gain[0] = 0.5F;
  plan.run(out, codes, gain);
  CHECK(out[200] == 100);
}

TEST_CASE("plan: a range of tensors is one input") {
  std::vector<floats> parts{{1, 2}, {3}};
  floats out(3);
  to::plan plan = to::make_plan([](const auto& list) { return to::concat(0, list); }, out, parts);
  plan.run(out, std::vector<floats>{{4, 5}, {6}});
  CHECK(out == floats{4, 5, 6});
  CHECK_ERROR(plan.run(out, std::vector<floats>{{4, 5}}), "range of 1", "range of 2");
  CHECK_ERROR(plan.run(out, std::vector<floats>{{4, 5}, {6, 7}}), "input 0[1]", "[2]", "[1]");
  CHECK_ERROR(plan.run(out, floats{4, 5}), "one tensor", "range of 2");
}

TEST_CASE("plan: an argument that differs is an error that names both, before any write") {
  floats a(6, 1);
  floats out(6, 9);
  std::vector<std::int32_t> integers(6);
  const auto x = make_view(a, {2, 3});
  const auto y = make_view(out, {2, 3});
  to::plan plan = to::make_plan(subtract, y, x, x);
  CHECK_ERROR(plan.run(y, x, make_view(integers, {2, 3})), "input 1", "int32", "float32");
  CHECK_ERROR(plan.run(y, make_view(a, {3, 2}), x), "input 0", "[3, 2]", "[2, 3]");
  CHECK_ERROR(plan.run(y, x, to::view<float>(a.data(), {2, 3}, {1, 2})), "[1, 2]", "[3, 1]");
  CHECK_ERROR(plan.run(make_view(integers, {2, 3}), x, x), "destination", "int32", "float32");
  CHECK_ERROR(plan.run(out, x, x), "destination", "[6]", "[2, 3]");
  CHECK_ERROR(plan.run(y, x), "count is 1", "2");
  CHECK_ERROR(to::make_plan(subtract, out, x, x), "make_plan", "[6]", "[2, 3]");
  CHECK_ERROR(to::plan().run(y, x, x), "empty");
  CHECK(out == floats(6, 9));
  plan.run(y, x, x);
  CHECK(out == floats(6, 0));
}

TEST_CASE("plan: a placeholder cannot be evaluated outside its plan") {
  floats x{1};
  std::optional<to::any_expression<float>> escaped;
  const to::plan plan = to::make_plan([&](auto input) { return escaped.emplace(input); }, x, x);
  CHECK_ERROR(to_vector(escaped.value()), "outside its plan");
  CHECK_ERROR(to::make_plan([&](auto) { return escaped.value(); }, x, x), "outside its plan");
}

TEST_CASE("plan: it can be moved, and may have no inputs or an empty result") {
  floats out(2);
  to::plan plan;
  plan = to::make_plan([] { return to::ones<float>({2}) * 3; }, out);
  to::plan moved = std::move(plan);
  moved.run(out);
  CHECK(out == floats{3, 3});
  floats empty;
  CHECK_NOTHROW(to::make_plan(subtract, empty, empty, empty).run(empty, empty, empty));
}

TEST_CASE("plan: a destination that overlaps an input gives the result of assign") {
  auto a = make_iota<float>(1000);
  floats b(1000, 1);
  floats out(1000);
  to::plan elementwise = to::make_plan(subtract, out, a, b);
  CHECK(measure_heap_bytes([&] { elementwise.run(a, a, b); }) == 0);
  CHECK(a == make_iota<float>(1000, 0));
  to::make_plan([](auto x) { return x + to::flip(x, 0); }, out, a).run(a, a);
  CHECK(a == floats(1000, 999));
}

TEST_CASE("plan: a camera loop allocates nothing, on one thread or on a pool it has used before") {
  const floats mean{0.4F, 0.5F, 0.6F};
  const to::dims shape{270, 480, 3};
  auto frame = make_iota<std::uint8_t>(270 * 480 * 3);
  floats out(3 * 160 * 160);
  const auto planes = make_view(out, {3, 160, 160});
  to::plan plan = to::make_plan(
      to::tuning{.tile_bytes = 4096}, [&](auto x) { return preprocess(x, mean); }, planes,
      make_view(frame, shape));
  CHECK(measure_heap_bytes([&] { plan.run(planes, make_view(frame, shape)); }) == 0);
  std::size_t task_count = 0;
  const auto serial_pool = [&](std::size_t count, const auto& task) {
    task_count = count;
    while (count-- > 0) task(count);
  };
  plan.run(serial_pool, planes, make_view(frame, shape));
  CHECK(task_count > 1);
  for (int i = 0; i < 3; ++i) {
    auto next = make_iota<std::uint8_t>(frame.size(), static_cast<std::uint8_t>(50 * i));
    const auto expected = to_vector(preprocess(make_view(next, shape), mean));
    CHECK(measure_heap_bytes([&] { plan.run(serial_pool, planes, make_view(next, shape)); }) == 0);
    CHECK(out == expected);
    std::ranges::fill(out, 0.0F);
    plan.run(thread_pool{3}, planes, make_view(next, shape));
    CHECK(out == expected);
  }
}

TEST_CASE("plan: a user's operator is reopened for each run, without allocating") {
  evaluation_counts counts;
  floats x{1, 2};
  floats out(2);
  to::plan plan =
      to::make_plan([&](auto input) { return count_evaluations(input * 2, counts) + 1; }, out, x);
  CHECK(counts.opens == 0);
  for (int run = 1; run <= 200; ++run) {
    x[0] = static_cast<float>(run);
    CHECK(measure_heap_bytes([&] { plan.run(out, x); }) == 0);
    CHECK(out == floats{(2 * x[0]) + 1, 5});
    CHECK(counts.opens == run);
  }
}

TEST_CASE("plan: the example's operator works inside a plan") {
  floats x{1, -2, 3, -4};
  floats out(4);
  to::plan plan = to::make_plan([](auto v) { return roll(v * 2, 1, 0) + v; }, out, x);
  plan.run(out, floats{1, 2, 3, 4});
  CHECK(out == floats{9, 4, 7, 10});
}

TEST_CASE("plan: a second run during the first is an error") {
  floats x(1 << 20);
  to::plan plan = to::make_plan([](auto input) { return input + 1; }, x, x);
  const auto reentrant_pool = [&](std::size_t, const auto&) { plan.run(x, x); };
  CHECK_ERROR(plan.run(reentrant_pool, x, x), "already running");
  plan.run(x, x);
  CHECK(x.back() == 1);
}

}  // namespace
}  // namespace harness
