#include "harness/library.hpp"

#include "harness/heap.hpp"
#include "harness/library_operand.hpp"
#include "harness/thread_pool.hpp"

namespace harness {
namespace {

template <class T>
to::view<T> make_typed_view(const strided_tensor& x) {
  return {reinterpret_cast<T*>(x.data), to::dims(x.shape), to::dims(x.strides)};
}

template <class E>
tensor get_metadata(const E& e) {
  tensor metadata;
  for (const auto type : all_elements) {
    if (dispatch_type(type, []<class T>(T) { return has_value_type<E, T>; })) {
      metadata.format.type = type;
    }
  }
  if constexpr (quantized_operand<E>) {
    metadata.format.quantization = {e.quant().scale, e.quant().zero_point};
  }
  const to::dims shape = e.shape();
  metadata.shape.assign(shape.begin(), shape.end());
  return metadata;
}

to::tuning make_tuning(const run_options& options) {
  to::tuning tuning;
  if (options.tile_bytes != 0) {
    tuning.tile_bytes = options.tile_bytes;
  }
  if (options.streaming_stores) {
    tuning.cache_bytes = 0;
  }
  return tuning;
}

// Calls `run()` for one thread, and otherwise `run(policy)`.
void run_with_policy(const run_options& options, const auto& run) {
  if (options.threads == threading::none) {
    return run();
  }
#ifdef _OPENMP
  if (options.threads == threading::openmp) {
    return run(to::threads{options.thread_count});
  }
#endif
  run([&](auto task_count, const auto& task) {
    if (options.threads != threading::reverse_order_pool) {
      return thread_pool{options.thread_count}(task_count, task);
    }
    while (task_count-- > 0) {
      task(task_count);
    }
  });
}

// A plan's inputs are one range for each element type.
template <class... Ts>
struct views_by_type : std::tuple<std::vector<to::view<const Ts>>...> {
  explicit views_by_type(const strided_tensors& inputs) {
    for (const auto& x : inputs) {
      dispatch_type(x.format.type, [&]<class T>(T) {
        std::get<std::vector<to::view<const T>>>(*this).push_back(make_typed_view<const T>(x));
      });
    }
  }

  auto apply(const auto& function) const {
    return function(std::get<std::vector<to::view<const Ts>>>(*this)...);
  }
};

using plan_inputs = views_by_type<float, std::int32_t, std::int64_t, std::uint8_t, std::int8_t,
                                  std::int16_t, std::uint16_t>;

template <class E>
operand attach_quantization(const E& values, const encoding& format) {
  if constexpr (code_type<value_of<E>>) {
    if (format.is_quantized()) {
      return erase_type(to::quantized(values, to_library(format.quantization)));
    }
  }
  return erase_type(values);
}

// The placeholders in the order of `inputs`.
operands erase_placeholders(const strided_tensors& inputs, const auto&... ranges) {
  operands placeholders(inputs.size());
  const auto erase_range = [&]<class E>(const std::vector<E>& range) {
    auto next = range.begin();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (dispatch_type(inputs[i].format.type, []<class T>(T) { return has_value_type<E, T>; })) {
        placeholders[i] = attach_quantization(*next++, inputs[i].format);
      }
    }
  };
  (erase_range(ranges), ...);
  return placeholders;
}

template <class E>
plan_runner make_typed_plan(const strided_tensor& destination, const strided_tensors& inputs,
                            const operand_factory& build, const run_options& options) {
  const auto function = [&](const auto&... ranges) {
    return std::get<E>(build(erase_placeholders(inputs, ranges...))->variant);
  };
  const auto plan =
      std::make_shared<to::plan>(plan_inputs(inputs).apply([&](const auto&... ranges) {
        return to::make_plan(make_tuning(options), function,
                             make_typed_view<value_of<E>>(destination), ranges...);
      }));
  return [plan, options](const strided_tensor& out, const strided_tensors& in) {
    return plan_inputs(in).apply([&](const auto&... ranges) {
      return measure_heap_bytes([&] {
        run_with_policy(options, [&](const auto&... policy) {
          plan->run(policy..., make_typed_view<value_of<E>>(out), ranges...);
        });
      });
    });
  };
}

}  // namespace

std::string describe_library_build() {
  return std::string(to::instruction_set) + " " + std::to_string(XSIMD_VERSION_MAJOR);
}

operand make_view_operand(const strided_tensor& x) {
  return dispatch_type(x.format.type, [&]<class T>(T) {
    return attach_quantization(make_typed_view<const T>(x), x.format);
  });
}

std::pair<operand, tensor> build_operand(const operand_factory& build, const operands& children) {
  try {
    const auto built = build(children);
    return {built, std::visit([](const auto& e) { return get_metadata(e); }, built->variant)};
  } catch (const to::error& error) {
    throw library_error(error.what());
  }
}

void assign(const strided_tensor& destination, const operand& source, const run_options& options) {
  std::visit(
      [&]<class E>(const E& e) {
        run_with_policy(options, [&](const auto&... policy) {
          to::assign(make_typed_view<value_of<E>>(destination), e, policy..., make_tuning(options));
        });
      },
      source->variant);
}

plan_runner make_plan(const strided_tensor& destination, const strided_tensors& inputs,
                      const operand_factory& build, const run_options& options) {
  // A view of the destination has the result's type.
  return std::visit(
      [&]<class E>(const E&) { return make_typed_plan<E>(destination, inputs, build, options); },
      make_view_operand(destination)->variant);
}

}  // namespace harness
