// The ways in which a thread stops before its end: at a fault, at what cannot be modelled, or at a bound.
#include <unwind.h>

#include <algorithm>
#include <csignal>

#include "models/checker/runtime/execution/native_program.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {

void capture_stack(CallStack& stack) {
  stack.depth = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& frames = *static_cast<CallStack*>(data);
        int interrupted = 0;
        const Address pc = _Unwind_GetIPInfo(context, &interrupted);
        // Readers take each entry for a return address, and look at the instruction before it.
        if (program_modules().front().code.contains(pc)) frames.pc[frames.depth++] = pc + (interrupted != 0 ? 1 : 0);
        const bool at_root = _Unwind_GetRegionStart(context) == reinterpret_cast<Address>(&run_thread);
        return at_root || frames.depth == CallStack::kMaxDepth ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &stack);
}

void NativeProgram::stop() {
  halted_ = true;
  pending_[self->id()].action.kind = Kind::kHalt;
  suspend();
  __builtin_unreachable();
}

void NativeProgram::fail(FaultKind kind, std::string_view message) {
  halt.fault = kind;
  halt.thread = self->id();
  if (purpose == Purpose::kSearch) {
    halt.message = message;
    if (observer != nullptr) capture_stack(halt.stack);
    if (settings_->under_debugger) raise(SIGTRAP);
  }
  stop();
}

void NativeProgram::give_up(Gap::Cause cause, std::string_view message) {
  halt.gap = cause;
  if (purpose == Purpose::kSearch) {
    halt.message = message;
    capture_stack(halt.stack);
  }
  stop();
}

void NativeProgram::note_gap(Gap::Cause cause, std::string_view message) {
  if (purpose != Purpose::kSearch || gap.gap != Gap::Cause::kNone) return;
  gap.gap = cause;
  gap.message = message;
  capture_stack(gap.stack);
}

void NativeProgram::cut(Gap::Cause cause, std::string_view message) {
  if (purpose != Purpose::kSearch) stop();
  note_gap(cause, message);
  propose(Kind::kCut, Operation::kSpin);
  pending_[self->id()].round = {};
  suspend();
  __builtin_unreachable();
}

void NativeProgram::cut_endless_loop() {
  is_overdue = false;
  met_endless_loop = true;
  self->endless_at = self->performed();
  ++steps;
  cut(Gap::Cause::kEndlessLoop, "a thread ran for a second without an atomic operation, a lock or a wait");
}

// The first time that a loop runs to a limit, the search begins again with a small bound on it, so that it can still
// find faults elsewhere.
void NativeProgram::check_bounds() {
  constexpr std::string_view kMessage =
      "a loop changes its own state or shared memory in each round, so no bound on its rounds can be shown to be "
      "enough";
  constexpr int kRoundsOfBoundedLoop = 4;
  const Address site = self->site();
  // One call, such as a wait, may make events of several kinds.
  const auto rounds = [&] {
    int count = 0;
    for (std::size_t index = 0; index < self->sites.size(); ++index) {
      const Kind kind = (*graph_)[graph_->events_of(self->id())[index]].kind();
      count += static_cast<int>(self->sites[index] == site && kind == pending_[self->id()].action.kind);
    }
    return count;
  };
  if (std::ranges::count(bounded_loops_, site) != 0 && rounds() >= kRoundsOfBoundedLoop) {
    cut(Gap::Cause::kLoopBound, kMessage);
  }
  const bool sampling = settings_->mode != Mode::kExhaustive;
  if (self->performed() < kMaxEventsPerThread && (self->stalling < kPatience || sampling)) return;
  if (sampling) cut(Gap::Cause::kLoopBound, kMessage);
  if (rounds() <= kRoundsOfBoundedLoop) {
    if (self->performed() < kMaxEventsPerThread) return;
    give_up(Gap::Cause::kLimit, "a thread performs more than 32,000 atomic and locking operations");
  }
  if (lessons_->bounded_loops.add(site) == Lessons::kMaxBoundedLoops) give_up(Gap::Cause::kLoopBound, kMessage);
  lessons_->start_again = true;
  stop();
}

void NativeProgram::report_divergence(const Thread& thread) {
  halted_ = true;
  halt.gap = Gap::Cause::kNondeterminism;
  halt.message = "a thread did something else when it was run again with the same values";
  halt.stack = {1, {thread.caller.pc}};
}

}  // namespace fencepost::checker
