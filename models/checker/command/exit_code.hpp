// The command's exit codes.
#pragma once

#include "models/checker/client/search.hpp"

namespace fencepost::checker {

inline constexpr int kExitUsage = 2;

constexpr int exit_code(Verdict verdict) {
  return verdict == Verdict::kVerified ? 0 : verdict == Verdict::kViolation ? 1 : 3;
}

}  // namespace fencepost::checker
