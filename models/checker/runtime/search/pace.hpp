// Any thread may be held up for any time, while the virtual clock only ticks. So executions are run again with long
// delays, to see whether a program's course depends on them.
#pragma once

#include <algorithm>
#include <vector>

#include "models/checker/engine/graph.hpp"
#include "models/checker/runtime/execution/virtual_clock.hpp"

namespace fencepost::checker {

struct Delays {
  static constexpr int kEveryReading = -1;

  ThreadSet threads = 0;
  int reading = kEveryReading;  ///< Which of a thread's readings of the clock is late.
};

class Pace {
 public:
  Nanoseconds delay_before(ThreadId thread, int reading, Address place) {
    constexpr Nanoseconds kLongDelay = 1'000'000 * kSecond;
    const bool is_late =
        (delays.threads & only(thread)) != 0 && (delays.reading == reading || delays.reading == Delays::kEveryReading);
    if (!is_late || std::ranges::count(polling_places_, place) != 0) return 0;
    last_late_place = place;
    return kLongDelay;
  }

  /// A loop that does nothing but read the clock here is explored until time ends it. A delay would only end it sooner.
  void note_polling(Address place) {
    if (std::ranges::count(polling_places_, place) == 0) polling_places_.push_back(place);
  }

  Delays delays;
  Address last_late_place = 0;

 private:
  std::vector<Address> polling_places_;
};

/// Runs a complete execution again with each of the delays in turn. Returns whether it then takes another course.
bool depends_on_the_pace(const Graph& graph, const std::vector<Delays>& trials);

}  // namespace fencepost::checker
