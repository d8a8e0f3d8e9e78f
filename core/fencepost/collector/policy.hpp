// Every decision of the collector, as a pure function of its settings and its record.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <fencepost/collector/config.hpp>
#include <fencepost/collector/record.hpp>
#include <fencepost/collector/transition_table.hpp>
#include <fencepost/timing/event_sink.hpp>

namespace fencepost {

enum class Cause : std::uint8_t { kAllocationFailure, kExplicit, kHeuristic };

// In HotSpot's words.
constexpr std::string_view name_of(Cause cause) {
  if (cause == Cause::kAllocationFailure) return "Allocation Failure";
  return cause == Cause::kExplicit ? "System.gc()" : "Concurrent GC";
}

// What a marking found, in bytes.
struct Garbage {
  std::size_t immediate = 0;  // In regions with nothing live.
  std::size_t total = 0;      // In all regions, those included.
};

// What is being asked of the collector.
struct Demand {
  bool shutdown = false;
  bool allocation_failure = false;
  bool full = false;
  bool concurrent = false;
  bool allocation = false;  // Enough was allocated for the heuristic to look again.
  bool periodic = false;    // No collection has ended within the periodic interval.
};

struct Decision {
  Event event = Event::kShutdown;
  Cause cause = Cause::kExplicit;
  std::string_view trigger{};  // For the log.
};

namespace policy {

inline double percent_of(std::size_t whole, unsigned percent) { return static_cast<double>(whole) * percent / 100; }
inline double free_bytes(HeapUsage heap) {
  return static_cast<double>(heap.capacity - std::min(heap.used, heap.capacity));
}
inline bool has_less_free(HeapUsage heap, unsigned percent) {
  return free_bytes(heap) < percent_of(heap.capacity, percent);
}

// Why the heuristic wants a cycle now, if it does.
inline std::optional<std::string_view> trigger(const CollectorConfig& config, const Record& record, HeapUsage heap) {
  if (config.heuristic == Heuristic::kPassive) return std::nullopt;
  if (config.heuristic == Heuristic::kAggressive) return "Trigger: Start next cycle immediately";
  if (has_less_free(heap, config.min_free_percent)) return "Trigger: Free is below minimum threshold";
  if (config.heuristic == Heuristic::kStatic) return std::nullopt;
  if (record.counters.concurrent < config.learning_cycles && has_less_free(heap, config.learning_free_percent)) {
    return "Trigger: Learning. Free is below initial threshold";
  }
  const double reserve = percent_of(heap.capacity, config.spike_percent + record.penalty_percent);
  const double headroom = std::max(free_bytes(heap) - reserve, 0.0);
  if (record.bytes_per_second.mean_plus(config.deviations) * record.cycle_seconds.mean_plus(config.deviations) >
      headroom) {
    return "Trigger: A cycle would outlast the headroom at this allocation rate";
  }
  return std::nullopt;
}

// In passive mode degenerated collections are the normal kind, so a run of them is no sign of trouble. The count since
// the last full collection is for an allocation that keeps failing although each collection frees something.
inline bool should_degenerate(const CollectorConfig& config, const Record& record) {
  return config.degenerate && record.degenerated_since_full < config.max_degenerated_since_full &&
         (config.heuristic == Heuristic::kPassive || record.degenerated_in_a_row <= config.max_degenerated_in_a_row);
}

// What to do next between collections; nothing means wait.
inline std::optional<Decision> choose(const CollectorConfig& config, const Record& record, Demand demand,
                                      HeapUsage heap) {
  if (demand.shutdown) return Decision{};
  if (demand.allocation_failure) {
    // A full collection serves both, and so a run of failures cannot starve the request for one.
    const bool degenerate = !demand.full && should_degenerate(config, record);
    return Decision{degenerate ? Event::kStartDegenerated : Event::kStartFull, Cause::kAllocationFailure,
                    "Trigger: Handle Allocation Failure"};
  }
  if (demand.full || demand.concurrent) {
    const bool full = demand.full || config.heuristic == Heuristic::kPassive;
    return Decision{full ? Event::kStartFull : Event::kStartConcurrent, Cause::kExplicit,
                    "Trigger: Explicit GC request (System.gc())"};
  }
  if (const auto reason = demand.allocation ? trigger(config, record, heap) : std::nullopt) {
    return Decision{Event::kStartConcurrent, Cause::kHeuristic, *reason};
  }
  if (demand.periodic) {
    return Decision{Event::kStartConcurrent, Cause::kHeuristic,
                    "Trigger: Time since last GC is larger than guaranteed interval"};
  }
  return std::nullopt;
}

inline bool should_abbreviate(const CollectorConfig& config, Garbage garbage) {
  return config.heuristic != Heuristic::kAggressive &&
         static_cast<double>(garbage.immediate) > percent_of(garbage.total, config.immediate_garbage_percent);
}

inline bool should_evacuate(const CollectorConfig& config, std::size_t garbage, std::size_t region_size) {
  return config.heuristic == Heuristic::kAggressive ||
         static_cast<double>(garbage) >= percent_of(region_size, config.region_garbage_percent);
}

// Folding saves a walk of the heap, but holds the evacuated regions until the next marking has ended.
inline bool should_fold_update_refs(const CollectorConfig& config, const Record& record, Cause cause,
                                    std::size_t capacity) {
  if (config.update_refs != UpdateRefs::kAdaptive) return config.update_refs == UpdateRefs::kFolded;
  const bool back_to_back = record.gap_seconds.mean_plus(0) < record.cycle_seconds.mean_plus(0);
  const bool short_of_room =
      record.penalty_percent > 0 || has_less_free({record.counters.peak_used, capacity}, config.min_free_percent);
  return cause == Cause::kHeuristic && back_to_back && !short_of_room;
}

// Whether a degenerated collection freed enough to do without a full one.
inline bool made_progress(const CollectorConfig& config, HeapChange heap, std::size_t region_size) {
  return !has_less_free(heap.after, config.progress_free_percent) && heap.after.used + region_size <= heap.before.used;
}

// The heuristic looks again each time this many more bytes have been allocated; never, if it is zero.
inline std::uint64_t heuristic_interval(const CollectorConfig& config, std::size_t capacity) {
  if (config.heuristic == Heuristic::kPassive) return 0;
  return config.heuristic == Heuristic::kAggressive ? 1 : std::max<std::uint64_t>(capacity / 128, 1);
}

inline unsigned workers_for(const CollectorConfig& config, State state) {
  const PhaseWorkers& each = config.phase_workers;
  const std::array by_work{0U,
                           each.init_mark,
                           each.mark,
                           each.final_mark,
                           each.evacuate,
                           each.init_update_refs,
                           each.update_refs,
                           each.final_update_refs,
                           each.reset,
                           each.full};
  const StateInfo& info = info_of(state);
  const bool degenerated = info.phase == Phase::kDegenerated && info.work != Work::kFull;
  const unsigned chosen = degenerated ? each.degenerated : by_work[static_cast<std::size_t>(info.work)];
  return chosen != 0 ? chosen : config.workers;
}

}  // namespace policy
}  // namespace fencepost
