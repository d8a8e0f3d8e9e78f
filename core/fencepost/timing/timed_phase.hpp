// Scopes that time the phases of a collection and report them to a sink.
#pragma once

#include <atomic>
#include <string_view>
#include <utility>

#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/phase.hpp>
#include <fencepost/timing/worker_times.hpp>

namespace fencepost {

// Where one collector stands. One thread at a time opens phases on it and sets the id; any thread may read both.
// They are relaxed because they publish nothing: a worker is ordered after its phase's start by the pool's hand-off.
class Timeline {
 public:
  // The sink may be null. It must outlive the timeline.
  explicit Timeline(EventSink* sink = nullptr) : sink_(sink) {}

  EventSink* sink() const { return sink_; }
  Phase current_phase() const { return phase_.load(std::memory_order_relaxed); }
  GcId gc_id() const { return gc_id_.load(std::memory_order_relaxed); }
  void set_gc_id(GcId id) { gc_id_.store(id, std::memory_order_relaxed); }

 private:
  friend class TimedPhase;

  const PhaseEvent* make_innermost(const PhaseEvent* event) {
    phase_.store(event != nullptr ? event->phase : Phase::kNone, std::memory_order_relaxed);
    return std::exchange(innermost_, event);
  }

  EventSink* const sink_;
  const PhaseEvent* innermost_ = nullptr;
  std::atomic<Phase> phase_{Phase::kNone};
  std::atomic<GcId> gc_id_{0};
};

// A pause, a concurrent phase or a sub-phase: the phase's kind decides how a sink shows it. Phases nest, and each
// restores its parent on every exit path. With no sink, a phase costs two clock reads and allocates nothing.
class TimedPhase {
 public:
  // `detail` must outlive the scope.
  TimedPhase(Timeline& timeline, Phase phase, std::string_view detail = {})
      : event_{.gc_id = timeline.gc_id(), .phase = phase, .detail = detail},
        timeline_(timeline),
        parent_(timeline.make_innermost(&event_)) {
    const PhaseKind kind = kind_of(phase);
    const bool nested = parent_ != nullptr && kind_of(parent_->phase) != PhaseKind::kGross;
    event_.level = nested ? parent_->level + 1 : 0;
    event_.in_pause = kind == PhaseKind::kPause || (nested && parent_->in_pause);
    event_.start = Clock::now();
    if (EventSink* sink = timeline_.sink()) sink->phase_started(event_);
  }
  TimedPhase(const TimedPhase&) = delete;
  TimedPhase& operator=(const TimedPhase&) = delete;
  ~TimedPhase() { finish(); }

  // Has the log show "36M->4M(128M)" for the phase.
  void record_heap(HeapUsage before, HeapUsage after) { event_.heap = {before, after}; }

  // Ends the phase now, if it has not ended, and returns its length. Its sub-phases must have ended.
  Duration finish() noexcept {
    if (timeline_.innermost_ == &event_) {
      event_.end = Clock::now();
      timeline_.make_innermost(parent_);
      if (EventSink* sink = timeline_.sink()) sink->phase_ended(event_);
    }
    return event_.end - event_.start;
  }

 private:
  friend class WorkerPhase;

  PhaseEvent event_;
  Timeline& timeline_;
  const PhaseEvent* const parent_;
};

// A timed phase that also reports the times that its workers add to `times` meanwhile.
class WorkerPhase {
 public:
  WorkerPhase(Timeline& timeline, Phase phase, WorkerTimes& times) : phase_(timeline, phase), times_(times) {
    times_.reset();
  }
  ~WorkerPhase() { phase_.event_.workers = times_.summary(); }

 private:
  TimedPhase phase_;
  WorkerTimes& times_;
};

}  // namespace fencepost
