// Random nested expressions over random layouts, tile sizes and threads.
//
// To run one failing case again: TENSOROPS_TEST_SEED=<seed> TENSOROPS_TEST_CASES=1
#include "harness/checks.hpp"
#include "harness/random_expression.hpp"
#include "harness/small_stack.hpp"

namespace harness {
namespace {

void check_seeds(std::int64_t first, std::int64_t count) {
  for (auto seed = first; seed < first + count; ++seed) {
    // Both are printed only on a failure, which includes a fault on a guard page.
    CAPTURE(seed);
    INFO(describe_last_run());
    random_generator random(static_cast<std::uint64_t>(seed));
    CHECK_NOTHROW(verify(random_expression(random), random, 4));
  }
}

TEST_CASE("a random expression equals its unfused evaluation") {
  check_seeds(get_setting("TENSOROPS_TEST_SEED", 0),
              get_setting("TENSOROPS_TEST_CASES", scale_case_count(12000)));
}

TEST_CASE("evaluation fits a thread stack of 128 KB" * doctest::skip(TENSOROPS_TEST_SANITIZED)) {
  run_on_small_stack([] { check_seeds(1'000'000, scale_case_count(1000)); });
}

}  // namespace
}  // namespace harness
