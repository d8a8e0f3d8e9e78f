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
  std::vector<std::string> flags;   ///< The user's compiler and linker flags.
  std::filesystem::path output;     ///< The program. Its folder also receives the intermediate files.
  bool volatile_is_atomic = false;  ///< Needed for SearchRequest::volatile_is_atomic to have any effect.
};

/// Throws UsageError, which carries the compiler's diagnostics.
void build(const BuildRequest& request);

/// Compiles one source to an object file, which `build` accepts among its flags.
void compile_object(const BuildRequest& request);

/// The source as the compiler sees it, with line markers. If the status is not 0, the compiler's diagnostics instead.
Finished preprocess(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// The arguments, without the compiler and the file, with which Clang sees the source as the checker does.
std::vector<std::string> parsing_flags(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// Holds the runtime and the headers that checked programs are compiled with.
std::filesystem::path support_folder();

}  // namespace fencepost::checker
