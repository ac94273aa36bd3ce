// Assigns memory to intermediate results. A buffer is reused once its last reader has run.
#pragma once

#include <tensorops/nodes/memory_cursor.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace tensorops::inline TENSOROPS_ISA {

/// Records `stage_index` in each slot that `node` reads, unless a later stage reads it too.
inline void mark_readers(cursor& node, index_t stage_index) {
  if (!node.try_mark(stage_index)) return;
  if (const memory_cursor* values = memory_cursor::from(node)) {
    if (memory_slot* slot = values->get_slot()) {
      slot->last_reader = std::max(slot->last_reader, stage_index);
    }
  }
  for (cursor* input : node.inputs()) mark_readers(*input, stage_index);
}

/// Whether anything reads the stage's result.
inline bool is_live(const stage& current) {
  return current.output == nullptr || current.output->last_reader >= 0;
}

class intermediate_storage {
 public:
  /// Sets the address of each stage's output.
  TENSOROPS_NOINLINE void allocate(workspace& w, std::span<const stage> stages) {
    for (std::size_t index = stages.size(); index-- > 0;) {
      if (is_live(stages[index])) mark_readers(*stages[index].root, static_cast<index_t>(index));
    }
    const std::span<stage_entry> entries = w.make_array<stage_entry>(stages.size());
    std::ranges::fill(entries, stage_entry{});
    for (std::size_t index = 0; index + 1 < stages.size(); ++index) {
      const memory_slot& slot = *stages[index].output;
      if (slot.heap_bytes > 0 && slot.last_reader >= 0) {
        block* const acquired = entries[index].output = &acquire(w, slot.heap_bytes);
        acquired->next =
            std::exchange(entries[detail::to_size(slot.last_reader)].released, acquired);
      }
      for (block* released = entries[index].released; released != nullptr;) {
        block* const next = released->next;
        released->next = std::exchange(free_lists_[get_size_class(released->size)], released);
        released = next;
      }
    }
    for (const stage_entry& entry : entries) {
      if (entry.output == nullptr || entry.output->offset >= 0) continue;
      entry.output->offset = size_;
      if (entry.output->size > max_bytes - size_) {
        fail("assign: the intermediate results need more than ", max_bytes, " bytes");
      }
      size_ += detail::round_up(entry.output->size, arena::max_alignment);
    }
    std::byte* const data = storage_.reserve(size_);
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const block* const output = entries[index].output;
      if (output != nullptr) stages[index].output->address = data + output->offset;
    }
  }

  [[nodiscard]] index_t size() const { return size_; }

 private:
  static constexpr index_t max_bytes = index_t{1} << 40;

  struct block {
    index_t size = 0;
    index_t offset = -1;
    block* next = nullptr;
  };

  struct stage_entry {
    block* output = nullptr;
    block* released = nullptr;  // the blocks that this stage is the last to read
  };

  static std::size_t get_size_class(index_t size) {
    return detail::to_size(std::bit_width(detail::to_size(size)));
  }

  // The most recently freed block of a similar size, which is the likeliest to be in the cache.
  block& acquire(workspace& w, index_t size) {
    const std::size_t size_class = get_size_class(size);
    for (std::size_t index = size_class - 1; index <= size_class + 3; ++index) {
      block* const found = free_lists_[index];
      if (found == nullptr) continue;
      free_lists_[index] = found->next;
      found->size = std::max(found->size, size);
      return *found;
    }
    return w.make<block>(block{size});
  }

  std::array<block*, 68> free_lists_{};
  kernels::buffer<std::byte> storage_;
  index_t size_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
