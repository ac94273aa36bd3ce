#include <algorithm>
#include <utility>

#include "reference/reference.hpp"

namespace reference {
namespace {

template <class SourceOf>
extents make_source_indices(std::int64_t extent, SourceOf source_of) {
  extents sources;
  for (std::int64_t i = 0; i < extent; ++i) {
    sources.push_back(source_of(i));
  }
  return sources;
}

void extend_to_rank(extents& shape, std::size_t rank) {
  while (shape.size() < rank) {
    shape.insert(shape.begin(), 1);
  }
}

}  // namespace

tensor take(const tensor& x, std::size_t axis, const extents& sources, raw_value fill) {
  const auto [outer, extent, inner] = split_at(x.shape, axis);
  tensor result{x.format, x.shape, {}};
  result.shape[axis] = std::ssize(sources);
  result.elements.reserve(outer * sources.size() * inner);
  for (std::size_t o = 0; o < outer; ++o) {
    for (const auto source : sources) {
      for (std::size_t i = 0; i < inner; ++i) {
        result.elements.push_back(
            source == no_source ? fill
                                : x.elements.at((((o * extent) + as_index(source)) * inner) + i));
      }
    }
  }
  return result;
}

tensor concat(std::int64_t axis, const std::vector<tensor>& inputs) {
  tensor result{inputs.at(0).format, inputs.at(0).shape, {}};
  const auto concat_axis = axis_index(axis, result.shape.size());
  const auto split = split_at(result.shape, concat_axis);
  result.shape[concat_axis] = 0;
  for (const auto& item : inputs) {
    result.shape[concat_axis] += item.shape.at(concat_axis);
  }
  for (std::size_t o = 0; o < split.outer; ++o) {
    for (const auto& item : inputs) {
      const auto block_size = as_index(item.shape[concat_axis]) * split.inner;
      for (std::size_t i = 0; i < block_size; ++i) {
        result.elements.push_back(item.elements.at((o * block_size) + i));
      }
    }
  }
  return result;
}

tensor stack(std::int64_t axis, std::vector<tensor> inputs) {
  for (auto& item : inputs) {
    const auto position = static_cast<std::ptrdiff_t>(axis_index(axis, item.shape.size() + 1));
    item.shape.insert(item.shape.begin() + position, 1);
  }
  return concat(axis, inputs);
}

tensor upsample(tensor x, const extents& scales, const extents& axes) {
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const auto axis = axis_index(axes[k], x.shape.size());
    const auto scale = scales.at(k);
    x = take(x, axis, make_source_indices(x.shape.at(axis) * scale, [&](std::int64_t i) {
               return i / scale;
             }));
  }
  return x;
}

tensor reshape(tensor x, extents shape) {
  const auto known_count = -element_count(shape);
  for (auto& extent : shape) {
    extent = extent == -1 ? element_count(x.shape) / known_count : extent;
  }
  x.shape = std::move(shape);
  return x;
}

tensor transpose(const tensor& x, const extents& order) {
  tensor result{x.format, {}, {}};
  std::vector<std::size_t> sources{0};
  for (const auto axis : order) {
    const auto split = split_at(x.shape, axis_index(axis, x.shape.size()));
    result.shape.push_back(static_cast<std::int64_t>(split.extent));
    for (const auto source : std::exchange(sources, {})) {
      for (std::size_t i = 0; i < split.extent; ++i) {
        sources.push_back(source + (i * split.inner));
      }
    }
  }
  for (const auto source : sources) {
    result.elements.push_back(x.elements.at(source));
  }
  return result;
}

tensor broadcast_to(tensor x, const extents& shape) {
  extend_to_rank(x.shape, shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (x.shape[axis] != shape[axis]) {
      x = take(x, axis, extents(as_index(shape[axis]), 0));
    }
  }
  return x;
}

extents broadcast_shape(extents left, extents right) {
  extend_to_rank(left, right.size());
  extend_to_rank(right, left.size());
  for (std::size_t axis = 0; axis < left.size(); ++axis) {
    left[axis] = left[axis] == 1 ? right[axis] : left[axis];
  }
  return left;
}

tensor slice(const tensor& x, std::int64_t axis, std::int64_t start, std::int64_t stop,
             std::int64_t step) {
  const auto sliced = axis_index(axis, x.shape.size());
  const auto extent = x.shape.at(sliced);
  const auto resolve = [&](std::int64_t bound) {
    const std::int64_t min_index = step > 0 ? 0 : -1;
    return std::clamp(bound < 0 ? bound + extent : bound, min_index, extent + min_index);
  };
  const auto bounded_step = std::clamp(step, -extent - 1, extent + 1);
  extents sources;
  for (auto i = resolve(start); step > 0 ? i < resolve(stop) : i > resolve(stop);
       i += bounded_step) {
    sources.push_back(i);
  }
  return take(x, sliced, sources);
}

tensor flip(const tensor& x, std::int64_t axis) {
  const auto flipped = axis_index(axis, x.shape.size());
  const auto extent = x.shape.at(flipped);
  return take(x, flipped,
              make_source_indices(extent, [&](std::int64_t i) { return extent - 1 - i; }));
}

tensor pad(tensor x, const extents& before, const extents& after, raw_value value) {
  for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
    const auto first = before.at(axis);
    const auto end = first + x.shape[axis];
    const auto source_of = [&](std::int64_t i) {
      return i >= first && i < end ? i - first : no_source;
    };
    x = take(x, axis, make_source_indices(end + after.at(axis), source_of), value);
  }
  return x;
}

}  // namespace reference
