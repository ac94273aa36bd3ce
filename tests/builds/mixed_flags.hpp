// mixed_flags_unit.cpp is built for several instruction sets, and defines one function each time.
#pragma once

#include <cstdint>
#include <string_view>

struct unit_result {
  std::string_view instruction_set;
  std::uint64_t checksum;
};

unit_result run_on_sse2();
unit_result run_on_avx2();
unit_result run_on_avx512();
