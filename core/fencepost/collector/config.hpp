// A collector's settings. The defaults of its thresholds are Shenandoah's.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace fencepost {

enum class Heuristic : std::uint8_t {
  kAdaptive,    // Starts a cycle in time for it to end before the heap fills.
  kStatic,      // Starts one when free space is under min_free_percent.
  kAggressive,  // Starts one after any allocation, and evacuates every region.
  kPassive,     // Starts none, and does all work in pauses.
};

enum class UpdateRefs : std::uint8_t {
  kAdaptive,  // Folded while cycles run back to back with room to spare, else early.
  kEarly,     // In the cycle that evacuates.
  kFolded,    // In the next cycle's marking.
};

// How many workers each phase uses, as ShenandoahWorkerPolicy. Zero means all.
struct PhaseWorkers {
  unsigned init_mark = 0;
  unsigned mark = 0;
  unsigned final_mark = 0;
  unsigned evacuate = 0;
  unsigned init_update_refs = 0;
  unsigned update_refs = 0;
  unsigned final_update_refs = 0;
  unsigned reset = 0;
  unsigned degenerated = 0;
  unsigned full = 0;
};

struct CollectorConfig {
  Heuristic heuristic = Heuristic::kAdaptive;
  UpdateRefs update_refs = UpdateRefs::kAdaptive;
  unsigned workers = 1;                   // The control thread is one of them.
  bool degenerate = true;                 // If false, every allocation failure brings a full collection.
  unsigned max_degenerated_in_a_row = 3;  // After more than this many, the next failure brings a full collection.
  unsigned learning_cycles = 5;

  // Of the heap's capacity.
  unsigned min_free_percent = 10;
  unsigned learning_free_percent = 70;
  unsigned spike_percent = 5;          // Kept out of the headroom.
  unsigned progress_free_percent = 1;  // A degenerated collection that leaves less free is upgraded.

  unsigned region_garbage_percent = 25;     // A region with this much garbage is evacuated.
  unsigned immediate_garbage_percent = 70;  // With more of the garbage in dead regions, evacuation is skipped.
  double deviations = 1.8;                  // Added to the mean allocation rate and to the mean cycle time.

  // After this many, whatever cycles came between, the next failure brings a full collection in every mode.
  unsigned max_degenerated_since_full = 16;
  // A cycle starts when none has ended for this long. Zero means never.
  std::chrono::milliseconds periodic_interval{};
  PhaseWorkers phase_workers{};
};

// Throws std::invalid_argument with the name of the first bad setting.
inline CollectorConfig validated(const CollectorConfig& config) {
  const auto require = [](bool holds, const char* name, const char* rule) {
    if (!holds) throw std::invalid_argument(std::string("CollectorConfig::") + name + " must be " + rule);
  };
  const auto require_percent = [&](unsigned value, const char* name) { require(value <= 100, name, "at most 100"); };
  require(config.heuristic <= Heuristic::kPassive, "heuristic", "a Heuristic");
  require(config.update_refs <= UpdateRefs::kFolded, "update_refs", "an UpdateRefs");
  require(config.workers >= 1 && config.workers <= 1024, "workers", "from 1 to 1024");
  require_percent(config.min_free_percent, "min_free_percent");
  require_percent(config.learning_free_percent, "learning_free_percent");
  require_percent(config.spike_percent, "spike_percent");
  require_percent(config.progress_free_percent, "progress_free_percent");
  require_percent(config.region_garbage_percent, "region_garbage_percent");
  require_percent(config.immediate_garbage_percent, "immediate_garbage_percent");
  require(std::isfinite(config.deviations) && config.deviations >= 0, "deviations", "finite and not negative");
  const std::chrono::milliseconds interval = config.periodic_interval;
  require(interval.count() >= 0 && interval <= std::chrono::years(1), "periodic_interval", "from 0 to a year");
  require(interval.count() == 0 || config.heuristic != Heuristic::kPassive, "periodic_interval", "0 in passive mode");
  const PhaseWorkers& each = config.phase_workers;
  require(std::max({each.init_mark, each.mark, each.final_mark, each.evacuate, each.init_update_refs, each.update_refs,
                    each.final_update_refs, each.reset, each.degenerated, each.full}) <= config.workers,
          "phase_workers", "at most `workers` for each phase");
  return config;
}

}  // namespace fencepost
