#include "models/checker/report/phrases.hpp"

#include <fmt/core.h>

#include "models/checker/report/words.hpp"
#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kMaxCallers = 4;

/// The order and, if the user's line does not perform the operation itself, the function that it calls.
std::string order_phrase(const Step& step, DebugInfo& debug) {
  const Frames frames = debug.frames(step.stack);
  const std::size_t user = first_user_frame(frames);
  const bool in_library = user < frames.size() && calls_library(frames, user);
  const std::string callee = in_library ? std::string(frames[user - 1].function.stem()) : wrapper_called(frames, user);
  return fmt::format("({}{}{})", word(step.order), callee.empty() ? "" : ", in ", callee);
}

std::string seconds_in(Value nanoseconds) {
  constexpr std::uint64_t kBillion = 1'000'000'000;
  const auto time = static_cast<std::uint64_t>(nanoseconds);
  std::string text = fmt::format("{}.{:09}", time / kBillion, time % kBillion);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + " s";
}

}  // namespace

std::string action_of(const Step& step, DebugInfo& debug, Names& names) {
  // Each is a function, since naming a heap block gives it its number and a line in the legend.
  const auto place = [&] { return names.place(step); };
  const auto read = [&] { return names.value(step, step.read); };
  const auto written = [&] { return names.value(step, step.written); };
  const auto order = [&] { return order_phrase(step, debug); };
  switch (step.operation) {
    case Operation::kLoad:
      return fmt::format("loads {} = {} {}", place(), read(), order());
    case Operation::kStore:
      return fmt::format("stores {} = {} {}", place(), written(), order());
    case Operation::kUpdate:
      return fmt::format("updates {} from {} to {} {}", place(), read(), written(), order());
    case Operation::kCas:
      return fmt::format("changes {} from {} to {} by CAS {}", place(), read(), written(), order());
    case Operation::kFailedCas:
      return fmt::format("fails a CAS, seeing {} = {} {}", place(), read(), order());
    case Operation::kSpuriousCasFailure:
      return fmt::format("fails a weak CAS spuriously, seeing {} = {} {}", place(), read(), order());
    case Operation::kFence:
      return "fence " + order();
    case Operation::kSpawn:
      return "starts " + names.thread(step.other);
    case Operation::kJoin:
      return "joins " + names.thread(step.other);
    case Operation::kFinish:
      return "ends";
    case Operation::kLock:
      return "locks " + place();
    case Operation::kFailedLock:
      return "tries and fails to take " + place();
    case Operation::kUnlock:
      return "unlocks " + place();
    case Operation::kAcquirePermit:
      return "acquires " + place();
    case Operation::kReleasePermit:
      return "releases " + place();
    case Operation::kWait:
      return "begins to wait on " + place();
    case Operation::kWake:
      return "wakes from waiting on " + place();
    case Operation::kSpuriousWake:
      return "wakes spuriously from waiting on " + place();
    case Operation::kTimeout:
      return "times out waiting on " + place();
    case Operation::kNotifyOne:
      return "notifies one waiter on " + place();
    case Operation::kNotifyAll:
      return "notifies all waiters on " + place();
    case Operation::kPlainRead:
      return fmt::format("reads {} (not atomic)", place());
    case Operation::kUninitialisedRead:
      return fmt::format("reads {}, which is not initialised", place());
    case Operation::kPlainWrite:
      return fmt::format("writes {} (not atomic)", place());
    case Operation::kFree:
      return "frees " + place();
    case Operation::kEndVariable:
      return "leaves the scope of " + place();
    case Operation::kFindLower:
      return fmt::format("compares two addresses, and finds that of {} to be the lower", place());
    case Operation::kReadClock:
      return fmt::format("reads a clock, which shows {}, at {} into the run", seconds_in(step.read),
                         seconds_in(step.written));
    case Operation::kHidden:
    case Operation::kSpin:
      break;
  }
  return stuck_action_of(step, names);
}

std::string stuck_action_of(const Step& step, Names& names) {
  switch (step.operation) {
    case Operation::kJoin:
      return fmt::format("waits for {} to end", names.thread(step.other));
    case Operation::kLock:
      return fmt::format("waits for {}, which {} holds", names.place(step),
                         step.other == step.thread ? "it already" : names.thread(step.other));
    case Operation::kAcquirePermit:
      return fmt::format("waits for {}, which no thread will release", names.place(step));
    case Operation::kWait:
      return fmt::format("waits on {}, which no thread will notify", names.place(step));
    default:
      if (step.place.storage == Place::Storage::kNone) return "spins for ever";
      return fmt::format("spins for ever on {}", names.place(step));
  }
}

Position position_of(const CallStack& stack, DebugInfo& debug) {
  const Frames frames = debug.frames(stack);
  const std::size_t user = first_user_frame(frames);
  return frames.empty() ? Position() : frames[user < frames.size() ? user : 0].position;
}

Remark remark_at(const CallStack& stack, std::string text, DebugInfo& debug) {
  Remark remark{position_of(stack, debug), std::move(text), "", {}};
  const std::string line = source_text(remark.position);
  remark.source = without_indent(line).substr(0, 160);
  Position last = remark.position;
  for (const Frame& frame : debug.frames(stack)) {
    if (frame.owner != Owner::kUser || (frame.position.file == last.file && frame.position.line == last.line)) continue;
    last = frame.position;
    if (remark.callers.size() < kMaxCallers) remark.callers.push_back(last);
  }
  return remark;
}

}  // namespace fencepost::checker
