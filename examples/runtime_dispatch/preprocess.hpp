#pragma once

#include <cstdint>
#include <string_view>

#include <tensorops/base/view.hpp>
#include <tensorops/dispatch.hpp>

// Converts a BGR frame to a detector's int8 CHW input. Returns the name of the instruction set.
TENSOROPS_DISPATCH(preprocess, std::string_view(tensorops::view<const std::uint8_t> frame,
                                                tensorops::view<std::int8_t> model_input));
