// Every property of the collector, over the sequences of events that the fuzzer finds.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "models/oracles/collector/script.hpp"

namespace {

using fencepost::testing::TransitionSet;

// The table is data, so a new transition runs no new code. These counters make libFuzzer keep the input all the same.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] std::array<std::uint8_t, TransitionSet().size()> row_counters;

struct Coverage {
  TransitionSet taken;
  ~Coverage() { std::printf("covered: 8 properties, %zu of %zu transitions\n", taken.count(), taken.size()); }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Coverage coverage;
  TransitionSet taken;
  const std::string violation = fencepost::testing::run_script({data, size}, taken);
  if (!violation.empty()) {
    std::fprintf(stderr, "%s\n", violation.c_str());
    std::abort();
  }
  for (std::size_t row = 0; row < taken.size(); ++row) row_counters[row] = taken[row] ? 1 : 0;
  coverage.taken |= taken;
  return 0;
}
