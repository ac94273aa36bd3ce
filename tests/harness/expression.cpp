#include "harness/expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>

#include "harness/library.hpp"

namespace harness {
namespace {

using reference::raw_value;
using reference::to_double;
using reference::to_string;

struct run_record {
  std::string expression_text;
  std::vector<strided_tensor> memory;  // the inputs, and last the destination
  run_options options;
};

run_record& get_current_run() {
  static run_record record;
  return record;
}

void record_layout(strided_tensor x) {
  x.pages.reset();
  get_current_run().memory.push_back(std::move(x));
}

[[noreturn]] void fail(const std::string& message) {
  throw mismatch_error(message + "\n" + describe_last_run());
}

std::string describe_element(const extents& shape, std::size_t flat_index) {
  extents index;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto split = reference::split_at(shape, axis);
    index.push_back(static_cast<std::int64_t>((flat_index / split.inner) % split.extent));
  }
  return "element " + to_string(index);
}

void require_format_and_shape(const tensor& actual, const encoding& format, const extents& shape) {
  if (actual.format != format || actual.shape != shape) {
    fail("the result is " + to_string(actual.format) + to_string(actual.shape) + ", expected " +
         to_string(format) + to_string(shape));
  }
}

void require_equal(const std::vector<raw_value>& actual, const tensor& expected) {
  const auto type = expected.format.type;
  const auto format_value = [&](raw_value value) {
    return type == element::float32 ? to_string(to_double(type, value)) : to_string(value);
  };
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto expected_value = expected.elements[i];
    if (actual[i] != expected_value &&
        !(std::isnan(to_double(type, actual[i])) && std::isnan(to_double(type, expected_value)))) {
      fail(describe_element(expected.shape, i) + " is " + format_value(actual[i]) + ", expected " +
           format_value(expected_value));
    }
  }
}

void require_close(const std::vector<raw_value>& elements,
                   const reference::approximation& expected) {
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const double actual = to_double(expected.format.type, elements[i]);
    const double expected_value = expected.values[i];
    const double tolerance = expected.tolerances[i];
    const bool same =
        actual == expected_value || (std::isnan(actual) && std::isnan(expected_value));
    if (!same && !std::isinf(tolerance) && !(std::abs(actual - expected_value) <= tolerance)) {
      fail(describe_element(expected.shape, i) + " is " + to_string(actual) + ", not within " +
           to_string(tolerance) + " of " + to_string(expected_value));
    }
  }
}

// Assigns and returns the result. Fails if any other byte of the destination's pages changed.
std::vector<raw_value> write_and_read(const strided_tensor& destination, const run_options& options,
                                      const std::function<void()>& write) {
  record_layout(destination);
  get_current_run().options = options;
  const auto bytes_before = destination.pages->snapshot();
  const auto elements_before = destination.read();
  write();
  auto result = destination.read();
  destination.write(elements_before);
  if (destination.pages->snapshot() != bytes_before) {
    fail("memory outside the destination changed");
  }
  return result;
}

std::vector<raw_value> assign_and_read(const strided_tensor& destination, const operand& source,
                                       const run_options& options) {
  return write_and_read(destination, options, [&] { assign(destination, source, options); });
}

operand write_and_view(const strided_tensor& memory, const tensor& value) {
  memory.write(value.elements);
  record_layout(memory);
  return make_view_operand(memory);
}

tensor run_unfused(const std::string& text, const expressions& children,
                   const operand_factory& build) {
  get_current_run() = {"the root op, unfused, of " + text, {}, {}};
  random_generator random(text.size());
  std::vector<strided_tensor> memory;
  operands views;
  for (const auto& child : children) {
    memory.push_back(allocate_dense(child->value, guard_side::after, random));
    views.push_back(write_and_view(memory.back(), child->value));
  }
  auto [built, result] = build_operand(build, views);
  result.elements = assign_and_read(allocate_dense(result, guard_side::after, random), built, {});
  return result;
}

void collect_inputs(const expression& node, expressions& inputs) {
  if (!node->build && std::ranges::find(inputs, node) == inputs.end()) {
    inputs.push_back(node);
  }
  for (const auto& child : node->children) {
    collect_inputs(child, inputs);
  }
}

operand build_fused(const expression& node, const std::map<expression, operand>& views) {
  if (!node->build) {
    return views.at(node);
  }
  operands children;
  for (const auto& child : node->children) {
    children.push_back(build_fused(child, views));
  }
  return node->build(children);
}

