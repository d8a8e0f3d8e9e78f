#include "models/checker/engine/blocked_waits.hpp"

#include <algorithm>

namespace fencepost::checker {
namespace {

struct Waiter {
  EventId wait;
  EventId wake = kNoEvent;  // Only if it is known.
  bool notified = false;
};

// A notify_one goes where it is of least use: to a wait that is known to have returned, if one could have taken it.
void deliver(const Graph& graph, const Event& notify, std::vector<Waiter>& waiters) {
  const auto is_reached = [&](const Waiter& waiter) {
    return !waiter.notified && graph[waiter.wait].in(notify.happens_before);
  };
  if (notify.action.all) {
    for (Waiter& waiter : waiters) waiter.notified |= is_reached(waiter);
    return;
  }
  auto taker = std::ranges::find_if(waiters, [&](const Waiter& waiter) {
    if (waiter.notified || waiter.wake == kNoEvent) return false;
    const Event& wake = graph[waiter.wake];
    const bool timed_out = wake.action.timed && wake.decision.variant == kTimedOut;
    return !timed_out && !wake.in(notify.porf) && !notify.in(graph[waiter.wait].porf);
  });
  if (taker == waiters.end()) {
    taker = std::ranges::find_if(waiters,
                                 [&](const Waiter& waiter) { return waiter.wake == kNoEvent && is_reached(waiter); });
  }
  if (taker != waiters.end()) taker->notified = true;
}

}  // namespace

std::vector<EventId> blocked_waits(const Graph& graph, EventId count, const View& known,
                                   const std::function<bool(const Action&)>& is_on_it) {
  std::vector<Waiter> waiters;
  for (EventId id = 0; id < count; ++id) {
    const Event& event = graph[id];
    if (event.kind() == Kind::kWait && is_on_it(event.action)) waiters.push_back({id});
    if (event.kind() != Kind::kWake || !event.in(known) || !is_on_it(event.action)) continue;
    const auto is_own = [&](const Waiter& waiter) { return graph[waiter.wait].thread == event.thread; };
    std::find_if(waiters.rbegin(), waiters.rend(), is_own)->wake = id;
  }
  const auto is_blocked = [](const Waiter& waiter) { return waiter.wake == kNoEvent && !waiter.notified; };
  for (EventId id = 0; id < count && std::ranges::any_of(waiters, is_blocked); ++id) {
    const Event& event = graph[id];
    if (event.kind() == Kind::kNotify && event.in(known) && is_on_it(event.action)) deliver(graph, event, waiters);
  }
  std::vector<EventId> blocked;
  for (const Waiter& waiter : waiters) {
    if (is_blocked(waiter)) blocked.push_back(waiter.wait);
  }
  return blocked;
}

}  // namespace fencepost::checker
