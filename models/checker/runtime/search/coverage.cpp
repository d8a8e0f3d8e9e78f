#include "models/checker/runtime/search/coverage.hpp"

#include "models/checker/runtime/process/system.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

Results* coverage_results = nullptr;

}  // namespace

void record_coverage_in(Results& results) { coverage_results = &results; }

// Runs with made-up values, which test for a dependency or a superseded round, reach nothing.
FENCEPOST_EXPORT void __fencepost_reached() {
  if (runtime.scheduler.running() == nullptr || runtime.options.what_if) return;
  coverage_results->blocks.mark(address_of(__builtin_return_address(0)));
}

}  // namespace fencepost::checker
