// A replay token names its words of mixed sizes by address, and another build of the program puts them elsewhere.
#pragma once

#include "models/checker/runtime/search/schedule.hpp"

namespace fencepost::checker {

/// Leaves the assumptions alone if the program can take the recorded steps. Otherwise finds the words from the steps.
void relocate_mixed_size_words(const Recording& recording, SearchAssumptions& assumptions);

}  // namespace fencepost::checker
