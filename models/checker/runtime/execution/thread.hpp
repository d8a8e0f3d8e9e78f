// What the runtime knows of one thread of the program, in the execution that is running.
#pragma once

#include <vector>

#include "models/checker/abi/trace.hpp"
#include "models/checker/runtime/execution/arena.hpp"
#include "models/checker/runtime/execution/locations.hpp"
#include "models/checker/runtime/execution/shadow.hpp"
#include "models/checker/runtime/execution/virtual_clock.hpp"
#include "models/checker/runtime/loops/loop_window.hpp"

namespace fencepost::checker {

struct Callback {
  void (*function)(void*);
  void* argument;
};

/// A volatile access that stands for an atomic one. The compiler announces it beforehand, so it is seen through at
/// the thread's next call to the runtime.
struct VolatileAccess {
  Address address = 0;
  unsigned size = 0;
  bool writes = false;
  Value in_memory = 0;
  Caller caller{};
};

/// What exists of a thread from when it is made, and what others can change.
struct Handle {
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;  ///< And in the end its result.
  bool detached = false;
  bool joined = false;
};

/// Where a running thread is, and what it is doing.
struct Activity {
  Caller caller{};             ///< Of the latest call that can be an event.
  Accessor accessor{};         ///< Its date is the number of events performed.
  EventId context = kNoEvent;  ///< The latest event performed, or else the spawn.

  // The pending action's object and name, and then its result.
  Locations::Object* object = nullptr;
  Operation operation = Operation::kLoad;
  bool succeeded = false;
  std::uint8_t variant = 0;
  Value value = 0;

  bool careful = false;  ///< Plain accesses need more than a check for races: see `access_carefully`.
  bool next_cas_is_weak = false;
  bool sleeps_at_once = false;  ///< The pending kWake can only lead back to where the thread is.
  bool deferred = false;        ///< The pending store is a volatile one, which the thread has already left behind.
  std::uint16_t children = 0;
  int stalling = 0;  ///< Grows with spurious steps and stale reads, until the thread learns something new.
  VolatileAccess volatile_access;
};

/// All that changes in an execution must be named in savepoints.cpp.
struct Thread : Activity, Handle {
  int endless_at = -1;       ///< The date at which it once ran into an endless loop.
  int replayed_plainly = 0;  ///< The events before this index need no checkpoint. Negative until it is known.

  Fiber fiber;
  Arena arena;
  Stretch stretch;
  std::vector<Address> sites;  ///< Where each event was performed, as `site()` gives it.
  VirtualClock clock;
  std::vector<Callback> destructors;  ///< Of thread_local objects.
  std::vector<void*> specific;        ///< By pthread key.
  std::vector<ThreadId> child_ids;    ///< The same in every execution.

  [[nodiscard]] ThreadId id() const { return accessor.thread; }
  [[nodiscard]] int performed() const { return accessor.date; }

  /// The calling instruction, with the depth of the stack to tell apart the callers of a shared function.
  [[nodiscard]] Address site() const {
    return caller.pc ^ (layout::stack(id()).end - caller.stack_pointer) << kDepthShift;
  }
  static Address pc_of(Address site) { return site & ((Address{1} << kDepthShift) - 1); }

 private:
  static constexpr unsigned kDepthShift = 40;
};

}  // namespace fencepost::checker
