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
  std::vector<std::string> flags;   ///< The user's compiler and linker flags.
  std::filesystem::path output;     ///< The program. Its folder also receives the intermediate files.
  bool volatile_is_atomic = false;  ///< Needed for SearchRequest::volatile_is_atomic to have any effect.
};

/// Throws UsageError, which carries the compiler's diagnostics.
void build(const BuildRequest& request);

/// Compiles one source to an object file, which `build` accepts among its flags.
void compile_object(const BuildRequest& request);

/// The compiler for a source file and all its flags, without the file and what to make of it.
std::vector<std::string> compile_command(const std::filesystem::path& source, const std::vector<std::string>& flags,
                                         bool volatile_is_atomic = false);

/// Holds the runtime and the headers that checked programs are compiled with.
std::filesystem::path support_folder();

}  // namespace fencepost::checker
