// Built with -fno-exceptions. Succeeds only if a bad axis reaches the error handler with its
// message.
#include <cstdlib>
#include <string_view>
#include <vector>

#include <tensorops/tensorops.hpp>

namespace to = tensorops;

int main(int argc, char** /*argv*/) {
  std::vector<float> x{-4, 2};
  to::assign(x, to::prelu(x, 0.5F));
  if (x != std::vector<float>{-2, 2}) {
    return EXIT_FAILURE;
  }
  // With an argument the default handler stays, and must print the message and abort.
  if (argc == 1) {
    to::set_error_handler([](const char* message) {
      std::_Exit(std::string_view(message).contains("concat") ? EXIT_SUCCESS : EXIT_FAILURE);
    });
  }
  static_cast<void>(to::concat(1, x, x));
  return EXIT_FAILURE;
}
