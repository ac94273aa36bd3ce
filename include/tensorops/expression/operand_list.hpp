// A run-time list of operands, as one input of an expression.
#pragma once

#include <tensorops/expression/operand.hpp>

#include <array>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

namespace tensorops::inline TENSOROPS_ISA {

template <class Range>
concept operand_range =
    std::ranges::input_range<Range> && operand<std::ranges::range_reference_t<Range>>;

/// The operands of an owning rvalue range are moved, and those of any other range are borrowed.
template <class Range>
using listed_operand =
    std::conditional_t<std::is_lvalue_reference_v<Range> || std::ranges::borrowed_range<Range> ||
                           std::ranges::enable_view<std::remove_cvref_t<Range>>,
                       std::ranges::range_reference_t<Range>,
                       std::ranges::range_rvalue_reference_t<Range>>;

/// Short lists stay off the heap.
template <class Node>
class node_list {
 public:
  static constexpr bool contains_erased_nodes = has_erased_nodes<Node>;

  void push_back(Node node) {
    if (size_ < inline_nodes_.size()) {
      inline_nodes_[size_].emplace(std::move(node));
    } else {
      heap_nodes_.push_back(std::move(node));
    }
    ++size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  const Node& operator[](std::size_t i) const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the first size_ are set
    return i < inline_nodes_.size() ? *inline_nodes_[i] : heap_nodes_[i - inline_nodes_.size()];
  }

  std::span<cursor*> open(workspace& w) const {
    const std::span<cursor*> cursors = w.make_array<cursor*>(size_);
    for (std::size_t i = 0; i < size_; ++i) cursors[i] = &open_input(w, (*this)[i]);
    return cursors;
  }

  void visit_erased(demand parent, node_visitor& visitor) const {
    for (std::size_t i = 0; i < size_; ++i) visit_erased_nodes((*this)[i], parent, visitor);
  }

 private:
  std::array<std::optional<Node>, 8> inline_nodes_;
  std::vector<Node> heap_nodes_;
  std::size_t size_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
