// All that libFuzzer sees of a program. It clears these before each input, and keeps one that sets a new counter.
#include "models/checker/abi/fuzzing.hpp"

extern "C" {
[[gnu::section("__libfuzzer_extra_counters")]] alignas(
    64) std::array<std::uint8_t, fencepost::checker::kFuzzCounters> fencepost_counters;
}
