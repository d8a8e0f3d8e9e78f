// A lock, a semaphore or a once-flag keeps its state in the first word of its object, where static initialisers put
// zero. It changes that by updates which block rather than fail.
#pragma once

#include <pthread.h>

#include <cerrno>

#include "models/checker/runtime/library/deadlines.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/library/object_life.hpp"

namespace fencepost::checker {

struct Attempt {
  Operation operation;
  Op op;
  LockWord operand;
  LockWord expected = 0;
  bool of_reader = false;
};

/// How long a thread is ready to wait. A timed attempt may run out whenever it would have to wait.
enum class Patience : std::uint8_t { kNone, kTimed, kEndless };

/// Zero, or EBUSY.
inline int take(const volatile void* object, const Attempt& step, Patience patience) {
  Action& action = context::propose(Kind::kUpdate, step.operation);
  action.op = step.op;
  action.operand = step.operand;
  action.expected = step.expected;
  action.order = Order::kAcquire;
  action.blocks = patience == Patience::kEndless;
  action.internal = true;
  action.of_reader = step.of_reader;
  return context::perform_at(object, sizeof(LockWord)).succeeded ? 0 : EBUSY;
}

/// Stores the operand; or as an update adds it, and returns what was there.
inline LockWord give(const volatile void* object, Kind kind, Operation operation, LockWord operand,
                     bool of_reader = false) {
  Action& action = context::propose(kind, operation);
  action.op = Op::kAdd;
  action.operand = operand;
  action.order = Order::kRelease;
  action.internal = true;
  action.of_reader = of_reader;
  return static_cast<LockWord>(context::perform_at(object, sizeof(LockWord)).value);
}

// The forms of an `int kTake(object, Patience)`.

template <auto kTake, Patience kPatience>
int attempt(void* object) {
  return kTake(object, kPatience);
}

/// A mutex looks at a deadline only if it has to wait. The others refuse a bad one at once.
enum class Validates : bool { kFirst, kIfBusy };

template <auto kTake, Validates kValidates = Validates::kFirst>
int attempt_on_clock(void* object, clockid_t clock, const timespec* until) {
  if (!is_clock_of_waits(clock)) return EINVAL;
  const GivenTime time(until);
  const bool is_valid = time.is_valid();
  if (!is_valid && kValidates == Validates::kFirst) return EINVAL;
  const std::optional<Deadline> deadline = is_valid ? time.on(clock) : std::nullopt;
  const int error = kTake(object, deadline || !is_valid ? Patience::kTimed : Patience::kEndless);
  if (error != EBUSY) return error;
  if (!is_valid) return EINVAL;
  time_out(deadline);
  return ETIMEDOUT;
}

template <auto kTake, Validates kValidates = Validates::kFirst>
int attempt_until(void* object, const timespec* until) {
  return attempt_on_clock<kTake, kValidates>(object, CLOCK_REALTIME, until);
}

// For a wait on a condition variable. In locks.cpp.

/// Whether a wait must return EPERM: the mutex checks its owner, and that is another thread.
bool refuses_unlock(const pthread_mutex_t* mutex);
bool holds_standard_mutex(const pthread_mutex_t* mutex);
/// Returns what `relock_mutex` needs.
HeldLock unlock_mutex_to_wait(pthread_mutex_t* mutex);
void relock_mutex(pthread_mutex_t* mutex, const HeldLock& held);

}  // namespace fencepost::checker
