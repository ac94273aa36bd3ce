// What a plan owns: the expression, its executor, and the layouts that each run is checked against.
#pragma once

#include <tensorops/expression/any_expression.hpp>
#include <tensorops/plan/assign.hpp>
#include <tensorops/plan/describe.hpp>
#include <tensorops/plan/plan.hpp>

#include <atomic>
#include <cstring>
#include <memory>
#include <optional>

namespace tensorops::inline TENSOROPS_ISA {

/// What a tensor that is passed to `plan::run` must look like.
struct tensor_signature {
  const char* type_name;
  index_t element_size;
  dims shape;
  dims strides;
  per_axis byte_strides;
  index_t argument;  // -1 for the destination
  index_t element;   // of a range, or plan_interface::single_tensor

  template <class T>
  static tensor_signature of(const view<T>& v, index_t argument, index_t element) {
    tensor_signature result{get_type_name<std::remove_cv_t<T>>(),
                            size_of<T>,
                            v.shape(),
                            v.strides(),
                            {},
                            argument,
                            element};
    untyped_view<const void>(v).get_byte_strides(result.byte_strides);
    return result;
  }

  void check(const plan_tensor& tensor) const {
    if (tensor.type_name != type_name && std::strcmp(tensor.type_name, type_name) != 0) {
      fail_mismatch("element type ", tensor.type_name, type_name);
    }
    if (tensor.shape != shape) fail_mismatch("shape ", tensor.shape, shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (tensor.strides[axis] != strides[axis] && shape[axis] > 1 && element_count(shape) > 0) {
        fail_mismatch("strides ", tensor.strides, strides);
      }
    }
  }

  [[nodiscard]] address_range get_range(const void* data) const {
    return {source{static_cast<const std::byte*>(data), byte_strides.data()}, shape, element_size};
  }

 private:
  [[noreturn]] void fail_mismatch(const char* property, auto actual, auto expected) const {
    text_buffer name;
    argument < 0 ? name.append("the destination") : name.append("input ", argument);
    if (element >= 0) name.append("[", element, "]");
    fail("plan::run: ", name.c_str(), " has ", property, actual, ", but the plan was made for ",
         expected);
  }
};

/// The parameters of `make_plan`, without their types.
struct plan_request {
  std::uint64_t id;
  tuning settings;
  std::shared_ptr<const erased_node> node;
  cursor& (*open)(workspace&, const void* node);
  dims shape;
  tensor_signature destination;
  std::span<const tensor_signature> inputs;
  std::span<const index_t> tensor_counts;  // of each argument
};

inline std::uint64_t generate_plan_id() {
  static std::atomic<std::uint64_t> last_id = 0;
  return last_id.fetch_add(1, std::memory_order_relaxed) + 1;
}

class plan_state final : public plan_interface {
 public:
  explicit plan_state(const plan_request& request)
      : plan_interface{check_argument_count_of, check_argument_of, bind_input_of, run_state,
                       describe_state,          destroy_state,     {false}},
        node_(request.node),
        destination_(request.destination),
        inputs_(copy_array(request.inputs)),
        tensor_counts_(copy_array(request.tensor_counts)),
        context_{request.settings, nullptr, request.id,
                 storage_.make_array<memory_slot>(inputs_.size())} {
    std::ranges::uninitialized_fill(context_.plan_inputs, memory_slot{});
    const untyped_view<void> layout(nullptr, destination_.shape, destination_.strides,
                                    destination_.element_size);
    check_destination("make_plan", layout, request.shape, context_.settings,
                      destination_.byte_strides);
    if (element_count(request.shape) == 0) {
      description_.append("empty result ", request.shape, "\n");
      return;
    }
    describe_executor(description_,
                      executor_.emplace(context_, erased_root{request.open, node_.get()},
                                        destination_.byte_strides.data()));
  }

 private:
  template <class T>
  std::span<const T> copy_array(std::span<const T> values) {
    const std::span<T> copies = storage_.make_array<T>(values.size());
    std::ranges::uninitialized_copy(values, copies);
    return copies;
  }

  static void check_argument_count_of(const plan_interface& self, index_t count) {
    const auto expected = std::ssize(static_cast<const plan_state&>(self).tensor_counts_);
    if (count == expected) return;
    fail("plan::run: the input count is ", count, ", but the plan was made for ", expected);
  }

  static void check_argument_of(const plan_interface& self, index_t argument, index_t count) {
    const index_t expected =
        static_cast<const plan_state&>(self).tensor_counts_[detail::to_size(argument)];
    if (count == expected) return;
    text_buffer message;
    for (const index_t tensor_count : {count, expected}) {
      tensor_count == single_tensor ? message.append("one tensor")
                                    : message.append("a range of ", tensor_count, " tensors");
      if (tensor_count == count) message.append(", but the plan was made for ");
    }
    fail("plan::run: input ", argument, " is ", message.c_str());
  }

  static void bind_input_of(plan_interface& self, index_t index, const plan_tensor& tensor) {
    auto& state = static_cast<plan_state&>(self);
    state.inputs_[detail::to_size(index)].check(tensor);
    state.context_.plan_inputs[detail::to_size(index)].address =
        static_cast<std::byte*>(const_cast<void*>(tensor.data));
  }

  static void run_state(plan_interface& self, const plan_tensor& dst, const scheduler* tasks) {
    auto& state = static_cast<plan_state&>(self);
    state.destination_.check(dst);
    if (!state.executor_) return;
    state.executor_->begin_run();
    state.executor_->run(static_cast<std::byte*>(const_cast<void*>(dst.data)),
                         state.needs_temporary(state.executor_->get_root(), dst.data), tasks);
  }

  static const char* describe_state(const plan_interface& self) {
    return static_cast<const plan_state&>(self).description_.c_str();
  }

  static void destroy_state(plan_interface* self) { delete static_cast<plan_state*>(self); }

  // The cursors were opened as if nothing overlapped. Only a chain that reads memory directly is
  // then also correct in place.
  [[nodiscard]] bool needs_temporary(cursor& root, const void* destination_data) const {
    const address_range destination = destination_.get_range(destination_data);
    bool overlaps = false;
    for (std::size_t i = 0; i < inputs_.size() && !overlaps; ++i) {
      overlaps = element_count(inputs_[i].shape) > 0 &&
                 destination.overlap_with(inputs_[i].get_range(context_.plan_inputs[i].address)) !=
                     overlap::none;
    }
    if (!overlaps || root.as_map() == nullptr) return overlaps;
    return std::ranges::any_of(root.inputs(), [&](cursor* input) {
      const memory_cursor* const values = memory_cursor::from(*input);
      return values == nullptr || values->get_overlap_with(destination) == overlap::other_index;
    });
  }

  arena storage_{nullptr, 0};
  std::shared_ptr<const erased_node> node_;
  tensor_signature destination_;
  std::span<const tensor_signature> inputs_;
  std::span<const index_t> tensor_counts_;
  evaluation_context context_;
  std::optional<executor> executor_;
  text_buffer description_;
};

TENSOROPS_RUNTIME plan create_plan(const plan_request& request) {
  return plan(new plan_state(request));
}

}  // namespace tensorops::inline TENSOROPS_ISA
