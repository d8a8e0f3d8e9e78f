// The error that is the user's to mend.
#pragma once

#include <stdexcept>

namespace fencepost::checker {

/// Bad usage, or a program that does not compile. The command prints it and exits with 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace fencepost::checker
