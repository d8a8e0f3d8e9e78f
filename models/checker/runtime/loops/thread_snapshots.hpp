// Saves the state of a suspended thread, compares with it, and goes back to it.
#pragma once

#include <span>

#include "models/checker/runtime/execution/thread.hpp"

namespace fencepost::checker {

/// The first event that may still have its checkpoint, and start a round.
inline int oldest_index(const Thread& thread) {
  return std::max(thread.stretch.start, thread.performed() - Stretch::kLongestRound + 1);
}

inline std::span<const LoggedAccess> accesses_since(const Thread& thread, const Checkpoint& checkpoint) {
  return std::span(thread.stretch.accesses).subspan(checkpoint.accesses);
}

void copy_state(const Thread& thread, Checkpoint& checkpoint);

/// Adds a checkpoint to the thread's stretch, which is watched from then on.
void take_checkpoint(Thread& thread);

void undo(std::span<const LoggedAccess> accesses);
void rewind(Thread& thread, const Checkpoint& checkpoint);

/// An atomic object may lie on a thread's stack, but is no part of that thread's state. Keeps its checkpoints in step.
void share_with_checkpoints(const Locations::Object& object);

/// Whether the thread has the same next action, registers and stack, leaving aside what is dead.
bool is_in_state(const Thread& thread, const Checkpoint& checkpoint);

/// Whether one of the accesses is a write that has left memory other than it was before them all.
bool changed_memory(std::span<const LoggedAccess> accesses, const LoggedAccess& access);

/// Whether the thread is certain to overwrite what it accessed, before it reads anything.
bool is_dead(const Thread& thread, const LoggedAccess& access);

}  // namespace fencepost::checker
