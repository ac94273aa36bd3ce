// What an operator needs that is defined outside the library. See examples/own_operator.cpp.
#pragma once

#include <tensorops/expression/scalar.hpp>
#include <tensorops/ops/map_op.hpp>
#include <tensorops/plan/assign.hpp>
#include <tensorops/rewrite/materialize.hpp>
#include <tensorops/runtime/cursor.hpp>
