// One-time initialisation: call_once and function-local statics.
#include "models/checker/runtime/library/lock_words.hpp"

namespace fencepost::checker {
namespace {

bool begin_once(const void* state) {
  Action& action = context::propose(Kind::kUpdate, Operation::kLock);
  action.op = Op::kBeginOnce;
  action.order = action.failure = Order::kAcquire;
  action.internal = true;
  return context::perform_at(state, sizeof(LockWord)).succeeded;
}

void end_once(const void* state, Value result) {
  give(state, Kind::kStore, Operation::kUnlock, static_cast<LockWord>(result));
}

int run_once(pthread_once_t* state, void (*function)()) {
  if (!begin_once(state)) return 0;
  // An exception leaves the next caller to try again.
  struct Ending {
    ~Ending() {
      context::note_side_effect();
      context::caller() = caller;
      end_once(state, result);
    }
    const void* state;
    Caller caller;
    Value result = kOnceNew;
  } ending{state, context::caller()};
  context::note_side_effect();
  function();
  ending.result = kOnceDone;
  return 0;
}

// Compiled code tests a guard's first byte itself, with an acquire load. So the state is kept in its second word.
int acquire_guard(LockWord* guard) { return static_cast<int>(begin_once(guard + 1)); }

void release_guard(LockWord* guard) {
  Action& action = context::propose(Kind::kStore, Operation::kHidden);
  action.operand = 1;
  action.order = Order::kRelease;
  context::perform_at(guard, 1);
  end_once(guard + 1, kOnceDone);
}

void abort_guard(LockWord* guard) {
  context::note_side_effect();
  end_once(guard + 1, kOnceNew);
}

}  // namespace

void add_once(Interceptors& table) {
  table.event({"pthread_once", "call_once"}, run_once);
  table.event({"__cxa_guard_acquire"}, acquire_guard);
  table.event({"__cxa_guard_release"}, release_guard);
  table.event({"__cxa_guard_abort"}, abort_guard);
}

}  // namespace fencepost::checker
