// Each subcommand's options, and how they become its request. A header, so that only main.cpp compiles CLI11.
#pragma once

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <optional>
#include <string>

#include "models/checker/client/token.hpp"
#include "models/checker/command/build.hpp"
#include "models/checker/command/check.hpp"
#include "models/checker/command/fuzz_options.hpp"
#include "models/checker/command/hotspot.hpp"
#include "models/checker/command/options.hpp"
#include "models/checker/command/orders.hpp"

namespace fencepost::checker {

/// `check`, or with Mode::kFuzz `fuzz`.
class CheckCommand {
 public:
  static constexpr std::uint64_t kRandomExecutions = 100'000;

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
    require_folder_for("--graph", options_.graph);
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
    add_seconds(command_, "--time-limit-each", options_.time_limit_each, "Stop each search after this long");
    add_paths(command_, "--only", only_, "Judge just the sites in this file or folder");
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
    command_.add_flag("--volatile-is-atomic")
        ->description("Changes nothing: any build can be checked with that option");
  }

  bool chosen() const { return command_.parsed(); }

  int run(const Words& flags) const { return run_build({existing_files(files_), flags, output_}); }

 private:
  CLI::App& command_;
  Words files_;
  std::string output_;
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

}  // namespace fencepost::checker
