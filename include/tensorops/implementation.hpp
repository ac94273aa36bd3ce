// Defines the runtime. If TENSOROPS_SEPARATE_COMPILATION is defined, include this in one file of
// the program for each set of -m flags.
#pragma once

#include <tensorops/ops.hpp>

#define TENSOROPS_INSTANTIATE template
#include <tensorops/instantiations.hpp>
