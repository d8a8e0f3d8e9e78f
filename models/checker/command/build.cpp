#include "models/checker/command/build.hpp"

#include <fmt/core.h>

#include <utility>

#include "models/checker/support/interrupt.hpp"
#include "models/checker/support/scratch.hpp"

namespace fencepost::checker {
namespace {

void refuse_unless_program(std::string_view option, const std::filesystem::path& file) {
  if (exists(file) && !contents(file).starts_with("\177ELF")) {
    throw UsageError(fmt::format("{}: '{}' exists, and is not a program", option, file.string()));
  }
}

}  // namespace

int run_build(BuildRequest request) {
  const ScratchFolder folder;
  const std::filesystem::path file = std::exchange(request.output, folder / "program");
  refuse_unless_program("-o", file);  // Before the compiler's time is spent.
  fail_if_interrupted([&] { build(request); });
  save_program(request.output, "-o", file);
  return 0;
}

void save_program(const std::filesystem::path& program, std::string_view option, const std::filesystem::path& file) {
  refuse_unless_program(option, file);
  std::error_code error;
  remove(file, error);  // A program that is running cannot be written to.
  copy_file(program, file, std::filesystem::copy_options::overwrite_existing, error);
  if (error) throw UsageError(fmt::format("cannot write '{}': {}", file.string(), error.message()));
}

}  // namespace fencepost::checker
