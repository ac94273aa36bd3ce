// Runs a camera pipeline with the best instruction set that the processor has, and prints its name
// and a checksum, which is the same for all of them.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

#include "preprocess.hpp"

int main() {
  std::vector<std::uint8_t> frame(720 * 1280 * 3);
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): a reproducible frame
  for (std::uint8_t& value : frame) value = static_cast<std::uint8_t>(generator());

  std::vector<std::int8_t> model_input(3 * 416 * 416);
  const std::string_view instruction_set =
      preprocess({frame.data(), {720, 1280, 3}}, {model_input.data(), {3, 416, 416}});

  std::uint64_t checksum = 0;
  for (const std::int8_t code : model_input) {
    checksum = (checksum * 31) + static_cast<std::uint8_t>(code);
  }
  std::cout << instruction_set << ' ' << checksum << '\n' << std::flush;
  return std::cout ? EXIT_SUCCESS : EXIT_FAILURE;
}
