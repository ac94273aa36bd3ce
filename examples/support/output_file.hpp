#pragma once

#include <cerrno>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

namespace example {

// Throws std::system_error with the path and cause. The stream is checked after close(), because a
// buffered write to a full disk fails only when it is flushed.
inline void write_file(const std::string& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (file) {
    file << content;
    file.close();
  }
  if (!file) throw std::system_error(errno, std::generic_category(), path + ": cannot be written");
}

}  // namespace example