run_options draw_run_options(const tensor& result, random_generator& random) {
  // The minimum tile size grows with the result, which bounds the tile count.
  const auto min_tile_bytes = 1 + (std::ssize(result.elements) / 200);
  run_options options{.tile_bytes =
                          min_tile_bytes * random.choose({0, 0, 1, 7, 24, 64, 200, 1000, 1 << 16})};
  if (random.one_in(4)) {
    options.threads =
        random.choose({threading::openmp, threading::thread_pool, threading::reverse_order_pool});
    options.thread_count = random.choose({1, 2, 2, 3, 5});
    options.tile_bytes = min_tile_bytes * random.choose({1, 3, 8});  // threads need many tiles
  }
  options.streaming_stores = random.one_in(4);
  return options;
}

// The input that the destination aliases, or null. Prefers inputs of the result's shape and type,
// which can be evaluated in place.
expression choose_aliased_input(const expressions& inputs, const tensor& result,
                                random_generator& random) {
  for (const auto& x : inputs) {
    if (x->value.shape == result.shape && x->value.format.type == result.format.type &&
        random.one_in(3)) {
      return x;
    }
  }
  return !inputs.empty() && random.one_in(5) ? inputs[random.index_below(inputs.size())] : nullptr;
}

// The memory of one evaluation.
struct memory_layout {
  strided_tensor destination;
  strided_tensors inputs;
  bool has_overlap;
};

memory_layout draw_layout(const expression& root, const expressions& inputs, bool strided,
                          guard_side side, random_generator& random) {
  const auto allocate = [&](const tensor& x, role usage) {
    return strided && !random.one_in(3) ? allocate_strided(x, usage, side, random)
                                        : allocate_dense(x, side, random);
  };
  const auto aliased_input = strided ? choose_aliased_input(inputs, root->value, random) : nullptr;
  memory_layout layout{allocate(root->value, role::destination), strided_tensors(inputs.size()),
                       aliased_input != nullptr};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == aliased_input) {
      std::tie(layout.inputs[i], layout.destination) =
          allocate_overlapping(inputs[i]->value, root->value, random);
    } else {
      layout.inputs[i] = allocate(inputs[i]->value, role::input);
    }
  }
  return layout;
}

operand_factory make_fused_factory(const expression& root, const expressions& inputs) {
  return [&](const operands& leaves) {
    std::map<expression, operand> views;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      views[inputs[i]] = leaves[i];
    }
    return build_fused(root, views);
  };
}

// Runs a plan twice. The second time, the inputs have other addresses and their elements are
// reversed, and `assign` gives the expected result.
void run_plan(const expression& root, const expressions& inputs, const memory_layout& first,
              const memory_layout& second, const run_options& options) {
  get_current_run().expression_text.insert(0, "a plan of ");
  const auto build = make_fused_factory(root, inputs);
  const auto plan = make_plan(first.destination, first.inputs, build, options);
  const auto run_and_read = [&](const memory_layout& layout) {
    return write_and_read(layout.destination, options, [&] {
      const auto heap_bytes = plan(layout.destination, layout.inputs);
      if (heap_bytes > 0 && !layout.has_overlap && options.threads == threading::none) {
        fail("plan::run allocated " + std::to_string(heap_bytes) + " bytes");
      }
    });
  };
  require_equal(run_and_read(first), root->value);

  operands views;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    tensor reversed = inputs[i]->value;
    std::ranges::reverse(reversed.elements);
    views.push_back(write_and_view(second.inputs[i], reversed));
  }
  const tensor expected{root->value.format, root->value.shape,
                        assign_and_read(second.destination, build(views), {})};
  require_equal(run_and_read(second), expected);
}

void run_fused(const expression& root, bool strided, bool uses_plan, guard_side side,
               random_generator& random) {
  get_current_run() = {root->text, {}, {}};
  expressions inputs;
  collect_inputs(root, inputs);
  random_generator replay = random;
  const auto layout = draw_layout(root, inputs, strided, side, random);
  operands views;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    views.push_back(write_and_view(layout.inputs[i], inputs[i]->value));
  }
  const auto options = strided ? draw_run_options(root->value, random) : run_options{};
  require_equal(
      assign_and_read(layout.destination, make_fused_factory(root, inputs)(views), options),
      root->value);
  if (uses_plan) {
    run_plan(root, inputs, layout, draw_layout(root, inputs, strided, side, replay), options);
  }
}

}  // namespace

