// Gathers the taps of narrow pixels. A step fills one window of lanes, independent of pixel
// boundaries, from up to four windows of a source row.
#pragma once

#include <tensorops/kernels/resample/lane_maps.hpp>
#include <tensorops/kernels/resample/taps.hpp>
#include <tensorops/simd/shuffle.hpp>

#include <algorithm>
#include <array>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// How a step's taps are laid out.
enum class tap_layout : std::uint8_t {
  single,        // one vector of first taps
  paired,        // one vector, with each element's second tap after its first
  paired_split,  // the same, with each weight split over two vectors
  separate,      // one vector of first taps, and one of second taps
};

/// The most windows of the source that a step reads.
inline constexpr std::size_t max_gather_windows = 4;

template <tap_layout Layout>
class column_gather {
  static constexpr index_t width = simd::window_width;
  static constexpr index_t tap_count = Layout == tap_layout::single ? 1 : 2;
  static constexpr index_t copies =
      Layout == tap_layout::single || Layout == tap_layout::separate ? 1 : 2;
  static constexpr std::size_t index_tables = tap_count / copies;
  static constexpr std::size_t weight_tables =
      Layout == tap_layout::paired_split ? 2 : tap_count - 1;
  // A step has shuffle indices for each vector of taps, and then weights if it has two taps.
  static constexpr std::size_t table_count = index_tables + weight_tables;
  static constexpr std::size_t windows_per_vector = simd::windows_per_vector;

  struct step;

 public:
  static constexpr index_t padding_vectors = 4;
  /// Whether an output window may end at its last whole pixel. A step then covers fewer pixels, and
  /// may need fewer source windows.
  static constexpr bool can_trim = copies == 2 && width == 16;

  static constexpr bool may_share(std::size_t windows) {
    return copies == 2 && (windows <= 2 || (windows == 3 && can_trim));
  }
  static constexpr bool may_trim(std::size_t windows, bool shares) {
    return can_trim && (windows == 2 || (windows == 3 && shares));
  }

  /// Reserves the tables for any pixel up to `max_pixel`.
  void reserve(index_t output_count, pixel_format max_pixel) {
    if (!simd::has_shuffle) return;
    const index_t output_bytes = output_count * std::min(max_pixel.size(), width);
    // A trimmed window is at least half full.
    reserve_steps(copies * (2 * output_bytes / width + 2));
    tap_starts_.reserve(output_count * tap_count);
  }

  /// False if the pixels are too wide, or too far apart.
  bool plan(const tap_table& taps, index_t source_columns, pixel_format pixel,
            std::size_t allowed_windows) {
    out_size_ = copies * pixel.size();
    if (!simd::has_shuffle || 3 * out_size_ > 2 * width || source_columns > index_t{1} << 50) {
      return false;
    }
    const index_t row_bytes = source_columns * pixel.size();
    // A row shorter than a window is copied for padding, and that copy restores the channel order.
    pixel.reversed = reverses_channels_ = pixel.reversed && row_bytes >= width;
    lanes_.build(pixel, copies);
    compute_tap_starts(taps, pixel.size());
    const index_t remainder = can_trim ? width % pixel.size() : 0;
    // Tries the variants in order of cost. An infeasible one usually fails in its first steps.
    const auto try_plan = [&](std::size_t window_limit, bool shares, index_t trim) {
      if (window_limit > allowed_windows) return false;
      window_limit_ = window_limit;
      shares_ = shares;
      trim_ = trim;
      return plan_steps(taps, pixel.size(), std::max<index_t>(row_bytes - width, 0));
    };
    return (copies == 2 &&
            (try_plan(1, true, 0) || try_plan(1, false, 0) || try_plan(2, true, 0))) ||
           (remainder > 0 && (try_plan(2, true, remainder) || try_plan(2, false, remainder) ||
                              try_plan(3, true, remainder))) ||
           try_plan(max_gather_windows, false, 0);
  }

  [[nodiscard]] bool reverses_channels() const { return reverses_channels_; }

  /// Whether each odd step's first window is the last of the step before.
  [[nodiscard]] bool shares_windows() const { return shares_; }

  /// The valid bytes of each output window.
  [[nodiscard]] index_t get_window_output_bytes() const { return can_trim ? width - trim_ : width; }

  /// The maximum number of windows that a step reads.
  [[nodiscard]] std::size_t windows() const { return windows_; }

  /// Gives each lane the weight of its column.
  template <class Lane>
  void set_weights(const Lane* weights, std::size_t weight_table = 0) {
    const simd::window byte_in_lane =
        simd::load_window(simd::identity_table.data()) & (sizeof(Lane) - 1);
    for (index_t i = 0, end = step_count_; i < end; ++i) {
      const step& s = steps_[i];
      const simd::window indices =
          multiply_by<sizeof(Lane)>(load_lane_map(s, lanes_.column)) + byte_in_lane;
      simd::store(table(i, index_tables + weight_table),
                  simd::shuffle(simd::load_window(weights + s.column), indices));
    }
  }

