// The direct path, against the general one. The property test erases all types, so it never
// takes the direct path.
#include <algorithm>
#include <cstring>

#include "harness/direct.hpp"
#include "harness/guarded_pages.hpp"

namespace harness {
namespace {

// A dense tensor that ends at a guard page.
template <class T>
class guarded_tensor {
 public:
  explicit guarded_tensor(const to::dims& shape, int first = -40)
      : count_(static_cast<std::size_t>(to::element_count(shape))),
        pages_(1, count_ * sizeof(T), std::byte{0}),
        view_(reinterpret_cast<T*>(pages_.row(0).data() + pages_.row(0).size()) - count_, shape) {
    for (std::size_t i = 0; i < count_; ++i) view_.data()[i] = static_cast<T>(first++ % 97);
  }

  [[nodiscard]] const to::view<T>& view() const { return view_; }

 private:
  std::size_t count_;
  guarded_pages pages_;
  to::view<T> view_;
};

// Returns whether the direct path took `e`.
template <class E>
bool check_against_general_path(const E& e) {
  using T = typename E::value_type;
  const guarded_tensor<T> out(e.shape());
  const bool is_direct = to::try_assign_directly(to::untyped_view<void>(out.view()), e);
  if (!is_direct) to::assign(out.view(), e);
  CHECK(to_vector(out.view()) == to_vector(to::any_operand<T, E::is_quantized>(e)));
  return is_direct;
}

TEST_CASE_TEMPLATE("direct path: elementwise operators, for every period", T, float, std::int8_t) {
  for (std::int64_t channels = 1; channels <= 70; ++channels) {
    for (const std::int64_t rows : {1, 2, 7}) {
      const guarded_tensor<T> x({rows, channels});
      const guarded_tensor<T> per_channel({channels}, 3);
      const guarded_tensor<T> per_row({rows, 1}, 5);
      CHECK(check_against_general_path(to::prelu(x.view(), per_channel.view())));
      CHECK(check_against_general_path(x.view() - x.view()));
      CHECK(check_against_general_path(x.view() * 3));
      CHECK(check_against_general_path(to::clamp(x.view(), -5, 9)));
      CHECK(check_against_general_path(x.view() - per_row.view()) == (rows == 1 || channels == 1));
      check_against_general_path(per_channel.view() - x.view());
      check_against_general_path(per_row.view() - per_channel.view());
    }
  }
}

TEST_CASE("direct path: quantize and dequantize") {
  const guarded_tensor<float> reals({3, 11});
  const guarded_tensor<std::int8_t> codes({3, 11});
  CHECK(check_against_general_path(to::quantize<std::uint8_t>(reals.view(), {0.3F, 100})));
  CHECK(check_against_general_path(to::dequantize(to::quantized(codes.view(), {0.3F, 7}))));
}

TEST_CASE_TEMPLATE("direct path: concat and stack on each axis", T, float, std::uint8_t) {
  for (std::int64_t extent = 0; extent <= 9; ++extent) {
    for (std::int64_t axis = 0; axis < 3; ++axis) {
      to::dims shape{2, 3, 4};
      const guarded_tensor<T> a(shape);
      shape[axis] = extent;
      const guarded_tensor<T> b(shape, 11);
      CHECK(check_against_general_path(to::concat(axis, a.view(), b.view(), a.view())) ==
            (extent > 0));
      check_against_general_path(to::stack(axis + 1, b.view(), b.view()));
    }
  }
}

TEST_CASE("direct path: overlapping and strided operands give the general result") {
  auto values = make_iota<float>(41);
  const to::view<float> head(values.data(), {40});
  const to::view<float> tail(&values[1], {40});
  to::assign(head, head * 2);
  CHECK(values[39] == 80);
  to::assign(tail, head + 1);
  CHECK(values[40] == 81);
  CHECK(values[2] == 5);
  to::assign(head, head - to::view<float>(values.data(), {1}));
  CHECK(values[39] == 77);
  floats four{1, 2, 3, 4};
  to::assign(four, to::concat(0, to::view<float>(&four[2], {2}), make_view(four, {2})));
  CHECK(four == floats{3, 4, 1, 2});
  CHECK(!check_against_general_path(to::view<float>(four.data(), {2}, {2}) * 2));
}

}  // namespace
}  // namespace harness
