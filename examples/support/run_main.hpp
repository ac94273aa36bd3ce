#pragma once

#include <cstdio>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace example {

using arguments = std::vector<std::string>;

// Calls `body`, and turns an exception or a failed write to stdout into one line on stderr and
// exit status 1.
inline int run_main(void (*body)(const arguments&), int argc, char** argv) {
  try {
    body(arguments(argv + 1, argv + argc));
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("stdout: cannot be written");
    }
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}

}  // namespace example