  /// Gathers the same `Count` vectors of lanes from successive rows. Up to `padding_vectors` of
  /// them may lie past the last column; their lanes are unspecified.
  template <std::size_t Windows, std::size_t Count, bool Shares>
  class reader {
   public:
    reader(const column_gather& plan, std::size_t first) {
      const step* const steps = plan.steps_.data() + first * windows_per_vector;
      simd::unrolled<Count * windows_per_vector>([&](std::size_t i) TENSOROPS_INLINE {
        simd::unrolled<Windows>([&](std::size_t w) TENSOROPS_INLINE {
          offsets_[get_vector_index(i)][w][get_window_index(i)] = steps[i].offsets[w];
        });
      });
      simd::unrolled<Count>([&](std::size_t v) TENSOROPS_INLINE {
        const auto table = [&](std::size_t k) {
          return simd::load<std::uint8_t>(plan.get_vector_table(first + v, k));
        };
        first_[v] = simd::shuffler<Windows>(table(0));
        if (Layout == tap_layout::separate) second_[v] = simd::shuffler<Windows>(table(1));
        if (weight_tables > 0) weights_[v] = simd::opaque(table(index_tables));
        if (weight_tables > 1) high_weights_[v] = simd::opaque(table(index_tables + 1));
      });
    }

    /// `blend(taps..., weights)` for each vector. Prefetches the same offsets of `prefetch_row`.
    TENSOROPS_INLINE void read(const std::byte* row, const std::byte* prefetch_row, auto blend,
                               std::array<simd::bytes, Count>& lanes) const {
      std::array<simd::bytes, Windows> in;
      simd::unrolled<Count>([&](std::size_t v) TENSOROPS_INLINE {
        simd::unrolled<Windows>([&](std::size_t w) TENSOROPS_INLINE {
          if (Shares && v % 2 == 1 && w == 0) {
            in[0] = in[Windows - 1];
            return;
          }
          const auto& offsets = offsets_[v][w];
          if (Shares ? w == v % 2 || width == 64
                     : (v * Windows + w) * simd::bytes::size % 64 == 0) {
            simd::prefetch(prefetch_row + offsets[0]);
            if (Shares && Windows > 2 && windows_per_vector > 1) {
              simd::prefetch(prefetch_row + offsets[windows_per_vector / 2]);
            }
          }
          const auto from = [&](std::size_t k) { return row + offsets[k]; };
          in[w] = simd::opaque(simd::load_blocks<width>(from));
        });
        if constexpr (Layout == tap_layout::single) {
          lanes[v] = first_[v](in);
        } else if constexpr (Layout == tap_layout::paired) {
          lanes[v] = blend(first_[v](in), weights_[v]);
        } else if constexpr (Layout == tap_layout::paired_split) {
          lanes[v] = blend(first_[v](in), weights_[v], high_weights_[v]);
        } else {
          lanes[v] = blend(first_[v](in), second_[v](in), weights_[v]);
        }
      });
    }

   private:
    std::array<std::array<std::array<index_t, windows_per_vector>, Windows>, Count> offsets_;
    std::array<simd::shuffler<Windows>, Count> first_;
    std::array<simd::shuffler<Windows>, Count> second_;
    std::array<simd::bytes, Count> weights_;
    std::array<simd::bytes, Count> high_weights_;
  };

 private:
  struct step {
    std::array<index_t, max_gather_windows> offsets;
    index_t column;  // of the first lane
    index_t phase;   // that lane's byte offset in its pixel
  };

  // Paired taps are narrowed per window, so consecutive steps alternate between two vectors.
  static constexpr std::size_t get_vector_index(std::size_t step_index) {
    return step_index / (copies * windows_per_vector) * copies + step_index % copies;
  }
  static constexpr std::size_t get_window_index(std::size_t step_index) {
    return step_index / copies % windows_per_vector;
  }

  [[nodiscard]] std::uint8_t* get_vector_table(std::size_t vector, std::size_t table_index) const {
    return tables_.data() + (vector * table_count + table_index) * simd::bytes::size;
  }

  [[nodiscard]] std::uint8_t* table(index_t step_index, std::size_t table_index) const {
    const std::size_t i = detail::to_size(step_index);
    return get_vector_table(get_vector_index(i), table_index) +
           get_window_index(i) * simd::window::size;
  }

  // The valid bytes of a step's lanes.
  [[nodiscard]] index_t get_step_bytes(index_t step_index) const {
    return width - step_index % 2 * copies * trim_;
  }

  static simd::window load_lane_map(const step& s, const lane_maps::map& map) {
    return simd::load_window(map.data() + s.phase);
  }

  static simd::window broadcast_low_byte(index_t value) {
    return simd::window(static_cast<std::uint8_t>(value));
  }

  template <std::size_t Factor>
  static simd::window multiply_by(simd::window v) {
    if constexpr (Factor > 1) return multiply_by<Factor / 2>(v + v);
    return v;
  }

  void compute_tap_starts(const tap_table& taps, index_t size) {
    std::uint8_t* const starts = tap_starts_.reserve(taps.size * tap_count);
    const index_t* const first = taps.first;
    const index_t* const second = taps.second;
    for (index_t x = 0, end = taps.size; x < end; ++x) {
      starts[x * tap_count] = static_cast<std::uint8_t>(first[x] * size);
      if (tap_count > 1) starts[x * tap_count + 1] = static_cast<std::uint8_t>(second[x] * size);
    }
  }

