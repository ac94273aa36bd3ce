// The operators that the fusion benchmarks combine.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "arena.hpp"

namespace bench {

inline constexpr auto half_pixel = to::coords::half_pixel;

// Maps an image of rows, columns and channels to another. Further inputs come from the arena.
template <class T>
struct stage {
  std::string name;
  std::function<to::any_expression<T>(const to::any_expression<T>&, arena&)> apply;
};

inline to::dims scale_size(const to::dims& shape, i64 percent) {
  return {(shape[0] * percent / 100) + 1, (shape[1] * percent / 100) + 1};
}

// depth_to_space with block size 2 if the channel count is a multiple of 4, and otherwise 1.
auto spread_channels(const auto& x) {
  const to::dims& shape = x.shape();
  const i64 side = shape[2] % 4 == 0 ? 2 : 1;
  const auto split = to::reshape(x, {shape[0], shape[1], side, side, -1});
  return to::reshape(to::transpose(split, {0, 2, 1, 3, 4}), {side * shape[0], side * shape[1], -1});
}

template <class T>
std::vector<stage<T>> make_stages() {
  using image = const to::any_expression<T>&;
  return {
      {"clamp", [](image x, arena&) { return to::clamp(x, T{1}, T{6}); }},
      {"gain", [](image x, arena& a) { return x * a.input<T>({x.shape()[2]}); }},
      {"sum", [](image x, arena& a) { return x + a.input<T>(x.shape()); }},
      {"mask", [](image x, arena& a) { return x * a.input<T>({x.shape()[0], x.shape()[1], 1}); }},
      {"concat", [](image x, arena& a) { return to::concat(2, x, a.input<T>(x.shape())); }},
      {"concat rows", [](image x, arena& a) { return to::concat(0, x, a.input<T>(x.shape())); }},
      {"pad", [](image x, arena&) { return to::pad(x, {1, 2, 0}, {2, 1, 0}, T{0}); }},
      {"upsample", [](image x, arena&) { return to::upsample(x, {2, 2}, {0, 1}); }},
      {"crop", [](image x, arena&) { return to::slice(x, 1, x.shape()[1] / 8, x.shape()[1]); }},
      {"subsample", [](image x, arena&) { return to::slice(x, 1, 0, x.shape()[1], 2); }},
      {"mirror", [](image x, arena&) { return to::flip(x, 1); }},
      {"flip channels", [](image x, arena&) { return to::flip(x, 2); }},
      {"transpose", [](image x, arena&) { return to::transpose(x, {1, 0, 2}); }},
      {"depth to space", [](image x, arena&) { return spread_channels(x); }},
      {"bilinear up",
       [](image x, arena&) {
         return to::resize_bilinear(x, scale_size(x.shape(), 170), half_pixel);
       }},
      {"bilinear down",
       [](image x, arena&) {
         return to::resize_bilinear(x, scale_size(x.shape(), 60), half_pixel);
       }},
      {"nearest",
       [](image x, arena&) {
         return to::resize_nearest(x, scale_size(x.shape(), 130), half_pixel);
       }},
      {"antialiased",
       [](image x, arena&) { return to::resize_antialiased(x, scale_size(x.shape(), 40)); }},
  };
}

}  // namespace bench
