// Image files for the examples, through libvips.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace example {

// Dense height x width x 3, in the BGR order that cameras and OpenCV deliver.
struct image {
  int height = 0;
  int width = 0;
  std::vector<std::uint8_t> bgr;
};

struct caption {
  std::string text;
  int x = 0;
  int y = 0;  // of the baseline
};

// read_image applies the EXIF orientation, expands grey and palette images, keeps the high byte of
// 16-bit samples, and drops alpha. Both functions throw std::runtime_error with the path and cause.
image read_image(const std::string& path);
void write_png(const std::string& path, const image& source, const std::vector<caption>& captions);

}  // namespace example
