// lookup(x, table) is NumPy's table[x], for 8-bit x and a table of shape [256] or [256, C]. An int8
// index is read as uint8, which equals NumPy's negative indexing. The result has the table's type.
#pragma once

#include <tensorops/expression/fill_value.hpp>
#include <tensorops/nodes/lookup_cursor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

template <class Index>
struct lookup_op {
  static constexpr bool is_reusable = true;

  static cursor& open(workspace& w, const dims& shape, cursor& table, cursor& indices) {
    return open_lookup<Index>(w, shape, indices, table);
  }
};

inline dims get_lookup_shape(dims indices, const dims& table) {
  if (table.empty() || table.size() > 2 || table[0] != 256) {
    fail("lookup: table has shape ", table, ", but must be [256] or [256, C]");
  }
  if (table.size() == 1) return indices;
  if (indices.size() == max_rank) {
    fail("lookup: input rank 8 plus the table's channel axis exceeds max_rank 8");
  }
  indices.push_back(table[1]);
  return indices;
}

template <operand X, operand Table>
auto lookup(X&& x, Table&& table) {
  constexpr bool has_byte_indices = number<element_of<X>> && sizeof(element_of<X>) == 1;
  static_assert(has_byte_indices, "tensorops: lookup needs uint8 or int8 indices");
  using index = std::conditional_t<operand<X>, std::uint8_t, void>;  // defers the instantiation
  auto&& indices = hold(std::forward<X>(x));
  auto&& entries = hold(std::forward<Table>(table));
  const dims shape = get_lookup_shape(indices.shape(), entries.shape());
  return make_like("lookup", shape, lookup_op<index>{}, TENSOROPS_PASS(entries),
                   TENSOROPS_PASS(indices));
}

}  // namespace tensorops::inline TENSOROPS_ISA
