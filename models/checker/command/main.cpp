// The fencepost command: reads the command line, and runs a subcommand.
#include <fmt/core.h>
#include <sched.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "models/checker/command/check.hpp"
#include "models/checker/command/exit_code.hpp"
#include "models/checker/command/fuzz_options.hpp"
#include "models/checker/command/hotspot.hpp"
#include "models/checker/command/launcher.hpp"
#include "models/checker/command/orders.hpp"
#include "models/checker/driver/build.hpp"
#include "models/checker/driver/interrupt.hpp"
#include "models/checker/driver/scratch.hpp"
#include "models/checker/driver/token.hpp"
#include "models/checker/hotspot/jdk.hpp"
#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

using Words = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

constexpr unsigned kMaxJobs = 256;
constexpr std::uint64_t kRandomExecutions = 100'000;

constexpr const char* kFooter =
    "Compiler flags follow a lone --. $CXX and $CC choose the compiler.\n"
    "Exit codes: 0 verified, 1 violation, 2 bad usage or no compile, 3 inconclusive.";

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::min(static_cast<unsigned>(CPU_COUNT(&cores)), kMaxJobs);
}

Paths existing_files(const Words& names) {
  for (const std::string& name : names) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(name, error);
    if (error) throw UsageError(fmt::format("cannot read '{}': {}", name, error.message()));
    if (is_directory(status)) throw UsageError(fmt::format("'{}' is a folder, not a file", name));
  }
  return {names.begin(), names.end()};
}

Paths canonical_paths(const Words& names) {
  Paths paths;
  for (const std::string& name : names) paths.push_back(std::filesystem::canonical(name));
  return paths;
}

/// CLI11 reads "-1" into an unsigned number, and its own ranges let "nan" through.
CLI::Validator number_from(double least, const std::string& expected) {
  return {[=](const std::string& text) {
            double number = 0;
            const bool valid = CLI::detail::lexical_cast(text, number) && number >= least;
            return valid ? "" : fmt::format("'{}' is not {}", text, expected);
          },
          ""};
}

/// The options that every subcommand has.
class SearchOptions {
 public:
  explicit SearchOptions(CLI::App& command) {
    search_.jobs = usable_cores();
    command.footer(kFooter);
    command.add_option("--model", model_, "The memory model. Only the default, c++20, covers AArch64")
        ->check(CLI::IsMember(Words(kModelNames.begin(), kModelNames.end())))
        ->option_text("c++20|rc11|x86-64|sc");
    command.add_option("-j,--jobs", search_.jobs, "Processes that search at once (default: one for each core)")
        ->check(CLI::Range(1U, kMaxJobs).description(""))
        ->type_name("N");
    add_seconds(command, "--time-limit", search_.time_limit, "Stop searching after this long");
    command.add_flag("--json", json_, "Print one JSON object");
  }

  static void add_seconds(CLI::App& command, const std::string& name, TimeLimit& limit, const std::string& about) {
    command.add_option_function<double>(
               name, [&limit](double seconds) { limit = seconds; }, about)
        ->check(number_from(1e-9, "a positive number of seconds"))
        ->type_name("SECONDS");
  }

  template <typename Options>
  void fill(Options& options, const Words& flags) const {
    options.flags = flags;
    options.search = search_;
    options.search.model = static_cast<Model>(std::ranges::find(kModelNames, model_) - kModelNames.begin());
    options.json = json_;
  }

 private:
  std::string model_{word(Model::kCpp20)};
  SearchRequest search_;
  bool json_ = false;
};

/// The options of the subcommands that compile the user's own files.
class CommonOptions : public SearchOptions {
 public:
  CommonOptions(CLI::App& command, const std::string& about_files) : SearchOptions(command) {
    command.add_option("FILE", files_, about_files)->type_name("");
    command.add_flag("--volatile-is-atomic", volatile_is_atomic_, "Treat volatile accesses as relaxed atomics");
    add_paths(command, "--wrappers", wrappers_, "Report operations in this file or folder at their callers");
    command.add_option("--jdk", jdk_, "Compile against this JDK source tree's HotSpot, through the adapter")
        ->type_name("DIR");
  }

