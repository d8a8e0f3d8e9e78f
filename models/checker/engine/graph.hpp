// An execution graph: events with program order, reads-from and modification order, and what follows from those.
//
// Events are kept in the order in which they were added, which respects program order and reads-from. So a graph
// grows and shrinks at its end only, and running a program through it is one pass from the front.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/checker/engine/action.hpp"
#include "models/checker/engine/view.hpp"

namespace fencepost::checker {

/// An event's place in its graph. As the source of a read, kNoEvent is the location's initial value.
using EventId = std::int32_t;
inline constexpr EventId kNoEvent = -1;

/// What the search chose for an action.
struct Decision {
  EventId source = kNoEvent;  ///< The write that a read sees, or that a store directly follows in modification order.
  std::uint8_t variant = 0;   ///< kSpurious for a weak CAS, a Wake for kWake.
  bool revisited = false;     ///< The source was added after the read first was.
  Round round{};              ///< kPark only: the round that the read would have ended, if any.
};
inline constexpr std::uint8_t kSpurious = 1;

struct Event {
  Action action;
  Value value;  ///< The location's whole value after this event.
  Decision decision;
  ThreadId thread;
  Order order;  ///< The failure order, for an update that failed.
  bool writes;
  bool parked;            ///< This is no event of the thread, but a kPark in place of `action`.
  std::int32_t index;     ///< Within the thread.
  std::int32_t mo_index;  ///< A write's place in modification order. The initial value has index 0.
  EventId previous;       ///< In the thread; for a kPark, its earlier kPark.
  EventId elsewhere;      ///< The latest event before this one in the thread that is not on the same location.
  EventId previous_on_location;
  EventId own_previous_on_location;
  EventId release_fence;  ///< The thread's latest, up to this event.
  View happens_before;    ///< Includes the event itself, as does the next.
  View porf;              ///< The closure of program order and reads-from.
  View released;          ///< What an acquire that reads this write comes to happen after.

  [[nodiscard]] Kind kind() const { return parked ? Kind::kPark : action.kind; }
  [[nodiscard]] bool reads() const { return !parked && action.reads(); }
  [[nodiscard]] bool accesses() const { return !parked && action.accesses(); }
  [[nodiscard]] bool in(const View& view) const { return !parked && index < view[thread]; }
};

struct Location {
  Location() { latest_of.fill(kNoEvent); }

  std::vector<EventId> writes;  ///< In modification order: the write with mo_index i is at i - 1.
  EventId latest = kNoEvent;    ///< Of all accesses, the one added last.
  ThreadSet users = 0;
  std::array<EventId, kMaxThreads> latest_of;
};

class Graph {
 public:
  /// `old_release_sequences`: a later store by the releasing thread continues a release sequence, as before C++20.
  explicit Graph(bool old_release_sequences = false);

  [[nodiscard]] EventId size() const { return size_; }
  const Event& operator[](EventId id) const { return events_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] const Event& back() const { return (*this)[size_ - 1]; }

  /// Adds an event. It does not check that the graph stays consistent.
  void push(ThreadId thread, const Action& action, const Decision& decision);
  void park(ThreadId thread, const Action& action, const Decision& decision);
  void pop();
  void truncate(EventId size) {
    while (size_ > size) pop();
  }

  /// Makes `location(id)` valid.
  void declare(LocationId id) {
    if (id >= locations_.size()) locations_.resize(id + 1);
  }
  [[nodiscard]] const Location& location(LocationId id) const { return locations_[id]; }
  [[nodiscard]] std::size_t location_count() const { return locations_.size(); }

  [[nodiscard]] ThreadSet spawned() const { return spawned_; }
  [[nodiscard]] ThreadSet finished() const { return finished_; }
  /// A thread that ends the whole process is never joined.
  [[nodiscard]] bool can_join(ThreadId thread) const {
    return (finished_ & only(thread)) != 0 && !context(thread).action.all;
  }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] int seq_cst_count() const { return seq_cst_count_; }
  [[nodiscard]] const std::vector<EventId>& events_of(ThreadId thread) const { return threads_[thread].events; }
  [[nodiscard]] EventId latest(ThreadId thread) const { return threads_[thread].latest; }
  [[nodiscard]] EventId spawn_of(ThreadId thread) const { return threads_[thread].spawn; }

  /// The kPark that puts off the thread's next read, if any.
  [[nodiscard]] EventId parked_at(ThreadId thread) const {
    const Thread& state = threads_[thread];
    return state.park > state.latest ? state.park : kNoEvent;
  }

  /// The event whose views hold for whatever the thread does after `previous`, one of its events or kNoEvent.
  [[nodiscard]] const Event& context(ThreadId thread, EventId previous) const {
    const EventId id = previous != kNoEvent ? previous : threads_[thread].spawn;
    return id != kNoEvent ? (*this)[id] : beginning_;
  }
  [[nodiscard]] const Event& context(ThreadId thread) const { return context(thread, latest(thread)); }

  [[nodiscard]] int mo_index(EventId write) const { return write == kNoEvent ? 0 : (*this)[write].mo_index; }
  /// The mo_index of what an access wrote, or else of what it read.
  [[nodiscard]] int mo_index_reached(const Event& access) const {
    return access.writes ? access.mo_index : mo_index(access.decision.source);
  }
  [[nodiscard]] static EventId write_at(const Location& location, int mo_index) {
    return mo_index == 0 ? kNoEvent : location.writes[static_cast<std::size_t>(mo_index - 1)];
  }
  [[nodiscard]] Value value_of(EventId write, const Action& reader) const {
    return write == kNoEvent ? reader.initial : (*this)[write].value;
  }
  /// What the thread is told that it read.
  [[nodiscard]] Value value_read(const Event& read) const {
    return read.action.part_of(value_of(read.decision.source, read.action));
  }

 private:
  struct Thread {
    std::vector<EventId> events;
    EventId latest = kNoEvent;
    EventId spawn = kNoEvent;
    EventId park = kNoEvent;
  };

  Event& at(EventId id) { return events_[static_cast<std::size_t>(id)]; }
  Event& append(ThreadId thread, const Action& action, const Decision& decision);
  void add_access(Event& event, EventId id);
  void add_write(Event& event, EventId id);
  void add_fence(Event& event, EventId id);
  void acquire(View& view, const Event& read) const;

  std::vector<Event> events_;  // Never shrinks, so that nothing is allocated once the search is warm.
  EventId size_ = 0;
  std::vector<Location> locations_;
  std::array<Thread, kMaxThreads> threads_;
  ThreadSet spawned_ = only(0);
  ThreadSet finished_ = 0;
  std::size_t width_ = 1;  // Never shrinks: the blocks beyond it are zero in every view.
  int seq_cst_count_ = 0;
  bool old_release_sequences_;
  Event beginning_{};
};

/// Calls `body` with each member, lowest first.
template <class Body>
void for_each_thread(ThreadSet set, Body body) {
  for (; set != 0; set &= set - 1) body(static_cast<ThreadId>(__builtin_ctzll(set)));
}

}  // namespace fencepost::checker
