// The whole library: every operator, and the bridge to xtensor.
#pragma once

#include <tensorops/interop/xtensor.hpp>
#include <tensorops/ops.hpp>
