#include "harness/checks.hpp"
#include "image/ops.hpp"

namespace harness {
namespace {

TEST_CASE("lookup: a negative index counts from the end of the table") {
  check_values(lookup(row({int8}, {0, 127, -128, -1}), all_codes({uint8})), {0, 127, 128, 255});
  check_values(lookup(row({uint8}, {0, 255}), flip(all_codes({int8}), 0)), {127, -128});
}

TEST_CASE("lookup: every index, entry size and length") {
  random_generator random(1);
  for (const auto type : {uint8, int16, float32, int64}) {
    check(lookup(all_codes({uint8}), random_input(random, {type}, {256})));
    for (const std::int64_t channels : {0, 1, 2, 3, 4, 5, 9, 16, 37}) {
      const auto table = random_input(random, {type}, {256, channels});
      check(lookup(all_codes({int8}), table));
      for (const std::int64_t length : {1, 7, 9, 17, 33, 70}) {
        const auto pixels = lookup(random_input(random, {uint8}, {2, length}), table);
        check(pixels);
        check(transpose(pixels, {2, 0, 1}));
        check(slice(pixels, 2, 1, channels));
      }
    }
  }
}

TEST_CASE("lookup: the result has the quantization of the table") {
  const encoding format{int8, {0.25F, -3}};
  CHECK(lookup(row({uint8}, {1}), all_codes(format))->value.format == format);
}

TEST_CASE("lookup: invalid tables") {
  const auto x = row({uint8}, {1});
  CHECK_REJECTED(lookup(x, zeros({uint8}, {21, 3})), "lookup", "[21, 3]", "[256, C]");
  CHECK_REJECTED(lookup(x, zeros({uint8}, {256, 1, 3})), "[256, 1, 3]");
  CHECK_REJECTED(lookup(x, zeros({uint8}, {})), "table has shape []");
  CHECK_REJECTED(lookup(zeros({uint8}, extents(8, 1)), zeros({uint8}, {256, 3})), "max_rank");
}

}  // namespace
}  // namespace harness
