#include "harness/strided_tensor.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "harness/dispatch_type.hpp"

namespace harness {
namespace {

using reference::as_index;
using reference::extents;
using reference::raw_value;
using reference::tensor;

// The size of a strided tensor's address range, and the offset of element 0 in it, in bytes.
struct address_range {
  std::size_t bytes = 0;
  std::size_t origin = 0;
};

address_range get_address_range(reference::element type, const extents& shape,
                                const extents& strides) {
  if (reference::element_count(shape) == 0) {
    return {};
  }
  std::int64_t low = 0;
  std::int64_t high = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? low : high) += (shape[axis] - 1) * strides[axis];
  }
  const auto size = reference::size_in_bytes(type);
  return {as_index((high - low + 1) * size), as_index(-low * size)};
}

template <class Visit>
void for_each_offset(const extents& shape, const extents& strides, Visit visit) {
  extents index(shape.size());
  std::int64_t offset = 0;
  for (auto remaining = reference::element_count(shape); remaining > 0; --remaining) {
    visit(offset);
    for (auto axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) {
        break;
      }
      offset -= shape[axis] * strides[axis];
      index[axis] = 0;
    }
  }
}

extents get_dense_strides(const extents& shape) {
  extents strides;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    strides.push_back(static_cast<std::int64_t>(reference::split_at(shape, axis).inner));
  }
  return strides;
}

bool is_constant_along(const tensor& x, std::size_t axis) {
  const auto [outer, extent, inner] = reference::split_at(x.shape, axis);
  for (std::size_t i = 0; i < x.elements.size(); ++i) {
    if ((i / inner) % extent != 0 && x.elements[i] != x.elements[i - inner]) {
      return false;
    }
  }
  return true;
}

extents random_strides(const tensor& x, role usage, random_generator& random) {
  extents inner_to_outer(x.shape.size());
  std::iota(inner_to_outer.rbegin(), inner_to_outer.rend(), 0);
  if (random.one_in(6)) {
    std::ranges::reverse(inner_to_outer);
  } else if (random.one_in(4)) {
    inner_to_outer = random.draw_permutation(x.shape.size());
  }
  extents strides(x.shape.size());
  std::int64_t span = 1;
  for (const auto axis_number : inner_to_outer) {
    const auto axis = as_index(axis_number);
    if (x.shape[axis] == 1 && random.one_in(2)) {
      strides[axis] = random.int_between(-3, 3);
    } else if (usage == role::destination || !is_constant_along(x, axis) || random.one_in(4)) {
      span += random.one_in(4) ? random.int_between(1, 3) : 0;
      strides[axis] = random.one_in(6) ? -span : span;
      span *= std::max<std::int64_t>(x.shape[axis], 1);
    }
  }
  return strides;
}

std::shared_ptr<guarded_pages> allocate_pages(std::size_t rows, std::size_t row_bytes,
                                              random_generator& random) {
  return std::make_shared<guarded_pages>(rows, row_bytes,
                                         static_cast<std::byte>(random.int_between(1, 255)));
}

std::byte* get_origin_at_guard(std::span<std::byte> row, address_range range, guard_side side) {
  return row.data() + (side == guard_side::before ? 0 : row.size() - range.bytes) + range.origin;
}

strided_tensor allocate(const tensor& x, const extents& strides, guard_side side,
                        random_generator& random) {
  const auto range = get_address_range(x.format.type, x.shape, strides);
  const auto pages = allocate_pages(1, range.bytes, random);
  return {pages, x.format, x.shape, strides, get_origin_at_guard(pages->row(0), range, side)};
}

// Each index of `axis` has pages of its own, so that even reading the gaps faults.
strided_tensor allocate_with_row_guards(const tensor& x, std::size_t axis, guard_side side,
                                        random_generator& random) {
  auto row_shape = x.shape;
  row_shape[axis] = 1;
  auto strides = get_dense_strides(row_shape);
  const auto range = get_address_range(x.format.type, row_shape, strides);
  const auto pages = allocate_pages(as_index(x.shape[axis]), range.bytes, random);
  strides[axis] =
      static_cast<std::int64_t>(pages->row_pitch()) / reference::size_in_bytes(x.format.type);
  return {pages, x.format, x.shape, strides, get_origin_at_guard(pages->row(0), range, side)};
}

}  // namespace

void strided_tensor::write(const std::vector<raw_value>& elements) const {
  dispatch_type(format.type, [&]<class T>(T) {
    auto next = elements.begin();
    for_each_offset(shape, strides, [&](std::int64_t offset) {
      const T value = from_raw<T>(*next++);
      std::memcpy(data + (offset * std::int64_t{sizeof(T)}), &value, sizeof(T));
    });
  });
}

std::vector<raw_value> strided_tensor::read() const {
  std::vector<raw_value> elements(as_index(reference::element_count(shape)));
  dispatch_type(format.type, [&]<class T>(T value) {
    auto next = elements.begin();
    for_each_offset(shape, strides, [&](std::int64_t offset) {
      std::memcpy(&value, data + (offset * std::int64_t{sizeof(T)}), sizeof(T));
      *next++ = to_raw(value);
    });
  });
  return elements;
}

strided_tensor allocate_dense(const tensor& x, guard_side side, random_generator& random) {
  return allocate(x, get_dense_strides(x.shape), side, random);
}

strided_tensor allocate_strided(const tensor& x, role usage, guard_side side,
                                random_generator& random) {
  constexpr std::int64_t max_guarded_rows = 16;
  if (!x.shape.empty() && random.one_in(8)) {
    const auto axis = random.index_below(x.shape.size());
    if (x.shape[axis] > 1 && x.shape[axis] <= max_guarded_rows) {
      return allocate_with_row_guards(x, axis, side, random);
    }
  }
  return allocate(x, random_strides(x, usage, random), side, random);
}

std::pair<strided_tensor, strided_tensor> allocate_overlapping(const tensor& input,
                                                               const tensor& destination,
                                                               random_generator& random) {
  const auto draw_strides = [&](const tensor& x, role usage) {
    return random.one_in(2) ? get_dense_strides(x.shape) : random_strides(x, usage, random);
  };
  const auto destination_strides = draw_strides(destination, role::destination);
  const bool same_strides = input.shape == destination.shape && !random.one_in(4);
  const auto input_strides = same_strides ? destination_strides : draw_strides(input, role::input);
  const auto input_range = get_address_range(input.format.type, input.shape, input_strides);
  const auto destination_range =
      get_address_range(destination.format.type, destination.shape, destination_strides);

  constexpr std::int64_t max_shift = 9;
  const auto pages = allocate_pages(
      1, std::max(input_range.bytes, destination_range.bytes) + (max_shift * sizeof(raw_value)),
      random);
  const auto make_shifted = [&](const tensor& x, const extents& strides, address_range range) {
    const auto shift = random.one_in(4) ? random.int_between(1, max_shift) : 0;
    std::byte* origin = get_origin_at_guard(pages->row(0), range, guard_side::before);
    return strided_tensor{pages, x.format, x.shape, strides,
                          origin + (shift * reference::size_in_bytes(x.format.type))};
  };
  auto strided_input = make_shifted(input, input_strides, input_range);
  return {std::move(strided_input),
          make_shifted(destination, destination_strides, destination_range)};
}

}  // namespace harness
