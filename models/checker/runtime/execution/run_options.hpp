// How the search wants the program run. None of this changes within an execution.
#pragma once

#include "models/checker/abi/channel.hpp"
#include "models/checker/runtime/execution/observer.hpp"
#include "models/checker/runtime/execution/reuse.hpp"
#include "models/checker/runtime/loops/assumptions.hpp"
#include "models/checker/runtime/marks/environment.hpp"
#include "models/checker/runtime/search/program_input.hpp"

namespace fencepost::checker {

struct RunOptions {
  const Settings* settings = nullptr;
  SearchAssumptions* assumptions = nullptr;
  void* (*main_routine)(void*) = nullptr;
  bool runs_main = true;  ///< Rather than a test's body, in a process that has already started.

  /// A thread is being run only to see what it would do with other values. Nothing that it meets is a finding.
  bool what_if = false;
  Observer* observer = nullptr;

  bool takes_revised_steps = true;  ///< See context::takes_revised_steps.

  // What the environment chooses.
  Reuses reuses;
  bool reuses_memory = false;  ///< For sampling: a thread is given the block that it freed last.
  Environment environment;
  ProgramInput input;
};

}  // namespace fencepost::checker
