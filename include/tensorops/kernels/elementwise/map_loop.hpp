// The loop of every elementwise kernel.
//
// A function object names its `input` and `output` element types, and maps a group of inputs to a
// group of outputs. It may also have
//   operands       how many further groups it takes
//   operand        their element type, if it is not the output's
//   widens_input   true if it calls `to_ints` on its input, which may then be loaded in that form
//   is_user_code   true if the unused lanes of a short row must repeat its first element
//   has_estimate   true if `try_estimate(results, groups...)` is a fast path that rarely returns
//   false
#pragma once

#include <tensorops/kernels/copy/copy_rows.hpp>
#include <tensorops/kernels/elementwise/vector_group.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>
#include <utility>

namespace tensorops::inline TENSOROPS_ISA::kernels {

/// A further operand of a `map_job`. Along a row it repeats after `period` elements.
struct map_operand {
  static constexpr index_t aperiodic = std::numeric_limits<index_t>::max();
  /// A period is 1, or at least this long, and then the data extends this many elements beyond it.
  static constexpr index_t overhang = simd::width;

  const std::byte* data;
  index_t row_stride;
  index_t period;
  index_t phase;  // of each row's first element, below `period`
};

inline constexpr std::size_t max_operands = 3;

/// `rows` rows of `length` dense elements. `out` may be `in`, or a dense operand.
struct map_job {
  const std::byte* in;
  index_t in_stride;
  std::byte* out;
  index_t out_stride;
  index_t rows;
  index_t length;
  std::array<map_operand, max_operands> operands;
};

/// The elements in a group, given the size of the narrowest. Shorter rows take partial vectors.
constexpr index_t group_length(index_t narrowest) { return simd::width / (narrowest > 1 ? 2 : 1); }

template <class Function>
constexpr std::size_t operand_count() {
  if constexpr (requires { Function::operands; }) return Function::operands;
  return 0;
}

template <class Function>
concept is_user_code = requires { requires Function::is_user_code; };

template <class Function>
struct operand_type : std::type_identity<typename Function::output> {};

template <class Function>
  requires requires { typename Function::operand; }
struct operand_type<Function> : std::type_identity<typename Function::operand> {};

template <class Function>
class map_loop {
  using input = typename Function::input;
  using output = typename Function::output;
  using operand = typename operand_type<Function>::type;
  static constexpr std::size_t operands = operand_count<Function>();
  static constexpr bool has_estimate = requires { requires Function::has_estimate; };
  static constexpr index_t lanes = group_length(std::min(size_of<input>, size_of<output>));
  using outputs = group<output, lanes / simd::lanes<output>>;
  using operand_groups = std::array<group<operand, lanes / simd::lanes<operand>>, operands>;
  using phases = std::array<index_t, operands>;
  using addresses = std::array<const std::byte*, operands>;

 public:
  TENSOROPS_FLATTEN static void run(const void* state, const map_job& job) {
    // Local copies stay in registers, since stores through `out` cannot alias them.
    const Function function = [&] {
      if constexpr (std::is_empty_v<Function>) {
        return Function{};
      } else {
        return *static_cast<const Function*>(state);
      }
    }();
    if (job.length < lanes) return write_short_rows(function, job);
    if (has_few_groups(job)) return write_few_groups(function, job);
    write_long_rows(function, job);
  }

 private:
  TENSOROPS_IN_FLATTENED static void for_each_operand([[maybe_unused]] auto f) {
    if constexpr (operands > 0) f(std::size_t{0});
    if constexpr (operands > 1) f(std::size_t{1});
    if constexpr (operands > 2) f(std::size_t{2});
  }

  // `load(from, offset, size)` gives the vector `offset` bytes into a group of elements of that
  // size.
  template <class T>
  TENSOROPS_IN_FLATTENED static auto load_group(const std::byte* from, auto load) {
    group<T, lanes / simd::lanes<T>> loaded;
    TENSOROPS_UNROLL
    for (std::size_t i = 0; i < loaded.size(); ++i) {
      loaded[i] = simd::as<T>(load(from, static_cast<index_t>(i) * simd::width, size_of<T>));
    }
    return loaded;
  }