expression input(tensor value) {
  auto text = to_string(value.format) + to_string(value.shape);
  return std::make_shared<const expression_node>(
      expression_node{std::move(text), std::move(value), {}, {}});
}

expression input(const encoding& format, const extents& shape, const std::vector<double>& values) {
  if (std::ssize(values) != reference::element_count(shape)) {
    throw std::logic_error("input: value count " + std::to_string(values.size()) +
                           " does not match shape " + to_string(shape));
  }
  tensor x{format, shape, {}};
  for (const auto value : values) {
    x.elements.push_back(reference::to_raw_value(format.type, value));
  }
  return input(std::move(x));
}

expression exact_op(std::string text, expressions children, operand_factory build,
                    const std::function<tensor()>& compute_expected) {
  const auto actual = run_unfused(text, children, build);
  auto expected = compute_expected();
  require_format_and_shape(actual, expected.format, expected.shape);
  require_equal(actual.elements, expected);
  return std::make_shared<const expression_node>(
      expression_node{std::move(text), std::move(expected), std::move(children), std::move(build)});
}

expression inexact_op(std::string text, expressions children, operand_factory build,
                      const std::function<reference::approximation()>& compute_expected) {
  auto actual = run_unfused(text, children, build);
  const auto expected = compute_expected();
  require_format_and_shape(actual, expected.format, expected.shape);
  require_close(actual.elements, expected);
  return std::make_shared<const expression_node>(
      expression_node{std::move(text), std::move(actual), std::move(children), std::move(build)});
}

void verify(const expression& root, random_generator& random, int strided_runs) {
  run_fused(root, false, false, guard_side::before, random);
  for (int run = 0; run < strided_runs; ++run) {
    run_fused(root, true, run == 0, run % 2 == 0 ? guard_side::after : guard_side::before, random);
  }
}

void verify_batch(const expression& item, std::int64_t copies, const run_options& options) {
  get_current_run() = {to_string(copies) + " copies of " + item->text, {}, options};
  random_generator random(static_cast<std::uint64_t>(copies));
  const auto allocate_batch = [&](const tensor& x) {
    auto shape = x.shape;
    shape.at(0) = shape.size() == item->value.shape.size() ? copies : shape[0];
    return allocate_dense({x.format, shape, {}}, guard_side::after, random);
  };
  const auto get_first_item = [](strided_tensor batch, const tensor& x) {
    batch.shape = x.shape;
    return batch;
  };
  const auto count_bytes = [](const auto& x) {
    return reference::as_index(reference::element_count(x.shape) *
                               reference::size_in_bytes(x.format.type));
  };

  expressions inputs;
  collect_inputs(item, inputs);
  std::vector<strided_tensor> memory;
  std::map<expression, operand> views;
  for (const auto& x : inputs) {
    const auto& batch = memory.emplace_back(allocate_batch(x->value));
    get_first_item(batch, x->value).write(x->value.elements);
    for (auto offset = count_bytes(x->value); offset < count_bytes(batch);
         offset += count_bytes(x->value)) {
      std::memcpy(batch.data + offset, batch.data, count_bytes(x->value));
    }
    views[x] = make_view_operand(batch);
  }
  const auto destination = allocate_batch(item->value);
  assign(destination, build_fused(item, views), options);
  require_equal(get_first_item(destination, item->value).read(), item->value);
  const auto period = count_bytes(item->value);
  if (std::memcmp(destination.data, destination.data + period, count_bytes(destination) - period) !=
      0) {
    fail("verify_batch: the batch items differ");
  }
}

std::string describe_last_run() {
  const auto& [expression_text, memory, options] = get_current_run();
  const std::array threading_names{"no threads", "OpenMP", "a thread pool", "a reverse-order pool"};
  std::string text =
      "in " + expression_text + "\nwith tile_bytes " + to_string(options.tile_bytes) +
      (options.streaming_stores ? ", streaming, " : ", ") +
      threading_names.at(static_cast<std::size_t>(options.threads)) + " (" +
      std::to_string(options.thread_count) + "), and the inputs and then the destination at";
  for (const auto& x : memory) {
    text += "\n  address " + std::to_string(std::bit_cast<std::uintptr_t>(x.data)) + ", shape " +
            to_string(x.shape) + ", strides " + to_string(x.strides);
  }
  return text;
}

}  // namespace harness
