#include "models/checker/toolchain/marks.hpp"

#include <fmt/core.h>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/support/strings.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

[[noreturn]] void refuse_outdated(std::string_view name) {
  throw UsageError(fmt::format("{} was built by another version of fencepost: build it again", name));
}

bool is_part_of_toolchain(std::string_view name) {
  constexpr std::array kStarts = {
      "crt",        "Scrt",     "libgcc",  "libgcov", "libclang_rt.", "libc_nonshared", "libc++experimental",
      "libpthread", "libgtest", "libgmock"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace

void require_instrumented(const std::filesystem::path& file, std::string_view name) {
  const std::string bytes = contents(file);
  if (has(bytes, kInstrumentedMark)) return;
  if (has(bytes, "compiled for fencepost ") || has(bytes, "instrumented for fencepost ")) refuse_outdated(name);
  throw UsageError(fmt::format("{} was not compiled for checking: give its C or C++ sources instead", name));
}

void require_instrumented_inputs(std::string_view linker_trace) {
  constexpr std::size_t kEmptyArchive = 8;
  for (const std::string_view line : split_lines(linker_trace)) {
    // Some linkers list the members of an archive, as archive(member).
    const std::filesystem::path file = line.ends_with(".o)") ? line.substr(0, line.rfind('(')) : line;
    std::error_code missing;
    const bool is_empty = std::filesystem::file_size(file, missing) <= kEmptyArchive;
    if ((file.extension() != ".o" && file.extension() != ".a") || is_empty) continue;
    // An object that is gone was made during the link, from a source among the flags.
    if (!is_part_of_toolchain(file.filename().native())) require_instrumented(file, file.native());
  }
}

void refuse_outdated_program(const std::filesystem::path& program) {
  const std::string bytes = contents(program);
  if (has(bytes, "libfencepost_runtime.so") && !has(bytes, kInstrumentedMark)) refuse_outdated(program.string());
}

}  // namespace fencepost::checker
