// The random expression generator, driven by libFuzzer. Run `scripts/test-variants fuzz`.
#include "harness/random_expression.hpp"

// A mismatch escapes as an exception, which ends the run with its message.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  harness::random_generator random({bytes, size});
  verify(random_expression(random), random, 2);
  return 0;
}
