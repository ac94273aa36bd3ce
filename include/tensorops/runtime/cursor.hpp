// The contract between operators: a cursor computes any box of its result on request.
#pragma once

#include <tensorops/runtime/scratch.hpp>

#include <initializer_list>
#include <span>

namespace tensorops::inline TENSOROPS_ISA {

class map_cursor;
class memory_cursor;

/// An elementwise operator that keeps the element size, and may move below the node that it reads.
class elementwise_work {
 public:
  [[nodiscard]] virtual bool varies_along(std::size_t axis) const = 0;

  /// Applies the operator to `input`, which supplies the node's indices from `start` on `axis`.
  [[nodiscard]] virtual cursor& apply_to(cursor& input, std::size_t axis, index_t start) const = 0;

 protected:
  ~elementwise_work() = default;
};

/// What the rewrites and the scheduler know about a cursor and everything below it.
struct cursor_traits {
  static constexpr int no_axis = -1;

  double work = 0;          // roughly, the bytes read and written for the whole result
  int depth = 0;            // of nested `write` calls, which bounds the use of stack and scratch
  int row_cache_depth = 0;  // the most cursors with a row cache on one path
  int row_axis = no_axis;   // along which ascending indices read those rows in order
  overlap destination_overlap = overlap::none;
  bool is_constant = true;    // the values can be computed at open time
  bool splits_boxes = false;  // boxes that are not row-major ranges fragment into many requests
  bool interleaves = false;  // it builds rows from short segments, which is only fast in dense ones
};

/// Which indices of its inputs an element of the result depends on.
enum class input_access : std::uint8_t { same_index, any_index };

/// One worker's instance of a node. Boxes may be requested in any order, and the values never
/// depend on how they are cut.
class cursor {
 public:
  cursor(const cursor&) = delete;
  cursor& operator=(const cursor&) = delete;

  /// Fills `out`, whose strides are in bytes, with the values in `region`, which may have any size.
  virtual void write(const box& region, const target& out) = 0;

  /// Returns the values in `region`. Those that have to be computed go into `storage`, laid out in
  /// `layout`, so the caller limits `region` to a tile, not counting the repeated axes.
  virtual source read(const box& region, const axis_order& layout, scratch& storage) {
    return read_dense(region, layout, storage);
  }

  /// The traversal order that this node prefers.
  [[nodiscard]] virtual axis_order order() const { return axis_order::row_major(shape().size()); }

  /// Axes along which `read` only repeats values, at no cost.
  [[nodiscard]] virtual axis_set repeated_axes() const { return {}; }

  /// Not null if this is an elementwise chain, which a parent may extend.
  virtual map_cursor* as_map() { return nullptr; }

  /// Returns true if this node has moved `work` to its inputs, and now computes its result.
  virtual bool try_push_down(const elementwise_work& /*work*/) { return false; }

  /// Announces the layout that most outputs of `write` will have. It reaches only cursors that have
  /// a row cache at or below them, and may not be called at all.
  virtual void set_output_layout(const axis_order& layout) {
    for (cursor* input : inputs_) {
      if (input->traits_.row_cache_depth > 0 && input->shape().size() == shape().size()) {
        input->set_output_layout(layout);
      }
    }
  }

  /// Plans call it once. It allocates all that any `write` could, so that runs allocate nothing.
  virtual void preallocate() {}

  /// Invalidates whatever depends on the values or addresses of the previous run.
  virtual void begin_run() {}

  source read_dense(const box& region, const axis_order& layout, scratch& storage) {
    const target values = storage.allocate(region.count, layout, element_size_);
    write(region, values);
    return as_source(values);
  }

  /// Whether reading a box of `count` into `layout` is a transpose. Repeated axes do not count.
  [[nodiscard]] TENSOROPS_NOINLINE bool is_transposed_in(const axis_order& layout,
                                                         dims count) const {
    const axis_set repeated = repeated_axes();
    for (const std::size_t axis : layout) count[axis] = repeated[axis] ? 1 : count[axis];
    return requires_transpose(order(), layout, count, element_size_);
  }

  /// Calls `visit(tile)` for tiles of `region` that suit reading this node into `layout`. They span
  /// the `free_axes`. A lazy node is traversed in its own order, and memory in the reader's.
  template <class Visit>
  void for_each_readable_tile(const box& region, const axis_order& layout, axis_set free_axes,
                              Visit visit) const {
    const bool follows_layout =
        memory_ != nullptr && repeated_axes().any() && !is_transposed_in(layout, region.count);
    const axis_order own = follows_layout ? layout : order();
    const axis_order& traversal = memory_ == nullptr ? own : layout;
    const dims tile_shape =
        select_tile_shape(region.count, traversal, memory_ == nullptr ? layout : own,
                          workspace_.tile_elements(element_size_), free_axes);
    for_each_tile(region, tile_shape, traversal, visit);
  }

