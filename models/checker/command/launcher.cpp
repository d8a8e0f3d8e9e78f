#include "models/checker/command/launcher.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "models/checker/support/interrupt.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

/// Removes an option and the word after it, which it returns.
std::optional<std::string> take_option(std::vector<std::string>& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  if (words.end() - found < 2) return std::nullopt;
  std::string value = found[1];
  words.erase(found, found + 2);
  return value;
}

}  // namespace

int run_launcher(std::vector<std::string> command) {
  const std::optional<std::string> output = take_option(command, "-o");
  const std::optional<std::string> source = take_option(command, "-c");
  // As a word of its own, the dependency file's target would be taken for an object to link.
  if (const std::optional<std::string> target = take_option(command, "-MT")) command.push_back("-MT" + *target);
  if (!output || command.empty()) throw UsageError("launch needs a compiler command with -o after a lone --");
  for (const char* variable : {"CC", "CXX"}) setenv(variable, command.front().c_str(), 1);
  BuildRequest request{.sources = {}, .flags = {command.begin() + 1, command.end()}, .output = *output};
  // What a response file lists could not be told from code that was not compiled for checking.
  if (!source && std::ranges::any_of(request.flags, [](const std::string& flag) { return flag.starts_with('@'); })) {
    throw UsageError("launch cannot link from a response file");
  }
  if (source) {
    request.sources = {*source};
    request.flags.emplace_back("-UNDEBUG");  // A release build must not switch off what the checker looks for.
  }
  try {
    fail_if_interrupted([&] { source ? compile_object(request) : build(request); });
  } catch (const UsageError&) {
    std::filesystem::remove(request.output);  // A program that was refused must not look up to date.
    throw;
  }
  return 0;
}

}  // namespace fencepost::checker