  static void add_paths(CLI::App& command, const std::string& name, Words& paths, const std::string& about) {
    command.add_option(name, paths, about + " (may be repeated)")
        ->allow_extra_args(false)
        ->check(CLI::Validator(CLI::ExistingPath).description(""))
        ->type_name("PATH");
  }

  /// Fills the members that the subcommands' options share.
  template <typename Options>
  void fill(Options& options, const Words& flags) const {
    SearchOptions::fill(options, flags);
    options.sources = existing_files(files_);
    options.search.volatile_is_atomic = volatile_is_atomic_;
    options.dialect.wrappers = canonical_paths(wrappers_);
    if (!jdk_) return;
    options.flags = Jdk(*jdk_).flags(flags);
    Jdk::configure(options.search);
    Jdk::configure(options.dialect);
    for (const auto& source : options.sources)
      add_assumptions(inputs_of(source, options.flags), options.dialect.assumptions);
  }

 private:
  Words files_;
  Words wrappers_;
  std::optional<std::string> jdk_;
  bool volatile_is_atomic_ = false;
};

/// `check`, or with Mode::kFuzz `fuzz`.
class CheckCommand {
 public:
  CheckCommand(CLI::App& app, Mode mode)
      : command_(mode == Mode::kFuzz
                     ? *app.add_subcommand("fuzz", "Fuzz the schedules of a program too large to explore")
                     : *app.add_subcommand("check", "Explore every execution of a program")),
        common_(command_, "The C or C++ sources of one program") {
    command_.add_option("--graph", graph_, "Draw the counterexample, with Graphviz")->type_name("FILE.svg");
    command_.add_flag("--all-steps", options_.all_steps, "Show every step of the counterexample");
    command_.add_option("--seed", seed_, "Seeds the sample (default: 1)")
        ->check(number_from(0, "a whole number"))
        ->type_name("N");
    command_.add_option("--max-executions", max_executions_, "Stop after this many executions")
        ->check(number_from(1, "a positive number"))
        ->type_name("N");
    command_.add_option("--replay", token_, "Run only the execution that a counterexample's token names")
        ->type_name("TOKEN");
    command_.add_flag("--gdb", options_.gdb, "Run the counterexample under gdb, up to its fault")->excludes("--json");
    command_.add_option("--built", built_, "Check a program that is already built. Its arguments follow --")
        ->type_name("PROGRAM");
    command_.add_option("--save", save_, "Keep the built program, for --built")
        ->excludes("--built")
        ->type_name("PROGRAM");
    if (mode == Mode::kFuzz) {
      fuzz_.emplace(command_);
    } else {
      command_.add_flag("--random", random_, "Sample executions to hunt a bug. Never says verified")
          ->excludes("--replay");
      command_.get_option("--seed")->needs("--random");
    }
  }

  bool chosen() const { return command_.parsed(); }

  int run(const Words& after_dashes) {
    common_.fill(options_, after_dashes);
    SearchRequest& search = options_.search;
    if (options_.sources.empty() == built_.empty()) {
      throw UsageError(command_.get_name() + " needs either source files or --built");
    }
    if (!built_.empty()) {
      search.program = existing_files({built_})[0];
      search.arguments = after_dashes;
    }
    options_.save = save_;
    search.seed = seed_;
    search.max_executions = max_executions_;
    if (random_) {
      search.mode = Mode::kRandom;
      if (max_executions_ == 0 && !search.time_limit) search.max_executions = kRandomExecutions;
    }
    if (fuzz_) fuzz_->fill(search);
    if (command_.count("--replay") > 0) choose_replay();
    if (command_.count("--graph") > 0) choose_graph();
    return run_check(options_);
  }

 private:
  void choose_replay() {
    const Model asked = options_.search.model;
    apply_token(token_, options_.search);
    if (command_.count("--model") > 0 && options_.search.model != asked) {
      throw UsageError(fmt::format("the replay token is for --model {}", word(options_.search.model)));
    }
  }

  /// The ending keeps a slip such as "--graph a.cpp b.cpp" from overwriting a source.
  void choose_graph() {
    options_.graph = graph_;
    if (!graph_.ends_with(".svg")) throw UsageError(fmt::format("--graph: '{}' does not end in .svg", graph_));
    if (!is_directory(absolute(options_.graph).parent_path())) {
      throw UsageError(fmt::format("--graph: there is no folder '{}'", options_.graph.parent_path().string()));
    }
  }

