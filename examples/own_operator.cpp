// Adds an operator: roll(x, shift, axis), NumPy's cyclic shift. It takes any operand, fuses with
// the other operators, and works with strided destinations, overlap and threads, as they do.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <utility>

#include <tensorops/ops.hpp>

namespace to = tensorops;

namespace {

// The cursor answers "give me this box of your result". There is one per thread and evaluation.
class roll_cursor final : public to::cursor {
 public:
  // This base constructor says that the result reads `input` at other indices than its own.
  roll_cursor(to::workspace& w, to::cursor& input, std::size_t axis, to::index_t shift)
      : cursor(w, input.shape(), input), input_(input), axis_(axis), shift_(shift) {}

  // A box is at most two boxes of the input, which write themselves into the destination.
  void write(const to::box& part, const to::target& out) override {
    const to::index_t extent = shape()[axis_];
    to::box piece = part;
    for (to::index_t done = 0; done < part.count[axis_]; done += piece.count[axis_]) {
      piece.start[axis_] = (part.start[axis_] + done - shift_ % extent + extent) % extent;
      piece.count[axis_] = std::min(part.count[axis_] - done, extent - piece.start[axis_]);
      input_.write(piece, {out.data + done * out.strides[axis_], out.strides});
    }
  }

 private:
  to::cursor& input_;
  std::size_t axis_;
  to::index_t shift_;
};

// The op holds the parameters. It is never opened for an empty result.
struct roll_op {
  std::size_t axis;
  to::index_t shift;

  to::cursor& open(to::workspace& w, const to::dims& /*shape*/, to::cursor& input) const {
    return w.make<roll_cursor>(w, input, axis, shift);
  }
};

// The function checks the parameters, and gives the result's shape.
template <to::operand X>
auto roll(X&& x, to::index_t shift, to::index_t axis) {
  auto&& input = to::hold(std::forward<X>(x));
  const roll_op op{to::checked_axis("roll", axis, input.shape().size()), shift};
  return to::make_like("roll", input.shape(), op, std::forward<decltype(input)>(input));
}

}  // namespace

int main() {
  std::array<float, 6> values{1, -2, 3, -4, 5, -6};
  const to::view<float> matrix(values.data(), {2, 3});
  to::assign(matrix, roll(roll(to::prelu(matrix, 0.5f), 1, -1), -1, 0) * 2.0f);

  for (const float value : values) std::printf("%g ", static_cast<double>(value));
  std::puts("");
  return values == std::array<float, 6>{-6, -4, 10, 6, 2, -2} ? 0 : 1;
}
