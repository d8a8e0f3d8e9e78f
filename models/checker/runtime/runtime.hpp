// The runtime's one global. Checked code calls in with no context, so there must be one. Each part owns its state.
#pragma once

#include "models/checker/runtime/execution/execution_state.hpp"
#include "models/checker/runtime/execution/halts.hpp"
#include "models/checker/runtime/execution/run_options.hpp"
#include "models/checker/runtime/execution/scheduler.hpp"
#include "models/checker/runtime/loops/loop_watch.hpp"

namespace fencepost::checker {

struct Runtime {
  Terms terms;           ///< What the marks stand for.
  RunOptions options;    ///< How the search wants the program run.
  ExecutionState state;  ///< All that an execution changes.
  Halts halts;           ///< Why a thread stopped before its end.
  LoopWatch loops;       ///< Which places are known to be in loops.
  Scheduler scheduler;   ///< Runs the threads through the engine's graph.
};

extern Runtime runtime;

/// The thread whose fiber is running.
inline Thread& running_thread() { return *runtime.scheduler.running(); }

}  // namespace fencepost::checker
