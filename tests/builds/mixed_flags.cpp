// The AVX-512 file is linked first but never called, so this must run on a processor without
// AVX-512. With an argument it calls only the SSE2 file, and must run without AVX too.
#include "builds/mixed_flags.hpp"

#include <cstdlib>
#include <string_view>

int main(int argc, char** /*argv*/) {
  using namespace std::string_view_literals;
  const auto sse2 = run_on_sse2();
  if (sse2.instruction_set != "sse2"sv) return EXIT_FAILURE;
  if (argc > 1) return EXIT_SUCCESS;
  const auto avx2 = run_on_avx2();
  return avx2.instruction_set == "avx2"sv && sse2.checksum == avx2.checksum ? EXIT_SUCCESS
                                                                            : EXIT_FAILURE;
}
