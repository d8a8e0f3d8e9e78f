// The scopes of a collection, a pause and a worker. Each reports its end on every exit path.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include <fencepost/collector/policy.hpp>
#include <fencepost/collector/record.hpp>
#include <fencepost/sync/at_safepoint.hpp>
#include <fencepost/sync/thread_state.hpp>
#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/timed_phase.hpp>
#include <fencepost/timing/worker_times.hpp>

namespace fencepost {

// One collection. `usage` is a callable that returns the heap's HeapUsage and does not throw.
template <class Usage>
class GcSession {
 public:
  GcSession(Timeline& timeline, GcId id, Cause cause, Usage usage)
      : timeline_(timeline), id_(id), cause_(cause), usage_(std::move(usage)) {
    timeline_.set_gc_id(id);
    if (EventSink* sink = timeline_.sink()) sink->cycle_started(event());
  }
  ~GcSession() {
    if (EventSink* sink = timeline_.sink()) sink->cycle_ended(event());
  }
  GcSession(const GcSession&) = delete;
  GcSession& operator=(const GcSession&) = delete;

 private:
  CycleEvent event() const { return {id_, name_of(cause_), Clock::now(), usage_()}; }

  Timeline& timeline_;
  GcId id_;
  Cause cause_;
  Usage usage_;
};

// The collection whose pause is in progress. Relaxed: the safepoint orders the mark for all that run during a pause.
class ActivePause {
 public:
  std::optional<GcId> gc_id() const noexcept {
    const std::int64_t id = id_.load(std::memory_order_relaxed);
    return id == kNone ? std::nullopt : std::optional(static_cast<GcId>(id));
  }

 private:
  friend class PauseMark;
  static constexpr std::int64_t kNone = -1;

  void set(std::int64_t id) noexcept { id_.store(id, std::memory_order_relaxed); }

  std::atomic<std::int64_t> id_{kNone};
};

// Marks a safepoint as the collector's own, and counts it. It lives inside the operation, so the mark is exact.
class PauseMark {
 public:
  PauseMark(const AtSafepoint&, ActivePause& active, GcId id, CollectorCounters& counters) : active_(active) {
    active_.set(id);
    ++counters.pauses;
  }
  ~PauseMark() { active_.set(ActivePause::kNone); }
  PauseMark(const PauseMark&) = delete;
  PauseMark& operator=(const PauseMark&) = delete;

 private:
  ActivePause& active_;
};

// A thread's share of the current phase: gives it a worker id, times it and reports it to the sink.
class WorkerSession {
 public:
  WorkerSession(const Timeline& timeline, WorkerTimes& times, unsigned id, bool concurrent = false)
      : timer_(times.time(id)),
        timeline_(timeline),
        event_{timeline.gc_id(), timeline.current_phase(), id, Clock::now(), {}, concurrent},
        outer_(std::exchange(current_, this)) {}
  ~WorkerSession() {
    current_ = outer_;
    event_.end = Clock::now();
    if (EventSink* sink = timeline_.sink()) sink->worker_ended(event_);
  }
  WorkerSession(const WorkerSession&) = delete;
  WorkerSession& operator=(const WorkerSession&) = delete;

  // The calling thread's session, or null.
  static const WorkerSession* current() noexcept { return fencepost_this_thread.session; }
  unsigned id() const noexcept { return event_.worker; }
  const Timeline& timeline() const noexcept { return timeline_; }

 private:
  Stopwatch timer_;
  const Timeline& timeline_;
  WorkerEvent event_;
  const WorkerSession*& current_ = fencepost_this_thread.session;
  const WorkerSession* outer_;
};

}  // namespace fencepost
