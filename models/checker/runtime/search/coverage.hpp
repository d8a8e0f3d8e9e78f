// Records which blocks of the program's code a search runs, if the program was compiled to report them.
#pragma once

#include "models/checker/abi/channel.hpp"

namespace fencepost::checker {

void record_coverage_in(Results& results);

}  // namespace fencepost::checker
