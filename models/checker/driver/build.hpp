// Compiles and links a user's program against the checker's runtime.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace fencepost::checker {

/// Bad usage, or a program that does not compile. The command prints it and exits with 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct BuildRequest {
  std::vector<std::filesystem::path> sources;
  std::vector<std::string> flags;  ///< The user's compiler and linker flags.
  std::filesystem::path output;    ///< The program. Its folder also receives the intermediate files.
};

/// Throws UsageError, which carries the compiler's diagnostics.
void build(const BuildRequest& request);

}  // namespace fencepost::checker
