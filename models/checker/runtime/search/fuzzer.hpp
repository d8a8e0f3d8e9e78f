// Lets libFuzzer choose executions. Its coverage is which sites have read from which.
#pragma once

#include "models/checker/runtime/search/session.hpp"

namespace fencepost::checker {

/// Returns after running the inputs that the command gave. Fuzzing itself ends only through Session::finish.
void fuzz(Session& session, Channel& channel);

}  // namespace fencepost::checker