  // Returns the step count with padding.
  index_t reserve_steps(index_t step_count) {
    const index_t padded = detail::round_up(step_count, copies * index_t{windows_per_vector}) +
                           padding_vectors * index_t{windows_per_vector};
    steps_.reserve(padded);
    tables_.reserve(padded * width * index_t{table_count});
    return padded;
  }

  bool plan_steps(const tap_table& taps, index_t size, index_t last_offset) {
    const index_t outputs = taps.size * size;
    step_count_ = outputs / get_window_output_bytes() * copies +
                  detail::ceil_div(outputs % get_window_output_bytes() * copies, width);
    const index_t padded = reserve_steps(step_count_);
    windows_ = trim_ > 0 ? 2 : 1;
    for (index_t i = 0, column = 0, phase = 0; i < step_count_; ++i) {
      step& s = steps_[i];
      s.column = column;
      s.phase = phase;
      if (!assign_windows(i, taps, size, last_offset)) return false;
      const index_t column_advance = lanes_.column[detail::to_size(phase + get_step_bytes(i))];
      column += column_advance;
      phase += get_step_bytes(i) - column_advance * out_size_;
    }
    for (index_t i = step_count_; i < padded; ++i) {
      steps_[i] = steps_[step_count_ - 1];
      for (std::size_t k = 0; k < table_count; ++k) simd::store(table(i, k), broadcast_low_byte(0));
    }
    return true;
  }

  // A window starts at the end of the previous one, or at the next tap if that is later. Shuffle
  // indices address the concatenated windows, modulo 256. A window that two steps share starts at
  // the first tap of either.
  bool assign_windows(index_t i, const tap_table& taps, index_t size, index_t last_offset) {
    step& s = steps_[i];
    const simd::window columns = load_lane_map(s, lanes_.column);
    const index_t last = std::min(
        s.column + lanes_.column[detail::to_size(s.phase + get_step_bytes(i) - 1)], taps.size - 1);
    const auto get_tap_end = [&](index_t column) { return (taps.second[column] + 1) * size; };
    const bool starts_pair = shares_ && i % 2 == 0;
    const index_t next_column =
        std::min(s.column + lanes_.column[detail::to_size(s.phase + width)], taps.size - 1);
    index_t offset = shares_ && !starts_pair ? shared_offset_ : taps.first[s.column] * size;
    shared_offset_ = offset;
    simd::window origins = broadcast_low_byte(offset) - load_lane_map(s, lanes_.byte_offset);
    std::size_t count = 1;
    for (index_t column = s.column;
         get_tap_end(last) > offset + width || (starts_pair && count == 1 && window_limit_ > 1);
         ++count) {
      if (count == window_limit_) return false;
      s.offsets[count - 1] = offset;
      offset += width;
      while (get_tap_end(column) <= offset && !(starts_pair && column == next_column)) ++column;
      const index_t distance = taps.first[column] * size - offset;
      const index_t gap = starts_pair ? distance : std::max<index_t>(distance, 0);
      offset += gap;
      shared_offset_ = offset;
      origins += xsimd::select(columns >= broadcast_low_byte(column - s.column),
                               broadcast_low_byte(gap), broadcast_low_byte(0));
    }
    for (std::size_t w = count - 1; w < max_gather_windows; ++w) s.offsets[w] = offset;
    windows_ = std::max(windows_, count);

    const simd::window starts = simd::load_window(&tap_starts_[s.column * tap_count]);
    const simd::window tap_indices = multiply_by<tap_count>(columns) + load_lane_map(s, lanes_.tap);
    for (std::uint8_t k = 0; k < index_tables; ++k) {
      simd::window indices = simd::shuffle(starts, tap_indices + k) - origins;
      // A window that would cross the end of the row moves back, and its indices increase to match.
      for (std::size_t w = offset > last_offset ? count : 0; w-- > 0;) {
        const auto is_in_window = (indices & broadcast_low_byte(-width)) ==
                                  broadcast_low_byte(static_cast<index_t>(w) * width);
        indices = xsimd::select(
            is_in_window,
            indices + broadcast_low_byte(std::max<index_t>(s.offsets[w] - last_offset, 0)),
            indices);
      }
      simd::store(table(i, k), indices);
    }
    for (index_t& start : s.offsets) {
      start = std::min(start, last_offset);
      detail::prevent_vectorization();
    }
    return true;
  }

  buffer<step> steps_;
  buffer<std::uint8_t> tables_;
  buffer<std::uint8_t> tap_starts_;  // of each column's taps in the row, modulo 256
  lane_maps lanes_;
  index_t step_count_ = 0;
  index_t out_size_ = 0;
  index_t trim_ = 0;
  index_t shared_offset_ = 0;
  std::size_t windows_ = 0;
  std::size_t window_limit_ = 0;
  bool reverses_channels_ = false;
  bool shares_ = false;
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
