// Prints a digest of many integer results, which must be the same for every compiler and
// instruction set.
#include <cinttypes>
#include <cstdio>

#include "harness/library.hpp"
#include "harness/ops.hpp"
#include "harness/random_expression.hpp"
#include "harness/random_values.hpp"

namespace harness {
namespace {

class digest {
 public:
  void add(const expression& x) {
    if (x->value.format.type != element::float32) {
      for (const auto value : x->value.elements) {
        state_ = random_generator(state_ ^ static_cast<std::uint64_t>(value)).next_bits();
      }
    }
    for (const auto& child : x->children) {
      add(child);
    }
  }

  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

// Integer resizes, for which the reference allows a tolerance.
void add_resizes(digest& results, random_generator& random) {
  const auto type = random.choose({element::uint8, element::int8, element::int16});
  const auto channels = random.one_in(4) ? random.int_between(5, 67) : random.int_between(1, 4);
  const extents shape{random.int_between(1, 20), random.int_between(1, 150), channels};
  const extents size{random.int_between(1, 20), random.int_between(1, 150)};
  const auto image = random_input(random, {type}, shape);
  results.add(resize_bilinear(image, size, random_coords(random)));
  results.add(resize_antialiased(image, size));
}

}  // namespace
}  // namespace harness

int main() {
  harness::digest results;
  harness::random_generator random(1);
  for (int i = 0; i < 200; ++i) {
    add_resizes(results, random);
  }
  for (int i = 0; i < 1500; ++i) {
    results.add(random_expression(random, harness::float_resizes::excluded));
  }
  std::printf("%s %016" PRIx64 "\n", harness::describe_library_build().c_str(), results.value());
}
