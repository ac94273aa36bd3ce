// The runtime, which Meson and CMake add to a target if separate compilation is enabled.
#include <tensorops/implementation.hpp>
