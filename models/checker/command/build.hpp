// fencepost build: builds a program for checking, and keeps it.
#pragma once

#include <filesystem>
#include <string_view>

#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {

/// Builds in a scratch folder, so that `request.output` is replaced only by a whole program. Returns the exit code.
int run_build(BuildRequest request);

/// Copies `program` to the `file` that `option` named. It replaces only a program, so that a slip such as
/// "-o a.cpp b.cpp" cannot overwrite a source.
void save_program(const std::filesystem::path& program, std::string_view option, const std::filesystem::path& file);

}  // namespace fencepost::checker
