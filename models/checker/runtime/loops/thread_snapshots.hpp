// Saves the state of a suspended thread, compares with it, and goes back to it.
#pragma once

#include <span>

#include "models/checker/runtime/execution/thread.hpp"

namespace fencepost::checker {

void copy_state(const Thread& thread, ThreadSnapshot& snapshot);

/// Adds a snapshot to the thread's loop window, which is watched from then on.
void take_snapshot(Thread& thread);

void undo(std::span<const LoggedAccess> accesses);

/// Puts back the thread's activity, its action, its stack and the memory that it has plainly written.
void rewind(Thread& thread, const ThreadSnapshot& snapshot);

/// An atomic object may lie on a thread's stack, but is no part of that thread's state. Keeps its snapshots in step.
void share_with_snapshots(const Locations::Object& object);

/// Whether its next event is a branch on the environment, where its frame keeps no record of its state.
bool is_at_a_branch(const Thread& thread);

/// Equal for a thread whenever `is_in_state` holds.
std::uint64_t state_fingerprint(const Thread& thread);

/// Whether the thread has the same next action, and the same live values and variables in all its frames.
bool is_in_state(const Thread& thread, const ThreadSnapshot& snapshot);

/// Whether one of the accesses is a write that has left memory other than it was before them all.
bool changed_memory(std::span<const LoggedAccess> accesses, const LoggedAccess& access);

/// Whether the thread is certain to overwrite what it accessed, before it reads anything.
bool is_dead(const Thread& thread, const LoggedAccess& access);

}  // namespace fencepost::checker
