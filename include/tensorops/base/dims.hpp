// Shapes, strides and axis lists, and the checks that every op makes on them.
#pragma once

#include <tensorops/base/error.hpp>
#include <tensorops/base/index.hpp>

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <limits>
#include <type_traits>

namespace tensorops {

// Looser than std::ranges::range, which the shapes of some xtensor views do not satisfy.
template <class Range>
concept integer_range = requires(Range& range) {
  requires std::integral<std::remove_cvref_t<decltype(*std::begin(range))>>;
};

/// Up to `max_rank` 64-bit integers, stored inline.
class dims {
  // Lets one pair of braces mix integer types.
  struct entry {
    index_t value;

    template <std::integral Integer>
    TENSOROPS_PER_ISA entry(Integer n) : value(static_cast<index_t>(n)) {
      if (std::is_unsigned_v<Integer> && value < 0) fail("dims: ", n, " overflows 64 signed bits");
    }
  };

 public:
  using value_type = index_t;

  TENSOROPS_PER_ISA dims() = default;

  TENSOROPS_PER_ISA dims(std::initializer_list<entry> entries) {
    for (const entry e : entries) push_back(e.value);
  }

  template <integer_range Range>
    requires(!std::same_as<std::remove_cvref_t<Range>, dims>)
  TENSOROPS_PER_ISA dims(Range&& range) {
    for (const auto n : range) push_back(entry(n).value);
  }

  TENSOROPS_PER_ISA static dims filled(std::size_t size, index_t value) {
    dims result;
    for (std::size_t i = 0; i < size; ++i) result.push_back(value);
    return result;
  }

  TENSOROPS_PER_ISA void push_back(index_t value) {
    if (size_ >= max_rank) fail("dims: the value count exceeds max_rank 8");
    values_[size_++] = value;
  }

  // The bound tells the compiler what push_back enforces, or it warns about loops over the axes.
  TENSOROPS_PER_ISA [[nodiscard]] std::size_t size() const {
    return size_ < max_rank ? size_ : max_rank;
  }
  TENSOROPS_PER_ISA [[nodiscard]] bool empty() const { return size_ == 0; }
  TENSOROPS_PER_ISA [[nodiscard]] const index_t* data() const { return values_.data(); }
  TENSOROPS_PER_ISA [[nodiscard]] const index_t* begin() const { return values_.data(); }
  TENSOROPS_PER_ISA [[nodiscard]] const index_t* end() const { return values_.data() + size_; }
  TENSOROPS_PER_ISA index_t* begin() { return values_.data(); }
  TENSOROPS_PER_ISA index_t* end() { return values_.data() + size_; }

  TENSOROPS_PER_ISA index_t operator[](std::integral auto i) const {
    return values_[static_cast<std::size_t>(i)];
  }
  TENSOROPS_PER_ISA index_t& operator[](std::integral auto i) {
    return values_[static_cast<std::size_t>(i)];
  }

  TENSOROPS_PER_ISA friend bool operator==(const dims& a, const dims& b) {
    bool equal = a.size_ == b.size_;
    for (std::size_t i = 0; i < a.size_; ++i) equal &= a.values_[i] == b.values_[i];
    return equal;
  }

 private:
  per_axis values_{};
  std::size_t size_ = 0;
};

inline namespace TENSOROPS_ISA {

TENSOROPS_NOINLINE inline void append_text(text_buffer& text, const dims& values) {
  text.append("[");
  for (std::size_t i = 0; i < values.size(); ++i) text.append(i > 0 ? ", " : "", values[i]);
  text.append("]");
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const dims& values) {
  text_buffer text;
  text.append(values);
  return stream << text.c_str();
}

inline index_t element_count(const dims& shape) {
  index_t count = 1;
  for (const index_t extent : shape) {
    count *= extent;
    detail::prevent_vectorization();
  }
  return count;
}

/// `axis` counted from the front. It must be in [-rank, rank).
inline std::size_t checked_axis(const char* op, index_t axis, std::size_t rank) {
  const auto limit = static_cast<index_t>(rank);
  if (axis < -limit || axis >= limit) {
    fail(op, ": axis ", axis, " is outside [", -limit, ", ", limit, ")");
  }
  return static_cast<std::size_t>(axis < 0 ? axis + limit : axis);
}

}  // namespace TENSOROPS_ISA

namespace detail::inline TENSOROPS_ISA {

inline constexpr index_t max_index = std::numeric_limits<index_t>::max();

/// For a, b >= 0. Small factors, the usual case, need no division.
inline bool product_overflows(index_t a, index_t b) {
  return ((a | b) >> 31) != 0 && a != 0 && b > max_index / a;
}

/// Extents of 0 are skipped, so that the strides of an empty tensor fit as well.
inline void check_shape(const char* op, const dims& shape, index_t element_size) {
  index_t bytes = element_size;
  for (const index_t extent : shape) {
    if (extent < 0) fail(op, ": shape ", shape, " has a negative extent");
    if (product_overflows(bytes, extent)) fail(op, ": the size of shape ", shape, " overflows");
    bytes *= std::max<index_t>(extent, 1);
  }
}

/// Distinct axes, each counted from the front.
inline dims checked_axes(const char* op, const dims& axes, std::size_t rank) {
  dims result;
  for (const index_t given : axes) {
    const auto axis = static_cast<index_t>(checked_axis(op, given, rank));
    if (std::find(result.begin(), result.end(), axis) != result.end()) {
      fail(op, ": axes ", axes, " contain axis ", axis, " twice");
    }
    result.push_back(axis);
  }
  return result;
}

inline bool broadcasts_to(const dims& from, const dims& to) {
  if (from.size() > to.size()) return false;
  const std::size_t added = to.size() - from.size();
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] != 1 && from[axis] != to[axis + added]) return false;
  }
  return true;
}

/// The shape that NumPy's broadcasting gives.
inline dims common_shape(const char* op, const dims& a, const dims& b) {
  const dims& shorter = a.size() < b.size() ? a : b;
  dims shape = a.size() < b.size() ? b : a;
  const std::size_t added = shape.size() - shorter.size();
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    if (shape[axis + added] == 1) shape[axis + added] = shorter[axis];
  }
  if (!broadcasts_to(shorter, shape)) fail(op, ": shapes ", a, " and ", b, " do not broadcast");
  return shape;
}

}  // namespace detail::inline TENSOROPS_ISA
}  // namespace tensorops
