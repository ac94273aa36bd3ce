// A vertical triangle filter for bytes at large ratios, which reads each source row once.
//
// Between the centers of two outputs, the weights of both are linear in the row index. Two exact
// prefix sums therefore serve both outputs: the total of the values, and their first moment about
// the last row. An output has at most 8 products of these sums, so it is as precise as one chunk
// of `fixed_filter_lanes`.
#pragma once

#include <tensorops/kernels/resample/weighted_sum.hpp>

#include <algorithm>

namespace tensorops::inline TENSOROPS_ISA::kernels {

template <class T>
class prefix_sum_filter {
  using math = fixed_filter_lanes;
  using lane = math::lane;
  using lanes = math::lanes;

 public:
  /// The maximum rows per band, for which the sums fit in 16 bits.
  static constexpr index_t max_rows = 16;

  /// Below a ratio of 4, the weighted sum is faster.
  static bool is_applicable(const resized_axis& axis) { return axis.from / 4 >= axis.to; }

  /// Sets `span.length` sums for each output. `sums` needs one padding row before and after them.
  TENSOROPS_FLATTEN static void run(image_rows& source, const row_span& span,
                                    const resized_axis& axis, interval outputs, lane* sums,
                                    index_t stride) {
    const auto get_triangle = [&](index_t o) {
      return triangle(axis, std::clamp<index_t>(o, 0, axis.to - 1));
    };
    const index_t end = outputs.end < axis.to ? get_triangle(outputs.end).peak : axis.from;
    triangle falling = get_triangle(outputs.begin - 1);
    index_t y = outputs.begin > 0 ? falling.peak : 0;
    for (index_t o = outputs.begin; o <= outputs.end; ++o) {
      const triangle rising = get_triangle(o);
      const interval between{y, o < outputs.end ? rising.peak : end};
      lane* const row = sums + (o - outputs.begin) * stride;
      while (y < between.end) {
        const index_t remaining = between.end - y;
        const interval rows{y, y + (remaining > max_rows ? remaining / 2 : remaining)};
        const std::byte* const in = source.rows(rows, span.columns, end) + span.first;
        const band row_band(rows, falling, rising, y > between.begin);
        const index_t in_stride = source.stride();
        for_each_group<lane, 4>(span.length,
                                [&]<std::size_t Vectors>(index_t offset, index_t column) {
                                  row_band.template add<Vectors>(
                                      in + column, in_stride, row - stride + offset, row + offset);
                                });
        y = rows.end;
      }
      falling = rising;
    }
    for (index_t i = 0; i < outputs.size(); ++i) move_last_group(sums + i * stride, span.length);
  }

 private:
  class band {
   public:
    band(interval rows, const triangle& falling, const triangle& rising, bool accumulates)
        : count_(rows.size()), accumulates_(accumulates) {
      // The gains scale the largest possible sums to just below 2^16.
      const index_t total_gain = 257 / count_;
      const index_t moment_gain = 257 / std::max<index_t>(count_ * (count_ - 1) / 2, 1);
      total_gain_ = lanes(static_cast<lane>(total_gain));
      moment_gain_ = lanes(static_cast<lane>(moment_gain));
      span_gain_ = lanes(static_cast<lane>(moment_gain * (count_ - 1)));
      const auto get_linear_weights = [&](const triangle& kernel, index_t base_row) {
        const double total_weight = kernel.sum_weights(kernel.taps);
        const auto weight = [total_weight](double value, index_t gain) {
          return math::to_chunk_weight(
              exact_quotient(256 * value, total_weight * static_cast<double>(gain)));
        };
        return linear_weights{weight(kernel.get_weight(base_row), total_gain),
                              weight(static_cast<double>(kernel.unit), moment_gain)};
      };
      falling_ = get_linear_weights(falling, rows.end - 1);
      rising_ = get_linear_weights(rising, rows.begin);
    }

    template <std::size_t Vectors>
    void add(const std::byte* in, index_t stride, lane* falling, lane* rising) const {
      group<lane, Vectors> totals;
      group<lane, Vectors> moments;
      simd::unrolled<Vectors>([&](std::size_t k) TENSOROPS_INLINE {
        totals[k] = simd::opaque(lanes(lane{0}));
        moments[k] = simd::opaque(lanes(lane{0}));
      });
      for (index_t row = 0; row < count_; ++row) {
        simd::unrolled<Vectors>([&](std::size_t k) TENSOROPS_INLINE {
          moments[k] = simd::opaque(moments[k] + totals[k]);
          totals[k] = simd::opaque(totals[k] + load(in + row * stride + k * lanes::size));
        });
      }
      simd::unrolled<Vectors>([&](std::size_t k) TENSOROPS_INLINE {
        const lanes total = totals[k] * total_gain_;
        const lanes from_last = moments[k] * moment_gain_;
        const lanes from_first = totals[k] * span_gain_ - from_last;
        const auto store_sums = [k](lane* sums, lanes v, bool adds) {
          simd::store(sums + k * lanes::size,
                      adds ? v + simd::load<lane>(sums + k * lanes::size) : v);
        };
        store_sums(falling, falling_(total, from_last), true);
        store_sums(rising, rising_(total, from_first), accumulates_);
      });
    }

   private:
    struct linear_weights {
      math::weight intercept;
      math::weight slope;

      lanes operator()(lanes total, lanes moment) const {
        return math::multiply(total, intercept) + math::multiply(moment, slope);
      }
    };

    static lanes load(const std::byte* from) {
      return simd::as<lane>(simd::load_widened<std::uint8_t>(from)) ^ sign_flip<T>;
    }

    index_t count_;
    bool accumulates_;
    lanes total_gain_;
    lanes moment_gain_;
    lanes span_gain_;
    linear_weights falling_;
    linear_weights rising_;
  };
};

}  // namespace tensorops::inline TENSOROPS_ISA::kernels
