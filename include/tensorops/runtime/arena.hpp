// A bump allocator for objects that share one lifetime.
#pragma once

#include <tensorops/kernels/buffer.hpp>

#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA {

/// Fills the storage that it borrows, and then heap blocks. Destroys objects in reverse order.
class arena {
 public:
  static constexpr index_t max_alignment = 64;

  arena(std::byte* storage, index_t size)
      : storage_(storage), storage_size_(size), top_(storage), free_bytes_(size) {}

  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;
  ~arena() { clear(); }

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    constexpr bool has_destructor = !std::is_trivially_destructible_v<T>;
    void* const entry = has_destructor ? make_array<finalizer>(1).data() : nullptr;
    T* const object =
        new (static_cast<void*>(make_array<T>(1).data())) T(std::forward<Arguments>(arguments)...);
    if constexpr (has_destructor) {
      finalizers_ = new (entry) finalizer{[](void* p) { static_cast<T*>(p)->~T(); },
                                          static_cast<void*>(object), finalizers_};
    }
    return *object;
  }

  /// Uninitialized. Byte arrays are aligned for any element type.
  template <class T>
  std::span<T> make_array(std::size_t count) {
    static_assert(alignof(T) <= max_alignment);
    constexpr std::size_t alignment = sizeof(T) == 1 ? max_alignment : alignof(T);
    return {static_cast<T*>(allocate(static_cast<index_t>(count) * size_of<T>, alignment)), count};
  }

  [[nodiscard]] index_t get_free_bytes() const { return free_bytes_; }

  void clear() {
    while (finalizers_ != nullptr) {
      const finalizer entry = *finalizers_;  // it may lie in the block that it frees
      entry.destroy(entry.object);
      finalizers_ = entry.next;
    }
    top_ = storage_;
    free_bytes_ = storage_size_;
  }

 private:
  struct finalizer {
    void (*destroy)(void*);
    void* object;
    const finalizer* next;
  };

  // The start of a heap block.
  struct block_header {
    finalizer entry;
    kernels::buffer<std::byte> block;
  };

  void* allocate(index_t size, std::size_t alignment) {
    const auto padding =
        static_cast<index_t>((0 - reinterpret_cast<std::uintptr_t>(top_)) & (alignment - 1));
    if (padding + size > free_bytes_) return allocate_in_new_block(size);
    free_bytes_ -= padding + size;
    return std::exchange(top_, top_ + padding + size) + padding;
  }

  TENSOROPS_NOINLINE void* allocate_in_new_block(index_t size) {
    static_assert(size_of<block_header> <= max_alignment);
    constexpr index_t min_block_bytes = 64 * index_t{1024};
    kernels::buffer<std::byte> block;
    const index_t capacity = size > min_block_bytes ? size : min_block_bytes;
    std::byte* const start = block.reserve(max_alignment + capacity);
    const auto release = [](void* header) {
      const auto released = std::move(static_cast<block_header*>(header)->block);
    };
    finalizers_ =
        &(new (start) block_header{{release, start, finalizers_}, std::move(block)})->entry;
    top_ = start + max_alignment + size;
    free_bytes_ = capacity - size;
    return start + max_alignment;
  }

  std::byte* storage_;
  index_t storage_size_;
  std::byte* top_;
  index_t free_bytes_;
  const finalizer* finalizers_ = nullptr;
};

/// A singly linked list in an arena, in insertion order.
template <class T>
class arena_list {
  struct link {
    T value;
    link* next;
  };

 public:
  struct iterator {
    link* current;

    T& operator*() const { return current->value; }
    void operator++() { current = current->next; }
    bool operator==(const iterator&) const = default;
  };

  T& push_back(arena& storage, const T& value) {
    link& added = storage.make<link>(link{value, nullptr});
    (last_ != nullptr ? last_->next : first_) = &added;
    last_ = &added;
    ++size_;
    return added.value;
  }

  [[nodiscard]] iterator begin() const { return {first_}; }
  [[nodiscard]] iterator end() const { return {nullptr}; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  link* first_ = nullptr;
  link* last_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace tensorops::inline TENSOROPS_ISA
