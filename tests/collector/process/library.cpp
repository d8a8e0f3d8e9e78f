// A runtime's native library, with hidden visibility and so with its own copy of the core's code.
#include "tests/collector/process/library.hpp"

using namespace fencepost;

extern "C" [[gnu::visibility("default")]] const testing::LibraryCalls kLibraryCalls;

const testing::LibraryCalls kLibraryCalls{
    [](Collector& collector) { return collector.collect(Request::kAllocationFailure); },
    [](Collector& collector) { return collector.collect_and_retry([] { return true; }); },
    [](Safepoint& safepoint) { const Mutator mutator(safepoint); },
    [] {
      Safepoint own;
      const Mutator mutator(own);
    },
    [](const std::function<void()>& call_back) {
      const NoSafepoint scope;
      call_back();
    },
    [](const Safepoint& safepoint, const std::function<void()>& call_back) {
      const NoSafepoint scope(safepoint);
      call_back();
    }};
