// What a collector reports, and the interface that receives it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include <fencepost/timing/phase.hpp>
#include <fencepost/timing/worker_times.hpp>

namespace fencepost {

class ReferenceTimes;

using GcId = std::uint32_t;

// In bytes.
struct HeapUsage {
  std::size_t used = 0;
  std::size_t capacity = 0;
};

struct HeapChange {
  HeapUsage before;
  HeapUsage after;
};

// The start or the end of a collection.
struct CycleEvent {
  GcId gc_id = 0;
  std::string_view cause{};  // In HotSpot's words: "Allocation Failure", "System.gc()", "Concurrent GC".
  TimePoint time{};
  HeapUsage heap{};
};

struct PhaseEvent {
  GcId gc_id = 0;
  Phase phase = Phase::kNone;
  std::string_view detail{};  // Logged in parentheses after the name: "Pause Degenerated GC (Mark)".
  unsigned level = 0;         // 0 for a pause, gross or net, or a concurrent phase; 1 for its sub-phases; and so on.
  bool in_pause = false;
  TimePoint start{};
  // The rest is known when the phase has ended.
  TimePoint end{};
  std::optional<HeapChange> heap{};
  std::optional<WorkerSummary> workers{};
};

// One worker's share of a phase.
struct WorkerEvent {
  GcId gc_id = 0;
  Phase phase = Phase::kNone;
  unsigned worker = 0;
  TimePoint start{};
  TimePoint end{};
  bool concurrent = false;  // It ran beside the mutators.
};

// Workers call worker_ended() and any thread may call note(), so a sink must be thread-safe. It cannot fail the
// collector: it keeps or reports its own errors. The views in an event are valid only during the call.
class EventSink {
 public:
  virtual ~EventSink() = default;

  virtual void cycle_started(const CycleEvent&) noexcept {}
  virtual void cycle_ended(const CycleEvent&) noexcept {}
  virtual void phase_started(const PhaseEvent&) noexcept {}
  virtual void phase_ended(const PhaseEvent&) noexcept {}
  virtual void worker_ended(const WorkerEvent&) noexcept {}
  virtual void references_processed(GcId, const ReferenceTimes&) noexcept {}
  // A line for the log, such as "Trigger: Handle Allocation Failure" or "Cancelling GC: Upgrade To Full GC".
  virtual void note(std::optional<GcId>, std::string_view) noexcept {}
};

// Passes every event to several sinks, which must outlive it.
class TeeSink final : public EventSink {
 public:
  TeeSink(std::initializer_list<EventSink*> sinks) : sinks_(sinks) {}

  void cycle_started(const CycleEvent& event) noexcept override { send(&EventSink::cycle_started, event); }
  void cycle_ended(const CycleEvent& event) noexcept override { send(&EventSink::cycle_ended, event); }
  void phase_started(const PhaseEvent& event) noexcept override { send(&EventSink::phase_started, event); }
  void phase_ended(const PhaseEvent& event) noexcept override { send(&EventSink::phase_ended, event); }
  void worker_ended(const WorkerEvent& event) noexcept override { send(&EventSink::worker_ended, event); }
  void references_processed(GcId id, const ReferenceTimes& times) noexcept override {
    send(&EventSink::references_processed, id, times);
  }
  void note(std::optional<GcId> id, std::string_view text) noexcept override { send(&EventSink::note, id, text); }

 private:
  void send(auto member, const auto&... arguments) {
    for (EventSink* sink : sinks_) (sink->*member)(arguments...);
  }

  std::vector<EventSink*> sinks_;
};

}  // namespace fencepost
