// What happens when a marked value is about to decide something, for the running thread.
//
// Uninitialised bits are a fault. A branch on the environment's choices becomes an event with two variants, unless the
// branches that lead up to it leave it only one way to go. Soundness: a way is left out only if the solver shows that
// no course takes it. It is asked only about the thread's causal past, so a thread is still a function of what it
// reads. Branches of threads that know nothing of each other may contradict, and such an execution is no finding.
//
// A fault counts once it has been seen again with no such events, under a course that the solver has found.
#pragma once

#include <optional>
#include <string_view>

#include "models/checker/engine/action.hpp"
#include "models/checker/runtime/marks/environment.hpp"
#include "models/checker/runtime/marks/terms.hpp"

namespace fencepost::checker {

/// Fails if any of these bits is uninitialised. `use` completes "... depends on uninitialised memory".
void require_initialised_bits(Mark mark, Value bits, std::string_view use);

/// A number from zero to `most`. Its bits are `usual`, unless a fault is replayed that needs others.
Marked chosen(Unknown unknown, std::uint64_t most, std::uint64_t usual);

/// For a value of one bit.
bool decide(Marked condition);
/// Each value that the number could have is explored, if they are few.
std::uint64_t settle_number(Marked number, unsigned width, std::string_view use);
/// Whether the condition could hold. If so, the execution goes on only for the courses in which it does.
bool assume(Marked condition);

/// A branch, or the mark of a round's start before a reading of a clock. No recording holds either.
inline bool is_environment_event(const Action& action) {
  return action.internal && (action.kind == Kind::kWake || action.kind == Kind::kFence);
}
/// For a branch that goes as variant 0 once enough time has passed: which reading that is, counted from 1. Otherwise 0.
inline int reading_that_ends(const Action& branch) { return static_cast<int>(branch.operand); }

enum class Plausibility : std::uint8_t { kImpossible, kFarFetched, kPlausible };
inline constexpr std::string_view kBeyondTheSolver = "it turns on arithmetic with the time that is too hard to solve";

/// Of all the branches that the threads have taken so far. These may be called outside any thread.
bool is_execution_possible();
Plausibility plausibility_of_execution();
std::string_view why_far_fetched();
/// For one that is plausible: a course with short delays.
Course course_of_execution();

}  // namespace fencepost::checker
