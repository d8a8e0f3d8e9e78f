// Counts the basic blocks that the id table runs, so that its complexity is tested with no clock.
#pragma once

#include <cstddef>

namespace fencepost::method_ids_test {

// Raised at each basic block of steps.cpp, which is compiled with -fsanitize-coverage=trace-pc.
extern thread_local volatile std::size_t steps_taken;

struct Steps {
  double mean_add = 0;
  std::size_t longest_query = 0;  // Of contains() on live, stale and forged ids.
};

// Makes `ids` ids in one loader, one at a time, and then queries them.
Steps count_steps(std::size_t ids);

}  // namespace fencepost::method_ids_test
