// Compiles and links a user's program against the checker's runtime.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/checker/support/process.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {

struct BuildRequest {
  std::vector<std::filesystem::path> sources;
  std::vector<std::string> flags;  ///< The user's compiler and linker flags.
  std::filesystem::path output;    ///< The program. Its folder also receives the intermediate files.
  bool records_coverage = false;   ///< The program then fills in Results::blocks.
};

/// Throws UsageError, which carries the compiler's diagnostics.
void build(const BuildRequest& request);

/// Compiles one source to an object file, which `build` accepts among its flags.
void compile_object(const BuildRequest& request);

/// The source as the compiler sees it, with line markers. If the status is not 0, the compiler's diagnostics instead.
Finished preprocess(const std::filesystem::path& source, std::vector<std::string> flags);

/// The flags that Clang needs to parse what `preprocess` gave: the dialect and the machine.
std::vector<std::string> parsing_flags(const std::filesystem::path& source, std::vector<std::string> flags);

/// Holds the compiler's plugin, the runtime and the headers that checked programs are compiled with.
std::filesystem::path support_folder();

}  // namespace fencepost::checker
