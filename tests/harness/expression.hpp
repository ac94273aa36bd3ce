// A checked expression: a factory for the library's operand, paired with its expected value.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <stdexcept>

#include "harness/random_generator.hpp"
#include "reference/reference.hpp"

namespace harness {

using reference::coords;
using reference::element;
using reference::encoding;
using reference::extents;
using reference::quant;
using reference::rounding;
using reference::tensor;

inline constexpr std::array<element, 7> all_elements{
    element::float32, element::int32, element::int64, element::uint8,
    element::int8,    element::int16, element::uint16};
inline constexpr std::array<element, 3> code_elements{element::uint8, element::int8,
                                                      element::int16};
inline constexpr std::array<coords, 3> all_coords{coords::half_pixel, coords::align_corners,
                                                  coords::asymmetric};
inline constexpr std::array<rounding, 3> all_roundings{rounding::nearest, rounding::nearest_even,
                                                       rounding::litert};

// A library expression. The type is complete only in files that include library_operand.hpp.
struct library_operand;
using operand = std::shared_ptr<const library_operand>;
using operands = std::vector<operand>;
using operand_factory = std::function<operand(const operands&)>;

struct expression_node;
using expression = std::shared_ptr<const expression_node>;
using expressions = std::vector<expression>;

struct expression_node {
  std::string text;
  tensor value;
  expressions children;
  operand_factory build;  // empty for an input
};

enum class threading : std::uint8_t { none, openmp, thread_pool, reverse_order_pool };

struct run_options {
  std::int64_t tile_bytes = 0;  // 0 for the library's default
  threading threads = threading::none;
  int thread_count = 1;
  bool streaming_stores = false;  // as if the result were larger than the cache
};

// The library produced a wrong result, or wrote outside the destination.
struct mismatch_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library threw tensorops::error while an expression was being built.
struct library_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

expression input(tensor value);
expression input(const encoding& format, const extents& shape, const std::vector<double>& values);

// Both run one op on the values of `children` and compare the result with `compute_expected()`. An
// inexact op then uses the library's result as its value, which fusion must not change.
expression exact_op(std::string text, expressions children, operand_factory build,
                    const std::function<tensor()>& compute_expected);
expression inexact_op(std::string text, expressions children, operand_factory build,
                      const std::function<reference::approximation()>& compute_expected);

// Evaluates `root` in dense memory, then `strided_runs` times with random layouts, aliasing, tile
// sizes and threads. Throws `mismatch_error` if a result differs from `root->value`.
void verify(const expression& root, random_generator& random, int strided_runs);

// Evaluates a batch of `copies` instances of `item`. Each input of full rank is repeated along axis
// 0, whose extent must be 1 and which no op may use.
void verify_batch(const expression& item, std::int64_t copies, const run_options& options = {});

// Describes the most recent expression and its memory layout, for crash reports.
std::string describe_last_run();

}  // namespace harness
