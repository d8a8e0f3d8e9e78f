// A lock, a semaphore or a once-flag keeps its state in the first word of its object, where static initialisers put
// zero. It changes that by updates which block rather than fail.
#pragma once

#include <pthread.h>

#include <cerrno>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {

using LockWord = std::uint32_t;

struct Attempt {
  Operation operation;
  Op op;
  LockWord operand;
  LockWord expected = 0;
};

inline bool take(const volatile void* object, const Attempt& step, bool blocks) {
  Action& action = context::propose(Kind::kUpdate, step.operation);
  action.op = step.op;
  action.operand = step.operand;
  action.expected = step.expected;
  action.order = Order::kAcquire;
  action.blocks = blocks;
  action.internal = true;
  return context::perform_at(object, sizeof(LockWord)).succeeded;
}

/// Stores the operand, or as an update adds it.
inline void give(const volatile void* object, Kind kind, Operation operation, LockWord operand) {
  Action& action = context::propose(kind, operation);
  action.op = Op::kAdd;
  action.operand = operand;
  action.order = Order::kRelease;
  action.internal = true;
  context::perform_at(object, sizeof(LockWord));
}

/// A timed attempt may run out whenever it would have to wait.
template <auto kTry, class Object>
int attempt_until(Object* object, const timespec* deadline) {
  const int error = kTry(object);
  context::read(deadline, sizeof *deadline);
  if (error == EBUSY) time_out(to_nanoseconds(*deadline));
  return error == EBUSY ? ETIMEDOUT : error;
}

template <auto kTry, class Object>
int attempt_on_clock(Object* object, clockid_t /*clock*/, const timespec* deadline) {
  return attempt_until<kTry>(object, deadline);
}

template <class Object>
int initialize(Object* object) {
  context::write(object, sizeof *object);
  *object = Object{};
  return 0;
}

int lock_mutex(pthread_mutex_t* mutex);
int unlock_mutex(pthread_mutex_t* mutex);

}  // namespace fencepost::checker