  /// Not null if the whole result is in memory. Unless `is_constant()`, the address is only valid
  /// during a run.
  [[nodiscard]] const source* memory() const { return memory_; }
  [[nodiscard]] const dims& shape() const { return *shape_; }
  [[nodiscard]] index_t element_size() const { return element_size_; }
  [[nodiscard]] std::span<cursor* const> inputs() const { return inputs_; }
  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] const cursor_traits& traits() const { return traits_; }
  [[nodiscard]] bool is_constant() const { return traits_.is_constant; }
  [[nodiscard]] overlap destination_overlap() const { return traits_.destination_overlap; }

  /// For traversals of shared subtrees. Returns false if `mark` was also the previous mark.
  bool try_mark(index_t mark) { return std::exchange(mark_, mark) != mark; }

 protected:
  /// For a result without inputs. Borrows `shape`. The name is that of the operator being opened.
  cursor(workspace& w, const dims& shape, index_t element_size, overlap reads = overlap::none)
      : workspace_(w), shape_(&shape), element_size_(element_size), name_(w.current.name) {
    traits_.destination_overlap = reads;
    if (!w.is_running_) previous_ = std::exchange(w.last_cursor_, this);
  }

  /// For a result that reads `inputs`, which it copies, at any indices.
  cursor(workspace& w, const dims& shape, index_t element_size,
         std::initializer_list<cursor*> inputs)
      : cursor(w, shape, element_size) {
    const std::span<cursor*> copies = w.make_array<cursor*>(inputs.size());
    for (std::size_t i = 0; cursor* input : inputs) copies[i++] = input;
    set_inputs(copies, input_access::any_index);
  }

  /// The same for one input that has the result's element type.
  cursor(workspace& w, const dims& shape, const cursor& input)
      : cursor(w, shape, input.element_size_, {const_cast<cursor*>(&input)}) {}

  ~cursor() = default;

  /// Borrows `inputs`, and derives `traits_` from them. A cursor may then adjust those.
  TENSOROPS_NOINLINE void set_inputs(std::span<cursor* const> inputs, input_access access) {
    inputs_ = inputs;
    traits_ = {.work = get_result_bytes(), .depth = 1};
    for (const cursor* input : inputs) {
      const cursor_traits& below = input->traits_;
      traits_.work += input->memory_ != nullptr ? input->get_result_bytes() : below.work;
      traits_.depth = std::max(traits_.depth, below.depth + 1);
      traits_.is_constant &= below.is_constant;
      traits_.splits_boxes |= below.splits_boxes;
      traits_.interleaves |= below.interleaves;
      const overlap reads = below.destination_overlap;
      if (reads != overlap::none) {
        traits_.destination_overlap = access == input_access::same_index
                                          ? std::max(traits_.destination_overlap, reads)
                                          : overlap::other_index;
      }
      if (below.row_cache_depth == 0) continue;
      const bool agrees = input->shape().size() == shape().size() &&
                          (traits_.row_cache_depth == 0 || traits_.row_axis == below.row_axis);
      traits_.row_axis = agrees ? below.row_axis : cursor_traits::no_axis;
      traits_.row_cache_depth = std::max(traits_.row_cache_depth, below.row_cache_depth);
    }
  }

  /// Declares that this cursor caches rows, and is only cheap if `axis` is read in ascending order.
  void declare_row_cache(std::size_t axis) {
    ++traits_.row_cache_depth;
    ++traits_.depth;  // the reader of its input adds frames
    traits_.row_axis = static_cast<int>(axis);
    workspace_.allow_heap();
  }

  [[nodiscard]] double get_result_bytes() const {
    return static_cast<double>(element_count(shape()) * element_size_);
  }

  /// For layouts that a node cannot fill efficiently: writes dense tiles, and copies them.
  TENSOROPS_NOINLINE void write_through_scratch(const box& region, const target& out,
                                                const axis_order& layout) {
    const axis_order traversal = order();
    const dims tile_shape =
        select_tile_shape(region.count, traversal, axis_order::of(out.strides, region.count),
                          workspace_.tile_elements(element_size_));
    for_each_tile(region, tile_shape, traversal, [&](const box& tile) {
      scratch storage(workspace_);
      workspace_.copy(tile.count, element_size_, read_dense(tile, layout, storage),
                      locate(out, region.start, tile));
    });
  }

  workspace& workspace_;
  const dims* shape_;
  index_t element_size_;
  cursor_traits traits_;

 private:
  // No other class sets `memory_`, so it identifies a memory_cursor.
  friend class memory_cursor;
  friend class worker;

  const source* memory_ = nullptr;
  const char* name_;
  std::span<cursor* const> inputs_;
  cursor* previous_ = nullptr;  // in the workspace's list of cursors
  index_t mark_ = -1;
};

}  // namespace tensorops::inline TENSOROPS_ISA
