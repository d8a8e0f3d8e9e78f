#include "models/checker/runtime/execution/halts.hpp"

#include <unwind.h>

#include <csetjmp>
#include <csignal>

#include "models/checker/runtime/library/threads.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

namespace {

sigjmp_buf* unwinding = nullptr;

}  // namespace

void end_faulty_capture() {
  if (unwinding != nullptr) siglongjmp(*std::exchange(unwinding, nullptr), 1);
}

void capture_stack(CallStack& stack) {
  stack.depth = 0;
  sigjmp_buf start;
  if (sigsetjmp(start, 0) != 0) return;
  unwinding = &start;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& frames = *static_cast<CallStack*>(data);
        int interrupted = 0;
        const Address pc = _Unwind_GetIPInfo(context, &interrupted);
        // Readers take each entry for a return address, and look at the instruction before it.
        if (executable().code.contains(pc)) frames.pc[frames.depth++] = pc + (interrupted != 0 ? 1 : 0);
        const bool at_root = _Unwind_GetRegionStart(context) == reinterpret_cast<Address>(&run_thread);
        return at_root || frames.depth == CallStack::kMaxDepth ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &stack);
  unwinding = nullptr;
}

void Halts::begin_run() {
  halted_ = is_overdue = false;
  halt_.fault = FaultKind::kNone;
  halt_.cause = Incompleteness::Cause::kNone;
}

void Halts::stop() {
  __fencepost_marks = {};
  halted_ = true;
  runtime.scheduler.abandon(Kind::kHalt);
}

void Halts::fail(FaultKind kind, std::string_view message, const Clash& clash) {
  const Plausibility plausibility = runtime.options.what_if ? Plausibility::kPlausible : plausibility_of_execution();
  if (plausibility == Plausibility::kImpossible) drop_thread();
  if (plausibility == Plausibility::kFarFetched) cut(Incompleteness::Cause::kUnconfirmed, why_far_fetched());
  halt_.fault = kind;
  halt_.thread = running_thread().id();
  halt_.clash = clash;
  if (!runtime.options.what_if) {
    halt_.message = message;
    if (runtime.options.observer != nullptr) capture_stack(halt_.stack);
    if (runtime.options.settings->under_debugger) raise(SIGTRAP);
  }
  stop();
}

void Halts::give_up(Incompleteness::Cause cause, std::string_view message) {
  halt_.cause = cause;
  if (!runtime.options.what_if) {
    halt_.message = message;
    capture_stack(halt_.stack);
  }
  stop();
}

void Halts::note_incomplete(Incompleteness::Cause cause, std::string_view message) {
  if (runtime.options.what_if || noted_.cause != Incompleteness::Cause::kNone) return;
  noted_.cause = cause;
  noted_.message = message;
  capture_stack(noted_.stack);
}

void Halts::cut(Incompleteness::Cause cause, std::string_view message) {
  note_incomplete(cause, message);
  drop_thread();
}

void Halts::drop_thread() {
  if (runtime.options.what_if) stop();
  __fencepost_marks = {};
  runtime.scheduler.propose(Kind::kCut, Operation::kSpin);
  runtime.scheduler.abandon(Kind::kCut);
}

void Halts::cut_endless_loop() {
  is_overdue = false;
  met_endless_loop_ = true;
  running_thread().endless_at = running_thread().performed();
  cut(Incompleteness::Cause::kEndlessLoop, "a thread ran for a second without an atomic operation, a lock or a wait");
}

void Halts::report_divergence(const Thread& thread) {
  halted_ = true;
  halt_.cause = Incompleteness::Cause::kNondeterminism;
  halt_.message = "a thread did something else when it was run again with the same values";
  halt_.stack = {1, {thread.caller.pc}};
}

}  // namespace fencepost::checker
