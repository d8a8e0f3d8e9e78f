// Tells code that this version's pass has instrumented from all other code, which would run unseen.
#pragma once

#include <filesystem>
#include <string_view>

namespace fencepost::checker {

/// Throws UsageError unless the object file or archive was compiled for checking. `name` is what to call it.
void require_instrumented(const std::filesystem::path& file, std::string_view name);

/// The same for each input that the linker lists, except the toolchain's own. A shared library's functions are caught
/// when they are called.
void require_instrumented_inputs(std::string_view linker_trace);

/// Throws UsageError if the program was built for checking by a version whose runtime differs from this one's.
void refuse_outdated_program(const std::filesystem::path& program);

}  // namespace fencepost::checker
