// fit_byte_function: a chain from bytes with constant operands has 256 results for each channel.
// Cheaper arithmetic replaces it if that reproduces all of them.
#pragma once

#include <tensorops/kernels/elementwise/affine_fit.hpp>
#include <tensorops/nodes/map_program.hpp>
#include <tensorops/nodes/memory_cursor.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace tensorops::inline TENSOROPS_ISA {

/// Works on the suffix of a program, which must start from bytes.
class byte_function_fitter {
 public:
  byte_function_fitter(workspace& w, map_program& program)
      : workspace_(w), program_(program), kernels_(*program.get_suffix().front().fused_kernels) {}

  /// For a cast and then a product or quotient with a scalar.
  void try_fit_factor() {
    constexpr index_t min_elements = 4096;  // below which the check costs more than it saves
    if (element_count(program_.shape()) < min_elements || get_varying_axes().any()) return;
    const auto* const factor = workspace_.compute_shared([this] { return find_factor(); });
    if (factor == nullptr) return;
    program_.replace_suffix("scale_bytes", kernels_.scale, factor, 0, {},
                            kernels::step_kind::scale);
    workspace_.record_rewrite("fit_byte_function");
  }

  /// For any chain from bytes to bytes, such as normalizing and quantizing.
  void try_fit_affine_maps() {
    constexpr index_t min_channel_elements = 16384;  // likewise
    const axis_set varying = get_varying_axes();
    if (varying.count() > 1) return;
    const auto axis = varying.any() ? varying.find_first() : 0;
    const index_t channels = varying.any() ? program_.shape()[axis] : 1;
    if (channels > max_channels ||
        element_count(program_.shape()) < channels * min_channel_elements) {
      return;
    }
    const affine_maps* const maps =
        workspace_.compute_shared([&] { return find_affine_maps(axis, channels); });
    if (maps == nullptr) return;
    constexpr index_t size = size_of<std::int32_t>;
    const auto open_per_channel = [&](const auto& values) {
      return &open_memory(workspace_, program_.shape(), size, values.data(),
                          [&](std::size_t a) { return varying[a] ? size : 0; });
    };
    program_.replace_suffix("affine_byte_map", kernels_.affine_map, &maps->bounds, size,
                            {open_per_channel(maps->slopes), open_per_channel(maps->intercepts)});
    workspace_.record_rewrite("fit_byte_function");
  }

 private:
  static constexpr index_t code_count = simd::identity_table.size();
  static constexpr index_t max_channels = 16;
  using table = std::array<std::byte, code_count * sizeof(double)>;

  struct affine_maps {
    kernels::byte_bounds bounds;
    std::array<std::int32_t, max_channels> slopes;
    std::array<std::int32_t, max_channels> intercepts;
  };

  // The axes along which the operands vary, or all axes unless their values are known now.
  [[nodiscard]] axis_set get_varying_axes() const {
    axis_set axes;
    const dims& shape = program_.shape();
    for (const cursor* operand : program_.get_suffix_operands()) {
      const bool is_unknown = operand->memory() == nullptr || !operand->is_constant();
      const axis_set repeated = operand->repeated_axes();
      for (std::size_t axis = 0; axis < max_rank; ++axis) {
        const bool varies = axis < shape.size() && shape[axis] != 1 && !repeated[axis];
        if (is_unknown || varies) axes.set(axis);
      }
    }
    return axes;
  }

  static void run_on_codes(
      kernels::map_function run, const void* state, const void* in, table& out,
      const std::array<kernels::map_operand, kernels::max_operands>& operands) {
    run(state, {static_cast<const std::byte*>(in), 0, out.data(), 0, 1, code_count, operands});
  }

  // The result for each byte, with the operands' values at `index` on `axis`.
  void tabulate(std::size_t axis, index_t index, table& results) const {
    table step_input;
    std::memcpy(results.data(), simd::identity_table.data(), code_count);
    std::size_t next_operand = 0;
    for (const kernels::map_step& step : program_.get_suffix()) {
      std::array<kernels::map_operand, kernels::max_operands> operands{};
      for (std::size_t k = 0; k < step.operands; ++k) {
        const source& values = *program_.get_suffix_operands()[next_operand++]->memory();
        operands[k] = {values.data + index * values.strides[axis], 0, 1, 0};
      }
      kernels::copy_bytes(results.data(), step_input.data(), code_count * step.in_size);
      run_on_codes(step.run, step.function, step_input.data(), results, operands);
    }
  }

  const kernels::split_factor* find_factor() {
    constexpr std::uint32_t sign_bit = 0x80000000;
    std::uint32_t bits = 0;
    std::memcpy(&bits, program_.get_suffix_operands()[0]->memory()->data, sizeof(bits));
    const auto to_float = [](std::uint32_t value) { return __builtin_bit_cast(float, value); };
    // Outside this range, the reciprocal might not convert to float.
    const float magnitude = to_float(bits & ~sign_bit);
    if (!(magnitude >= 0x1p-100F && magnitude <= 0x1p100F)) return nullptr;
    kernels::split_factor factor{to_float(bits), to_float(bits & sign_bit)};
    if (program_.steps().back().kind == kernels::step_kind::divide) {
      // With 16 significant bits, its products with bytes are exact.
      const double reciprocal = 1 / static_cast<double>(factor.high);
      const auto rounded = static_cast<float>(reciprocal);
      factor.high = to_float(__builtin_bit_cast(std::uint32_t, rounded) & ~0xffU);
      factor.low = static_cast<float>(reciprocal - static_cast<double>(factor.high));
    }
    table expected;
    table actual;
    tabulate(0, 0, expected);
    run_on_codes(kernels_.scale, &factor, simd::identity_table.data(), actual, {});
    if (std::memcmp(actual.data(), expected.data(), code_count * sizeof(float)) != 0) {
      return nullptr;
    }
    return &workspace_.make<kernels::split_factor>(factor);
  }

  const affine_maps* find_affine_maps(std::size_t axis, index_t channels) {
    std::array<simd::byte_table, max_channels> tables;
    affine_maps maps{{0xff, 0, program_.steps().back().out_flip}, {}, {}};
    kernels::byte_bounds& bounds = maps.bounds;
    for (std::size_t c = 0; c < detail::to_size(channels); ++c) {
      table results;
      tabulate(axis, static_cast<index_t>(c), results);
      std::memcpy(tables[c].data(), results.data(), code_count);
      for (const std::uint8_t result : tables[c]) {
        bounds.min = std::min<std::uint8_t>(bounds.min, result ^ bounds.flip);
        bounds.max = std::max<std::uint8_t>(bounds.max, result ^ bounds.flip);
      }
    }
    const std::uint8_t flip = kernels_.flip;
    for (std::size_t c = 0; c < detail::to_size(channels); ++c) {
      const auto line =
          kernels::affine_target{tables[c], flip, bounds.flip, bounds.min, bounds.max}.fit();
      if (!line) return nullptr;
      maps.slopes[c] = line->slope;
      maps.intercepts[c] = line->intercept + flip * line->slope;
    }
    return &workspace_.make<affine_maps>(maps);
  }

  workspace& workspace_;
  map_program& program_;
  const kernels::fused_byte_kernels& kernels_;
};

}  // namespace tensorops::inline TENSOROPS_ISA
