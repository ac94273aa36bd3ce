// The bridge to xtensor, in both directions.
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

#include <tensorops/tensorops.hpp>
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xfixed.hpp>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/core/xvectorize.hpp>
#include <xtensor/generators/xbuilder.hpp>
#include <xtensor/io/xio.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xstrided_view.hpp>
#include <xtensor/views/xview.hpp>

#include "harness/direct.hpp"

namespace harness {
namespace {

using array = xt::xarray<float>;
using column_major = xt::xarray<float, xt::layout_type::column_major>;

array make_2x3() { return {{1, -2, 3}, {-4, 5, -6}}; }

template <class Expression>
floats row_major(const Expression& x) {
  return {x.template begin<xt::layout_type::row_major>(),
          x.template end<xt::layout_type::row_major>()};
}

// The library must see the shape and values that xtensor's own iterators do.
template <class Operand>
void check_operand(const Operand& x) {
  const to::any_expression<float> e = to::flip(x, 0);
  CHECK(e.shape() == to::dims(x.shape()));
  CHECK(to_vector(to::flip(e, 0)) == row_major(x));
}

TEST_CASE("xtensor: containers and views with memory are operands") {
  array a = make_2x3();
  auto buffer = make_iota<float>(6);
  check_operand(a);
  check_operand(xt::xtensor<float, 2>(a));
  check_operand(xt::xtensor_fixed<float, xt::xshape<2, 3>>(a));
  check_operand(column_major(a));
  check_operand(xt::adapt(buffer, std::vector<std::size_t>{3, 1, 2}));
  check_operand(xt::view(a, 1, xt::range(1, 3)));
  check_operand(xt::view(a, xt::all(), xt::newaxis(), xt::range(2, xt::placeholders::_, -2)));
  check_operand(xt::strided_view(a, {xt::range(1, 2), xt::all()}));
  check_operand(xt::transpose(a));
  check_operand(array::from_shape({2, 0}));
  CHECK(to_vector(to::prelu(array(-4.0F), 0.5F)) == floats{-2});
}

TEST_CASE("xtensor: expressions without memory are operands") {
  array a = make_2x3();
  column_major columns = a;
  check_operand(a * 2.0F);
  check_operand(xt::reshape_view(a, {3, 2}));
  check_operand(xt::broadcast(a, {2, 2, 3}));
  check_operand(xt::view(a, xt::all(), xt::keep(2, 0)));
  check_operand(xt::flatten(columns));
  check_operand(xt::arange<float>(5000));
}

TEST_CASE("xtensor: containers are built from and assigned expressions") {
  array a = make_2x3();
  const floats expected{1, -1, 3, -2, 5, -3};
  const auto e = to::prelu(a, 0.5F);
  array built = e;
  const xt::xtensor<float, 2> fixed_rank = e;
  const column_major columns = e;
  CHECK(to::dims(built.shape()) == to::dims{2, 3});
  CHECK(row_major(built) == expected);
  CHECK(row_major(fixed_rank) == expected);
  CHECK(row_major(columns) == expected);
  CHECK(row_major(to::eval(e)) == expected);

  built = to::reshape(e, {6, 1, 1});
  CHECK(to::dims(built.shape()) == to::dims{6, 1, 1});
  CHECK(row_major(built) == expected);
  using rank_three = xt::xtensor<float, 3>;
  CHECK_ERROR([&] { const rank_three wrong = e; }(), "2", "3");

  const xt::xarray<std::uint8_t> codes = to::quantize<std::uint8_t>(a, {1, 10});
  CHECK(codes(1, 2) == 4);
}

TEST_CASE("xtensor: assign writes into containers and views, and never resizes them") {
  array a = make_2x3();
  to::assign(xt::view(a, xt::all(), 1), to::prelu(floats{-14, 8}, 0.5F));
  CHECK(row_major(a) == floats{1, -7, 3, -4, 8, -6});
  column_major columns = xt::zeros<float>({3, 2});
  to::assign(columns, to::transpose(a, {1, 0}));
  CHECK(row_major(columns) == floats{1, -4, -7, 8, 3, -6});
  CHECK_ERROR(to::assign(columns, to::flip(a, 0)), "assign");
  CHECK(row_major(columns) == floats{1, -4, -7, 8, 3, -6});
}

TEST_CASE("xtensor: the destination may be an operand") {
  array a{1, 2, 3, 4};
  to::assign(a, to::concat(0, xt::view(a, xt::range(2, 4)), xt::view(a, xt::range(0, 2))));
  CHECK(row_major(a) == floats{3, 4, 1, 2});
  a = to::concat(0, a, to::flip(a, 0));
  CHECK(row_major(a) == floats{3, 4, 1, 2, 2, 1, 4, 3});

  // The address range of a lazy xtensor expression is unknown.
  array long_row = xt::arange<float>(5000);
  const auto expected = row_major(xt::flip(long_row, 0));
  to::assign(long_row, to::prelu(xt::flip(long_row, 0) * 1.0F, 0.5F));
  CHECK(row_major(long_row) == expected);
}

TEST_CASE("xtensor: its operators and its stack do not hide those of tensorops") {
  array a = make_2x3();
  auto e = to::prelu(a, 0.5F);
  CHECK(to_vector(e + a) == floats{2, -3, 6, -6, 10, -9});
  CHECK(to_vector(a - e) == floats{0, -1, 0, -2, 0, -3});
  CHECK(to_vector(make_2x3() * e) == floats{1, 2, 9, 8, 25, 18});
  CHECK(to::stack(0, a, a).shape() == to::dims{2, 2, 3});
  static_assert(xt::is_xexpression<decltype(a + a)>::value);
  static_assert(!xt::is_xexpression<decltype(e)>::value);
}

TEST_CASE("xtensor: lvalues are borrowed, and rvalues and their lists are owned") {
  array a{1, 2};
  std::vector<array> list{array{3, 4}, array{5, 6}};
  const auto e =
      to::concat(0, a, array{7, 8}, to::concat(0, list), to::concat(0, std::vector<array>(list)));
  a(0) = list[0](0) = 0;
  const std::vector<array> heap_filler(16, array{99, 99});
  CHECK(to_vector(e) == floats{0, 2, 7, 8, 0, 4, 5, 6, 3, 4, 5, 6});
  CHECK_ERROR(to::flip(array::from_shape(std::vector<std::size_t>(9, 1)), 0), "8");
}

TEST_CASE("xtensor: as_xexpression feeds reducers, += and printing") {
  array a = make_2x3();
  const auto adaptor = to::as_xexpression(to::upsample(to::prelu(a, 0.5F), {1}, {0}));
  CHECK(xt::sum(adaptor)() == 3);
  array total = make_2x3();
  total += adaptor;
  CHECK(row_major(total) == floats{2, -3, 6, -6, 10, -9});
  a(0, 0) = 77;
  std::ostringstream printed;
  printed << adaptor;
  CHECK(printed.str().find("77") != std::string::npos);
}

TEST_CASE("threads: plain assign stays on the caller's thread") {
  std::mutex guard;
  std::set<std::thread::id> thread_ids;
  const auto record_thread = xt::vectorize([&](float value) {
    const std::scoped_lock lock(guard);
    thread_ids.insert(std::this_thread::get_id());
    return value;
  });
  const array x = xt::zeros<float>({512, 512});
  array y = x;
  const auto e = to::prelu(record_thread(x), 0.5F);
  to::assign(y, e);
  CHECK(thread_ids == std::set{std::this_thread::get_id()});
#ifdef _OPENMP
  to::assign(y, e, to::threads{2});
  CHECK(thread_ids.size() == 2);
#endif
}

TEST_CASE("xtensor: reshapes and broadcasts of dense arrays are read in place") {
  array a{{1, -2, 3}, {-4, 5, -6}};
  const auto check_in_place = [&](const auto& x) {
    CHECK(to::view_of(x).data() == a.data());
    check_operand(x);
  };
  check_in_place(xt::reshape_view(a, {3, 2}));
  check_in_place(xt::transpose(xt::reshape_view(a, {3, 2})));
  check_in_place(xt::flatten(a));
  check_in_place(xt::broadcast(a, {2, 2, 3}));
  check_operand(xt::reshape_view(xt::transpose(a), {6}));
  check_operand(xt::reshape_view(xt::view(a, xt::all(), xt::range(0, 2)), {4}));
  check_operand(xt::reshape_view(xt::view(a, 1), {3, 1}));
  check_operand(xt::reshape_view<xt::layout_type::column_major>(a, std::vector{3, 2}));
  check_operand(xt::broadcast(xt::view(a, xt::all(), xt::range(1, 2)), {2, 5}));
}

TEST_CASE("xtensor: a view converts to a container as a copy") {
  auto values = make_iota<float>(6);
  const array copy = make_view(values, {2, 3});
  const xt::xtensor<float, 1> column = to::view<const float>(values.data(), {2}, {3});
  values[0] = 9;
  CHECK(copy == array{{1, 2, 3}, {4, 5, 6}});
  CHECK(column == array{1, 4});
}

TEST_CASE("xtensor: a plan takes containers as inputs, and copies a captured lazy expression") {
  array x{1, 2};
  array out{0, 0};
  auto offsets = std::make_unique<array>(array{10, 20});
  const auto doubled = *offsets * 2.0F;
  to::plan plan = to::make_plan([&](auto input) { return input + doubled; }, out, x);
  offsets.reset();
  plan.run(out, array{3, 4});
  CHECK(out == array{23, 44});
}

}  // namespace
}  // namespace harness