  CLI::App& command_;
  CommonOptions common_;
  std::optional<FuzzOptions> fuzz_;
  CheckOptions options_;
  std::string graph_;
  std::string token_;
  std::string built_;
  std::string save_;
  bool random_ = false;
  std::uint64_t seed_ = 1;
  std::uint64_t max_executions_ = 0;
};

class OrdersCommand {
 public:
  explicit OrdersCommand(CLI::App& app)
      : command_(*app.add_subcommand("orders", "Say which memory orders are needed")),
        common_(command_, "Scenarios: each file is one program") {
    CommonOptions::add_seconds(command_, "--time-limit-each", options_.time_limit_each,
                               "Stop each search after this long");
    CommonOptions::add_paths(command_, "--only", only_, "Judge just the sites in this file or folder");
    command_.add_flag("--strict", options_.strict, "Also fail on can-weaken, unreached and unknown");
    command_.add_flag("--counterexamples", options_.counterexamples, "Print in full why each order is needed");
  }

  bool chosen() const { return command_.parsed(); }

  int run(const Words& flags) {
    common_.fill(options_, flags);
    if (options_.sources.empty()) throw UsageError("orders needs at least one scenario file");
    const Paths& only = options_.dialect.own = canonical_paths(only_);
    if (!only.empty()) options_.wanted = [&only](const Position& site) { return is_under(site.file, only); };
    return run_orders(options_);
  }

 private:
  CLI::App& command_;
  CommonOptions common_;
  OrdersOptions options_;
  Words only_;
};

class BuildCommand {
 public:
  explicit BuildCommand(CLI::App& app)
      : command_(*app.add_subcommand("build", "Build a program once, for check --built")) {
    command_.footer(kFooter);
    command_.add_option("FILE", files_, "The C or C++ sources of one program")->required()->type_name("");
    command_.add_option("-o,--output", output_, "The program to write")->required()->type_name("PROGRAM");
    command_.add_flag("--volatile-is-atomic", volatile_is_atomic_, "Needed for that option of check --built");
  }

  bool chosen() const { return command_.parsed(); }

  int run(const Words& flags) const {
    const Paths sources = existing_files(files_);
    // A slip such as "-o a.cpp b.cpp" must not overwrite a source.
    if (exists(std::filesystem::path(output_)) && !contents(output_).starts_with("\177ELF")) {
      throw UsageError(fmt::format("-o: '{}' exists, and is not a program", output_));
    }
    const ScratchFolder folder;
    unless_interrupted([&] { build({sources, flags, folder / "program", volatile_is_atomic_}); });
    std::filesystem::remove(output_);  // A program that is running cannot be written to.
    std::error_code error;
    copy_file(folder / "program", output_, error);
    if (error) throw UsageError(fmt::format("cannot write '{}': {}", output_, error.message()));
    return 0;
  }

 private:
  CLI::App& command_;
  Words files_;
  std::string output_;
  bool volatile_is_atomic_ = false;
};

class HotspotCommand {
 public:
  explicit HotspotCommand(CLI::App& app)
      : command_(*app.add_subcommand("hotspot", "Check a JDK's own concurrency code")), search_(command_) {
    command_.add_option("DIR", tree_, "A JDK source tree")->required()->type_name("");
    command_.add_option("UNIT", options_.units, "The units to check (default: all)")->type_name("");
    command_.add_option("--base", options_.base, "Review what the git checkout has changed since this revision")
        ->type_name("REV");
    command_.add_flag("--markdown", options_.markdown, "Print a summary to paste into a review")->excludes("--json");
  }

  bool chosen() const { return command_.parsed(); }

  int run(const Words& flags) {
    search_.fill(options_, flags);
    options_.tree = tree_;
    return run_hotspot(options_);
  }

 private:
  CLI::App& command_;
  SearchOptions search_;
  HotspotOptions options_;
  std::string tree_;
};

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
  try {
    const int code = run_command({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw UsageError("cannot write to standard output");
    return code;
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    fmt::print(stderr, "fencepost: {}{}", message, message.ends_with('\n') ? "" : "\n");
    return kExitUsage;
  }
}
