// The fencepost command: reads the command line, and runs a subcommand.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>

#include "models/checker/command/exit_code.hpp"
#include "models/checker/command/launcher.hpp"
#include "models/checker/command/subcommands.hpp"
#include "models/checker/support/interrupt.hpp"

namespace fencepost::checker {
namespace {

int run_command(const Words& words) {
  CLI::App app("A weak-memory model checker for unchanged C and C++.", "fencepost");
  app.set_version_flag("--version", "fencepost " FENCEPOST_VERSION);
  app.require_subcommand(0, 1)->footer(kFooter);
  CheckCommand check(app, Mode::kExhaustive);
  CheckCommand fuzzing(app, Mode::kFuzz);
  OrdersCommand orders(app);
  BuildCommand build_only(app);
  const CLI::App& launcher =
      *app.add_subcommand("launch", "Run the compiler command after -- so that it builds for checking");
  HotspotCommand hotspot(app);

  const auto dashes = std::ranges::find(words, "--");
  const Words after_dashes(dashes == words.end() ? dashes : dashes + 1, words.end());
  try {
    app.parse(Words(std::make_reverse_iterator(dashes), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{} (see --help; compiler flags follow a lone --)", error.what()));
  }
  catch_interrupts();
  if (check.chosen()) return check.run(after_dashes);
  if (fuzzing.chosen()) return fuzzing.run(after_dashes);
  if (orders.chosen()) return orders.run(after_dashes);
  if (build_only.chosen()) return build_only.run(after_dashes);
  if (launcher.parsed()) return run_launcher(after_dashes);
  if (hotspot.chosen()) return hotspot.run(after_dashes);
  fmt::print(stderr, "{}", app.help());
  return kExitUsage;
}

}  // namespace
}  // namespace fencepost::checker

int main(int argc, char** argv) {
  using namespace fencepost::checker;
  std::signal(SIGCHLD, SIG_DFL);  // A parent that ignores it would leave us no child's status.
  // A file that took the number of a closed standard stream would be written to in its place.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
  try {
    const int code = run_command({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw UsageError("cannot write to standard output");
    return code;
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    std::fprintf(stderr, "fencepost: %s%s", error.what(), message.ends_with('\n') ? "" : "\n");
    return kExitUsage;
  }
}
