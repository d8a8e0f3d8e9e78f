// The ways in which a thread stops before its end: at a fault, at what cannot be modelled, or at a bound.
#pragma once

#include <string>
#include <string_view>

#include "models/checker/abi/channel.hpp"
#include "models/checker/runtime/execution/thread.hpp"

namespace fencepost::checker {

/// An access that races with an earlier one, or is to freed memory.
struct Clash {
  Address address = 0;
  unsigned size = 0;
  Shadow::Record earlier{};
};

/// Why the program ended the search, or at least the pass. With neither a fault nor a cause, the pass must start again.
struct Halt {
  FaultKind fault = FaultKind::kNone;
  Incompleteness::Cause cause = Incompleteness::Cause::kNone;
  std::string message;
  ThreadId thread = 0;
  CallStack stack{};
  Clash clash;
};

class Halts {
 public:
  /// Forgets the latest halt, when the program is about to run again.
  void begin_run();

  // The running thread calls these.
  [[noreturn]] void fail(FaultKind kind, std::string_view message, const Clash& clash = {});
  [[noreturn]] void give_up(Incompleteness::Cause cause, std::string_view message);
  /// Ends the run with nothing to report.
  [[noreturn]] void stop();
  /// Stops the thread for good, while the others go on. The search can then prove nothing.
  [[noreturn]] void cut(Incompleteness::Cause cause, std::string_view message);
  [[noreturn]] void cut_endless_loop();
  /// Likewise, in an execution that no course of the environment gives. That costs the search nothing.
  [[noreturn]] void drop_thread();
  /// Records that the search can prove nothing, and goes on.
  void note_incomplete(Incompleteness::Cause cause, std::string_view message);

  void report_divergence(const Thread& thread);

  [[nodiscard]] bool halted() const { return halted_; }
  [[nodiscard]] const Halt& halt() const { return halt_; }
  /// The first incompleteness that did not halt the search.
  [[nodiscard]] const Halt& noted() const { return noted_; }
  [[nodiscard]] bool met_endless_loop() const { return met_endless_loop_; }

  /// Set by the watchdog: the running thread is in an endless loop, and must stop at its next access.
  bool is_overdue = false;

 private:
  bool halted_ = false;
  bool met_endless_loop_ = false;
  Halt halt_;
  Halt noted_;
};

/// The running thread's frames in the executable.
void capture_stack(CallStack& stack);
/// For the handler of a signal. LLVM's unwinder may fault on a frame that was interrupted in its prologue. If that is
/// the cause, this does not return, and the capture ends with the frames that it has.
void end_faulty_capture();

}  // namespace fencepost::checker