  TENSOROPS_IN_FLATTENED static operand_groups load_operands(const addresses& from,
                                                             const phases& offset, auto load) {
    operand_groups loaded;
    for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
      loaded[k] = load_group<operand>(from[k] + offset[k] * size_of<operand>, load);
    });
    return loaded;
  }

  TENSOROPS_IN_FLATTENED static auto apply(const auto& function, const auto& values,
                                           const operand_groups& extra) {
    return [&]<std::size_t... K>(std::index_sequence<K...>) TENSOROPS_IN_FLATTENED {
      return function(values, extra[K]...);
    }(std::make_index_sequence<operands>{});
  }

  TENSOROPS_IN_FLATTENED static bool try_estimate([[maybe_unused]] const Function& function,
                                                  [[maybe_unused]] outputs& results,
                                                  [[maybe_unused]] const auto& values,
                                                  [[maybe_unused]] const operand_groups& extra) {
    if constexpr (has_estimate) {
      return apply([&](const auto&... groups)
                       TENSOROPS_IN_FLATTENED { return function.try_estimate(results, groups...); },
                   values, extra);
    } else {
      return false;
    }
  }

  // Calls `write(in, operands, out)` for each row. A constant operand is given as a whole group.
  TENSOROPS_IN_FLATTENED static void for_each_row(const map_job& job, auto write) {
    const copy_axis rows{job.rows, job.in_stride, job.out_stride};
    const std::byte* const in = job.in;
    std::byte* const out = job.out;
    std::array<map_operand, operands> spec;
    for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED { spec[k] = job.operands[k]; });
    operand_groups constants;
    for (index_t row = 0; row < rows.count; ++row) {
      addresses extra;
      for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
        extra[k] = spec[k].data + row * spec[k].row_stride;
        if (spec[k].period != 1) return;
        constants[k].fill(simd::as<operand>(broadcast_element(extra[k], size_of<operand>)));
        extra[k] = reinterpret_cast<const std::byte*>(&constants[k]);
      });
      write(in + row * rows.in_stride, extra, out + row * rows.out_stride);
    }
  }

  // The operands' element offsets for element `i` of a row.
  TENSOROPS_IN_FLATTENED static phases get_phases(const map_job& job, index_t i) {
    phases offset;
    for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
      const map_operand& spec = job.operands[k];
      offset[k] = spec.period == 1 ? 0 : spec.phase + i;
      if (offset[k] >= spec.period) offset[k] %= spec.period;
    });
    return offset;
  }

  TENSOROPS_IN_FLATTENED static void write_short_rows(const Function& function,
                                                      const map_job& job) {
    const index_t length = job.length;
    const phases first = get_phases(job, 0);
    const auto load = [length](const std::byte* from, index_t offset,
                               index_t size) TENSOROPS_IN_FLATTENED {
      const index_t remaining = length * size - offset;
      const simd::bytes loaded =
          remaining > 0 ? simd::load_partial(from + offset, std::min(remaining, simd::width))
                        : simd::bytes(std::uint8_t{0});
      if constexpr (is_user_code<Function>) {
        const auto count =
            static_cast<std::uint8_t>(std::clamp<index_t>(remaining, 0, simd::width));
        return xsimd::select(simd::load<std::uint8_t>(simd::identity_table.data()) < count, loaded,
                             broadcast_element(from, size));
      } else {
        return loaded;
      }
    };
    for_each_row(job, [&](const std::byte* in, const addresses& extra, std::byte* out)
                          TENSOROPS_IN_FLATTENED {
                            const auto values = load_group<input>(in, load);
                            const operand_groups loaded = load_operands(extra, first, load);
                            outputs results;
                            if (!try_estimate(function, results, values, loaded)) {
                              results = apply(function, values, loaded);
                            }
                            TENSOROPS_UNROLL
                            for (std::size_t i = 0; i < results.size(); ++i) {
                              const index_t offset = static_cast<index_t>(i) * simd::width;
                              const index_t remaining = length * size_of<output> - offset;
                              if (remaining <= 0) break;
                              simd::store_partial(out + offset, simd::as<std::uint8_t>(results[i]),
                                                  std::min(remaining, simd::width));
                            }
                          });
  }

  static simd::bytes load_full(const std::byte* from, index_t offset, index_t /*size*/) {
    return simd::opaque(simd::load<std::uint8_t>(from + offset));
  }

  // Several operands are each used once, so their loads can be folded into other instructions.
  static simd::bytes load_full_operand(const std::byte* from, index_t offset, index_t size) {
    return operands > 1 ? simd::load<std::uint8_t>(from + offset) : load_full(from, offset, size);
  }

  TENSOROPS_IN_FLATTENED static auto load_input(const std::byte* in) {
    if constexpr (simd::width > 16 && requires { requires Function::widens_input; }) {
      group<std::int32_t, lanes / simd::lanes<std::int32_t>> widened;
      TENSOROPS_UNROLL
      for (std::size_t i = 0; i < widened.size(); ++i) {
        widened[i] = simd::load_ints<input>(in + i * simd::ints::size * sizeof(input));
      }
      return widened;
    } else {
      return load_group<input>(in, load_full);
    }
  }

  // Loads everything again, so that the loop of the estimate need not keep it in registers.
  TENSOROPS_NOINLINE TENSOROPS_FLATTEN static outputs compute_exactly(Function function,
                                                                      const std::byte* in,
                                                                      const addresses& extra) {
    return apply(function, load_input(in), load_operands(extra, {}, load_full));
  }

  // `loaded` holds the operands' groups at `offset`.
  TENSOROPS_IN_FLATTENED static outputs compute(const Function& function, const std::byte* in,
                                                const addresses& extra, const phases& offset,
                                                const operand_groups& loaded) {
    if constexpr (has_estimate) {
      outputs results;
      if (try_estimate(function, results, load_input(in), loaded)) [[likely]] {
        return results;
      }
      addresses located;
      for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
        located[k] = extra[k] + offset[k] * size_of<operand>;
      });
      return compute_exactly(function, in, located);
    } else {
      return apply(function, load_input(in), loaded);
    }
  }

  TENSOROPS_IN_FLATTENED static outputs compute(const Function& function, const std::byte* in,
                                                const addresses& extra, const phases& offset) {
    return compute(function, in, extra, offset, load_operands(extra, offset, load_full_operand));
  }

  template <bool Split = false>
  TENSOROPS_IN_FLATTENED static void store(std::byte* to, const outputs& results) {
    TENSOROPS_UNROLL
    for (std::size_t k = 0; k < results.size(); ++k, to += simd::width) {
      const simd::bytes v = simd::as<std::uint8_t>(results[k]);
      Split ? simd::store_split(to, v) : simd::store(to, v);
    }
  }

  // A row's set-up costs one or two groups. Short rows can skip it if no period ends
  // within them, and their last group does not overlap results stored in place.
  static bool has_few_groups(const map_job& job) {
    bool is_eligible = job.length <= 6 * lanes;
    bool in_place = job.in == job.out;
    for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
      const map_operand& spec = job.operands[k];
      is_eligible = is_eligible && (spec.period == 1 || spec.phase + job.length <= spec.period);
      in_place = in_place || spec.data == job.out;
    });
    return is_eligible && (!in_place || job.length % lanes == 0);
  }

  TENSOROPS_IN_FLATTENED static void write_few_groups(const Function& function,
                                                      const map_job& job) {
    const index_t last = job.length - lanes;
    const phases first = get_phases(job, 0);
    phases step_masks;
    for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
      step_masks[k] = job.operands[k].period == 1 ? 0 : -1;
    });
    for_each_row(job, [&](const std::byte* in, const addresses& extra,
                          std::byte* out) TENSOROPS_IN_FLATTENED {
      for (index_t i = 0;; i = std::min(i + lanes, last)) {
        phases offset;
        for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
          offset[k] = first[k] + (i & step_masks[k]);
        });
        store(out + i * size_of<output>, compute(function, in + i * size_of<input>, extra, offset));
        if (i == last) break;
      }
    });
  }

  // A row's last group may overlap the one before it, and its first may overlap the aligned one
  // after it. They are computed before anything is stored, so that in-place operation is correct.
  TENSOROPS_IN_FLATTENED static void write_long_rows(const Function& function, const map_job& job) {
    const index_t last = job.length - lanes;
    const phases first_phases = get_phases(job, 0);
    const phases last_phases = get_phases(job, last);
    phases steps;
    phases wrap_from;
    bool all_constant = operands > 0;
    bool in_phase = operands > 1;  // per-channel operands can share one counter
    for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
      steps[k] = job.operands[k].period == 1 ? 0 : lanes;
      wrap_from[k] = job.operands[k].period - steps[k];
      all_constant = all_constant && steps[k] == 0;
      in_phase = in_phase && job.operands[k].period == job.operands[0].period &&
                 first_phases[k] == first_phases[0];
    });
    for_each_row(job, [&](const std::byte* in, const addresses& extra,
                          std::byte* out) TENSOROPS_IN_FLATTENED {
      const auto compute_at = [&](index_t i, const phases& offset) TENSOROPS_IN_FLATTENED {
        return compute(function, in + i * size_of<input>, extra, offset);
      };
      const auto write_interior = [&](index_t i, phases offset) TENSOROPS_IN_FLATTENED {
        if (all_constant) {
          const operand_groups fixed = load_operands(extra, offset, load_full_operand);
          for (; i < last; i += lanes) {
            store(out + i * size_of<output>,
                  compute(function, in + i * size_of<input>, extra, offset, fixed));
          }
        }
        if constexpr (operands > 1) {
          for (index_t phase = offset[0]; in_phase && i < last; i += lanes) {
            for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED { offset[k] = phase; });
            store(out + i * size_of<output>, compute_at(i, offset));
            phase = phase < wrap_from[0] ? phase + lanes : phase - wrap_from[0];
          }
        }
        for (; i < last; i += lanes) {
          store(out + i * size_of<output>, compute_at(i, offset));
          for_each_operand([&](std::size_t k) TENSOROPS_IN_FLATTENED {
            offset[k] = offset[k] < wrap_from[k] ? offset[k] + steps[k] : offset[k] - wrap_from[k];
          });
        }
      };
      const outputs last_results = compute_at(last, last_phases);
      const index_t peeled =
          last > 3 * lanes ? simd::distance_to_boundary(out) / size_of<output> : 0;
      const outputs first_results = peeled > 0 ? compute_at(0, first_phases) : last_results;
      write_interior(peeled, peeled > 0 ? get_phases(job, peeled) : first_phases);
      store<true>(out + last * size_of<output>, last_results);
      if (peeled > 0) store<true>(out, first_results);
    });
  }
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
