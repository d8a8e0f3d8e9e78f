// fencepost launch: stands in front of a build system's compiler, so that it builds a program for checking.
#pragma once

#include <string>
#include <vector>

namespace fencepost::checker {

/// `command` is "COMPILER ... -o OBJECT -c SOURCE", or "COMPILER ... -o PROGRAM" to link. Returns the exit code.
int run_launcher(std::vector<std::string> command);

}  // namespace fencepost::checker
