#include "image/reference.hpp"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

extents unravel_index(std::size_t flat_index, const extents& shape) {
  extents index(shape.size());
  for (auto axis = shape.size(); axis-- > 0; flat_index /= as_index(shape[axis])) {
    index[axis] = static_cast<std::int64_t>(flat_index % as_index(shape[axis]));
  }
  return index;
}

std::size_t ravel_index(const extents& index, const extents& shape) {
  std::int64_t flat_index = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    flat_index = (flat_index * shape[axis]) + index[axis];
  }
  return as_index(flat_index);
}

std::int64_t find_source_index(std::int64_t index, std::int64_t extent, pad_mode mode) {
  if (mode == pad_mode::edge || extent == 1) {
    return std::clamp<std::int64_t>(index, 0, extent - 1);
  }
  while (index < 0 || index >= extent) {
    if (mode == pad_mode::wrap) {
      index += index < 0 ? extent : -extent;
    } else {
      index = index < 0 ? -index : (2 * (extent - 1)) - index;
    }
  }
  return index;
}

tensor move_blocks(const tensor& x, std::int64_t block_size, depth_order order,
                   std::int64_t channel_axis, bool to_space) {
  const auto channel = axis_index(channel_axis, x.shape.size());
  const auto row = channel + 1 == x.shape.size() ? channel - 2 : channel + 1;
  const auto area = block_size * block_size;
  auto result = x;
  auto& shape = result.shape;
  shape[channel] = to_space ? shape[channel] / area : shape[channel] * area;
  for (const auto axis : {row, row + 1}) {
    shape[axis] = to_space ? shape[axis] * block_size : shape[axis] / block_size;
  }
  const auto& space_shape = to_space ? shape : x.shape;
  const auto& depth_shape = to_space ? x.shape : shape;
  for (std::size_t space = 0; space < x.elements.size(); ++space) {
    auto index = unravel_index(space, space_shape);
    const auto phase = (index[row] % block_size * block_size) + (index[row + 1] % block_size);
    index[channel] = order == depth_order::dcr ? (phase * space_shape[channel]) + index[channel]
                                               : (index[channel] * area) + phase;
    index[row] /= block_size;
    index[row + 1] /= block_size;
    const auto depth = ravel_index(index, depth_shape);
    result.elements[to_space ? space : depth] = x.elements[to_space ? depth : space];
  }
  return result;
}

}  // namespace

tensor pad(tensor x, const extents& before, const extents& after, pad_mode mode) {
  for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
    extents sources;
    for (auto index = -before[axis]; index < x.shape[axis] + after[axis]; ++index) {
      sources.push_back(find_source_index(index, x.shape[axis], mode));
    }
    x = take(x, axis, sources);
  }
  return x;
}

tensor pad(const tensor& x, const extents& before, const extents& after, const tensor& value) {
  auto shape = x.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] += before[axis] + after[axis];
  }
  auto result = broadcast_to(value, shape);
  result.format = x.format;
  for (std::size_t i = 0; i < x.elements.size(); ++i) {
    auto index = unravel_index(i, x.shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      index[axis] += before[axis];
    }
    result.elements[ravel_index(index, shape)] = x.elements[i];
  }
  return result;
}

approximation yuv_to_rgb(const tensor& y, const tensor& uv, color_space space) {
  using enum color_space;
  const bool is_601 = space == bt601_limited || space == bt601_full;
  const bool is_limited = space == bt601_limited || space == bt709_limited;
  const double red_weight = is_601 ? 0.299 : 0.2126;
  const double blue_weight = is_601 ? 0.114 : 0.0722;
  approximation result{y.format, {y.shape[0], y.shape[1], 3}, {}, {}};
  for (std::size_t i = 0; i < y.elements.size(); ++i) {
    auto index = unravel_index(i, y.shape);
    for (const std::size_t axis : {0U, 1U}) {
      index[axis] /= uv.shape[axis] == y.shape[axis] ? 1 : 2;
    }
    const auto get_chroma = [&](std::int64_t channel) {
      const auto code = uv.elements[ravel_index({index[0], index[1], channel}, uv.shape)];
      return static_cast<double>(code - 128) * (is_limited ? 255.0 / 224 : 1);
    };
    const auto code = static_cast<double>(y.elements[i]);
    const double luma = is_limited ? (code - 16) * 255 / 219 : code;
    const double red = luma + (2 * (1 - red_weight) * get_chroma(1));
    const double blue = luma + (2 * (1 - blue_weight) * get_chroma(0));
    const double green =
        (luma - (red_weight * red) - (blue_weight * blue)) / (1 - red_weight - blue_weight);
    for (const double value : {red, green, blue}) {
      result.values.push_back(std::clamp(value, 0.0, 255.0));
      result.tolerances.push_back(0.6);
    }
  }
  return result;
}

tensor argmax(element type, const tensor& x, std::int64_t axis) {
  const auto reduced = axis_index(axis, x.shape.size());
  const auto split = split_at(x.shape, reduced);
  const auto is_greater = [&](raw_value a, raw_value b) {
    if (x.format.type != element::float32) {
      return a > b;
    }
    return !std::isnan(raw_to_float(b)) &&
           (std::isnan(raw_to_float(a)) || raw_to_float(a) > raw_to_float(b));
  };
  tensor result{{type}, x.shape, {}};
  result.shape.erase(result.shape.begin() + static_cast<std::ptrdiff_t>(reduced));
  for (std::size_t outer = 0; outer < split.outer; ++outer) {
    for (std::size_t inner = 0; inner < split.inner; ++inner) {
      const auto get_element = [&](std::size_t k) {
        return x.elements[(((outer * split.extent) + k) * split.inner) + inner];
      };
      std::size_t best = 0;
      for (std::size_t k = 1; k < split.extent; ++k) {
        best = is_greater(get_element(k), get_element(best)) ? k : best;
      }
      result.elements.push_back(static_cast<raw_value>(best));
    }
  }
  return result;
}

tensor lookup(const tensor& x, const tensor& table) {
  tensor result{table.format, x.shape, {}};
  const auto channels = table.shape.size() == 2 ? table.shape[1] : 1;
  if (table.shape.size() == 2) {
    result.shape.push_back(channels);
  }
  for (const auto index : x.elements) {
    const auto entry = table.elements.begin() + ((index < 0 ? index + 256 : index) * channels);
    result.elements.insert(result.elements.end(), entry, entry + channels);
  }
  return result;
}

tensor depth_to_space(const tensor& x, std::int64_t block_size, depth_order order,
                      std::int64_t channel_axis) {
  return move_blocks(x, block_size, order, channel_axis, true);
}

tensor space_to_depth(const tensor& x, std::int64_t block_size, depth_order order,
                      std::int64_t channel_axis) {
  return move_blocks(x, block_size, order, channel_axis, false);
}

}  // namespace reference
