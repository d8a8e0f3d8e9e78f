// The reference heap against its shadow. The input picks the configuration, the mutator's moves, how far each
// concurrent phase runs between them, and where cycles are cancelled.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <span>
#include <vector>

#include "models/oracles/heap/script.hpp"

namespace {

struct Report {
  ~Report() { std::cout << "covered: " << coverage.text() << '\n'; }
  reference_heap::Coverage coverage;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Report report;
  std::vector<std::uint32_t> words(size / sizeof(std::uint32_t));
  if (words.empty()) return 0;
  std::memcpy(words.data(), data, words.size() * sizeof(std::uint32_t));
  reference_heap::Script::run(words.front(), std::span(words).subspan(1), report.coverage);
  return 0;
}
