// Where a running thread is and what it is doing: all that taking back one of its events must restore, besides memory.
// It is plain data, and is always saved, restored and reset as a whole.
#pragma once

#include "models/checker/abi/trace.hpp"
#include "models/checker/runtime/execution/locations.hpp"
#include "models/checker/runtime/execution/shadow.hpp"
#include "models/checker/runtime/execution/time.hpp"
#include "models/checker/runtime/library/event_result.hpp"
#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker {

/// What a thread has done that is no event, and that decides whether a round of a loop can be left out.
struct RoundCounts {
  int clock_readings = 0;
  int library_waits = 0;
  int heap_calls = 0;  ///< Those that did not end the loop window, and the blocks that they made less those they freed.
  int live_blocks = 0;
};

struct Activity {
  EventResult result;          ///< Of the latest event.
  Caller caller{};             ///< Of the latest call that can be an event.
  Accessor accessor{};         ///< Its epoch is the number of events performed.
  EventId context = kNoEvent;  ///< The latest event performed, or else the spawn.

  // The pending action's object and name.
  Locations::Object* object = nullptr;
  Operation operation = Operation::kLoad;

  bool sleeps_at_once = false;     ///< The pending kWake can only lead back to where the thread is.
  bool retries = false;            ///< A CAS has failed since the thread last wrote.
  bool has_used_time = false;      ///< For more than measuring: a branch or a timeout has depended on it.
  std::uint8_t order_choices = 0;  ///< How often the order of two blocks could have gone either way.
  std::uint16_t children = 0;
  int stalling = 0;  ///< Grows with spurious steps and stale reads, until the thread learns something new.
  RoundCounts counts;
  Mark polling_delay = kUnmarked;  ///< Before its latest reading of a clock, if it has read one there before.
  std::uint32_t opaque_calls = 0;
  TimeActivity time;

  [[nodiscard]] int performed() const { return accessor.epoch; }
};

}  // namespace fencepost::checker
