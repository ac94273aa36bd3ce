// Selects, builds and shares the tables of one resized axis.
#pragma once

#include <tensorops/kernels/resample/image_rows.hpp>

#include <algorithm>
#include <atomic>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// The most outputs that a table of rows covers. Larger regions are split.
inline constexpr index_t max_table_rows = index_t{1} << 14;

/// The table of a whole axis. The first thread that needs it builds it; then it is immutable.
template <class Table>
struct shared_table {
  enum class build_state : std::uint8_t { empty, building, ready };

  Table table;
  pixel_format pixel{};
  std::atomic<build_state> state{build_state::empty};
  std::atomic<bool> is_reserved{false};
};

template <class RowTable, class ColumnTable>
struct shared_tables {
  shared_table<RowTable> rows;
  shared_table<ColumnTable> columns;
};

/// One thread's current table. It is the shared one if at least half of the axis is requested, and
/// otherwise a private one that covers only the requests.
template <class Table>
class table_cache {
  using build_state = shared_table<Table>::build_state;

 public:
  table_cache(shared_table<Table>& shared, index_t extent, index_t max_outputs)
      : shared_(shared), extent_(extent), max_outputs_(max_outputs) {}

  [[nodiscard]] index_t get_max_outputs() const { return std::min(extent_, max_outputs_); }

  /// Calls `reserve(table, output_count)` for each table that `update` may build. The cache then
  /// prefers the shared table, whose cost is spread over many runs.
  void preallocate(auto reserve) {
    prefers_shared_ = true;
    if (extent_ <= max_outputs_ && !shared_.is_reserved.exchange(true) && try_lock_shared()) {
      reserve(shared_.table, extent_);
      shared_.state.store(build_state::empty, std::memory_order_release);
    }
    reserve(private_, get_max_outputs());
    range_ = {};
  }

  /// Makes the current table cover `outputs`, with `build(table, range)` if necessary. `pixel` is
  /// the format that the table depends on, if any. Returns true if the current table changed.
  bool update(interval outputs, pixel_format pixel, auto build) {
    if (pixel == pixel_ && range_.contains(outputs)) return false;
    const interval range = get_grown_range(outputs);
    range_ = {};  // in case `build` throws
    pixel_ = pixel;
    if (extent_ <= max_outputs_ && (prefers_shared_ || 2 * range.size() >= extent_)) {
      if (try_lock_shared()) {
        build(shared_.table, interval{0, extent_});
        shared_.pixel = pixel;
        shared_.state.store(build_state::ready, std::memory_order_release);
      }
      // If another thread is still building it, a private table avoids waiting for that thread.
      if (shared_.state.load(std::memory_order_acquire) == build_state::ready &&
          shared_.pixel == pixel) {
        return select(shared_.table, {0, extent_});
      }
    }
    build(private_, range);
    return select(private_, range);
  }

  /// The outputs of the current table. Its entries are relative to `range().begin`.
  [[nodiscard]] interval range() const { return range_; }
  const Table& operator*() const { return *current_; }
  const Table* operator->() const { return current_; }

 private:
  bool try_lock_shared() {
    build_state expected = build_state::empty;
    return shared_.state.compare_exchange_strong(expected, build_state::building);
  }

  bool select(const Table& table, interval range) {
    current_ = &table;
    range_ = range;
    return true;
  }

  // For consecutive tiles the range doubles, so that rebuilding takes amortized constant time.
  [[nodiscard]] interval get_grown_range(interval outputs) const {
    if (range_.contains(outputs)) return range_;
    const index_t size = range_.size();
    interval grown{std::min(outputs.begin, range_.begin), std::max(outputs.end, range_.end)};
    if (size == 0 || grown.size() > 4 * (size + outputs.size())) return outputs;
    if (outputs.end > range_.end) {
      grown.end = std::max(grown.end, range_.end + std::min(size, extent_ - range_.end));
    } else {
      grown.begin = std::min(grown.begin, std::max<index_t>(range_.begin - size, 0));
    }
    return grown.size() <= max_outputs_ ? grown : outputs;
  }

  shared_table<Table>& shared_;
  index_t extent_;
  index_t max_outputs_;
  const Table* current_ = nullptr;
  interval range_{};
  pixel_format pixel_{};
  bool prefers_shared_ = false;
  Table private_;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
