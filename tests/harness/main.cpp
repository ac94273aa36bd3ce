// doctest's entry point, except that a run that asserts nothing fails: its filter matched no test.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

namespace {

bool asserted_nothing = false;

struct assertion_count_reporter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;

  void test_run_end(const doctest::TestRunStats& stats) override {
    asserted_nothing = stats.numAsserts == 0;
    ConsoleReporter::test_run_end(stats);
  }
};

}  // namespace

REGISTER_REPORTER("assertion_count", 1, assertion_count_reporter);

int main(int argc, char** argv) {
  doctest::Context context;
  context.setOption("reporters", "assertion_count");
  context.applyCommandLine(argc, argv);
  return context.run() != 0 || asserted_nothing ? 1 : 0;
}
