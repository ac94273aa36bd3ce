// Lets the manual's snippets check what the text says about them.
#pragma once

#include <cstdlib>
#include <iostream>
#include <source_location>

inline void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) {
    std::cerr << where.file_name() << ':' << where.line() << ": not what the manual says\n";
    std::exit(EXIT_FAILURE);
  }
}
