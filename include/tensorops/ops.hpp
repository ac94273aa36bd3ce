// Every operator and `assign`, without xtensor's headers.
#pragma once

#include <tensorops/expression/any_expression.hpp>
#include <tensorops/interop/std.hpp>
#include <tensorops/ops/argmax.hpp>
#include <tensorops/ops/arithmetic.hpp>
#include <tensorops/ops/broadcast.hpp>
#include <tensorops/ops/cast.hpp>
#include <tensorops/ops/center_crop.hpp>
#include <tensorops/ops/clamp.hpp>
#include <tensorops/ops/concat.hpp>
#include <tensorops/ops/depth_to_space.hpp>
#include <tensorops/ops/letterbox.hpp>
#include <tensorops/ops/lookup.hpp>
#include <tensorops/ops/map.hpp>
#include <tensorops/ops/pad.hpp>
#include <tensorops/ops/prelu.hpp>
#include <tensorops/ops/print.hpp>
#include <tensorops/ops/quantize.hpp>
#include <tensorops/ops/quantize_per_axis.hpp>
#include <tensorops/ops/quantized_arithmetic.hpp>
#include <tensorops/ops/reshape.hpp>
#include <tensorops/ops/resize.hpp>
#include <tensorops/ops/resize_antialiased.hpp>
#include <tensorops/ops/slice.hpp>
#include <tensorops/ops/transpose.hpp>
#include <tensorops/ops/upsample.hpp>
#include <tensorops/ops/warp.hpp>
#include <tensorops/ops/yuv_to_rgb.hpp>
#include <tensorops/plan/assign.hpp>
#include <tensorops/plan/make_plan.hpp>

#ifdef TENSOROPS_SEPARATE_COMPILATION
#define TENSOROPS_INSTANTIATE extern template
#include <tensorops/instantiations.hpp>
#endif
