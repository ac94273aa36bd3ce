// Stops at once, and in one line, on a language standard that is too old.
#pragma once

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 202100L
#include "tensorops needs C++23 or newer: compile with -std=c++23"
#endif
