// A loop may work out a new timeout from the clock for each wait:
//
//   while (!ready && (left = deadline - now()) > 0s) changed.wait_for(guard, left);
//
// It is in the same state at each reading of the clock, but holds the lock there. Where it does not, its state holds
// the latest reading. So its rounds are idle only but for the time.
//
// Soundness: if the thread was in one state at three readings, and did and read the same from each up to here, then its
// states here differ only by those readings. The middle round can be taken out, since the reading after it may be as
// late as it likes. That leaves the first round and the last, which the search visits.
#include <algorithm>

#include "models/checker/runtime/loops/rounds.hpp"

namespace fencepost::checker {
namespace {

bool events_are_alike(const Thread& thread, int index, int earlier) {
  const Graph& graph = runtime.scheduler.graph();
  const Event& one = event_of(thread, index);
  const Event& other = event_of(thread, earlier);
  return thread.sites[static_cast<std::size_t>(index)] == thread.sites[static_cast<std::size_t>(earlier)] &&
         one.kind() == other.kind() && one.action.location == other.action.location &&
         one.decision.variant == other.decision.variant &&
         (!one.reads() || graph.value_read(one) == graph.value_read(other));
}

// What the thread reads back from its own writes follows from the rest, and from the time.
bool accesses_are_alike(std::span<const LoggedAccess> later, std::span<const LoggedAccess> earlier) {
  return std::ranges::equal(later, earlier, [&](const LoggedAccess& one, const LoggedAccess& other) {
    if (one.address != other.address || one.size != other.size || one.type != other.type) return false;
    return one.type != AccessType::kRead || one.old == other.old ||
           std::any_of(later.data(), &one, [&](const LoggedAccess& own) { return own.writes && own.covers(one); });
  });
}

}  // namespace

bool repeats_but_for_the_time(Thread& thread, int start) {
  LoopWindow& window = thread.window;
  const int end = thread.performed();
  const int length = end - start;
  int reading = end - 1;
  while (reading >= start && window.snapshot(reading).same_state_at != reading - length) --reading;
  if (reading < start || reading - 2 * length < window.oldest() ||
      window.snapshot(reading - length).same_state_at != reading - 2 * length)
    return false;
  const std::span<const LoggedAccess> accesses = window.accesses_since(window.snapshot(reading));
  for (const int back : {length, 2 * length}) {
    for (int index = reading; index < end; ++index) {
      if (!events_are_alike(thread, index, index - back)) return false;
    }
    const std::span<const LoggedAccess> since = window.accesses_since(window.snapshot(reading - back));
    if (!accesses_are_alike(
            accesses, since.first(window.snapshot(end - back).accesses - window.snapshot(reading - back).accesses)))
      return false;
  }
  return true;
}

}  // namespace fencepost::checker
