// The reference heap with a shadow for each mutator, which it takes through every marking.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "models/oracles/heap/shadow.hpp"
#include "models/oracles/reference_heap/region_heap.hpp"

namespace reference_heap {

// How often each kind of collection, and each rare outcome, was seen.
class Coverage {
 public:
  enum Item {
    kEarly,
    kFolded,
    kAbbreviated,
    kDegeneratedOutside,
    kDegeneratedMark,
    kDegeneratedEvacuation,
    kDegeneratedUpdateRefs,
    kUpgradedEvacuation,
    kUpgradedProgress,
    kFull,
    kFullAfterCancellation,
    kSoft,  // The four kinds of reference follow in the order of Kind.
    kWeak,
    kFinal,
    kPhantom,
    kUnloaded,
    kPurged,
    kOutOfMemory,
    kMoveInMarking,
    kMoveInEvacuation,
    kMoveInUpdateRefs,
  };

  void add(std::size_t item, std::size_t count = 1) { counts_.at(item).fetch_add(count, std::memory_order_relaxed); }
  bool complete() const {
    return std::ranges::all_of(counts_, [](std::size_t count) { return count != 0; });
  }

  std::string text() const {
    std::string out;
    for (std::size_t item = 0; item < kNames.size(); ++item) {
      out.append(item == 0 ? "" : ", ").append(std::to_string(counts_[item])).append(" ").append(kNames[item]);
    }
    return out;
  }

 private:
  static constexpr std::array kNames{"early",
                                     "folded",
                                     "abbreviated",
                                     "degenerated outside a cycle",
                                     "at mark",
                                     "at evacuation",
                                     "at update-refs",
                                     "upgraded for failed evacuation",
                                     "for poor progress",
                                     "full",
                                     "full after a cancellation",
                                     "soft references notified",
                                     "weak",
                                     "final",
                                     "phantom",
                                     "classes unloaded",
                                     "old methods purged",
                                     "out-of-memory errors",
                                     "moves beside marking",
                                     "evacuation",
                                     "update-refs"};
  static_assert(kNames.size() == kMoveInUpdateRefs + 1);

  std::array<std::atomic<std::size_t>, kNames.size()> counts_{};
};

class CheckedHeap : public RegionHeap {
 public:
  // Objects with this many fields or more are in no shadow. `unshadowed_words` bounds those that are reachable.
  static constexpr std::uint16_t kUnshadowedFields = 4;
  static constexpr std::size_t kLargestObjectWords = 24;

  CheckedHeap(const HeapConfig& config, std::size_t mutators, Coverage& seen, std::size_t unshadowed_words = 0)
      : RegionHeap(config), shadows(mutators), coverage(seen), unshadowed_words_(unshadowed_words) {}

  void init_mark(Step& step, const AtSafepoint& at_safepoint) override {
    for (Shadow& shadow : shadows) shadow.start_marking();
    RegionHeap::init_mark(step, at_safepoint);
  }

  fencepost::Garbage final_mark(Step& step, const AtSafepoint& at_safepoint) override {
    const fencepost::Garbage garbage = RegionHeap::final_mark(step, at_safepoint);
    const std::size_t expected = finish_shadows(/*clear_soft=*/false);
    std::size_t live = 0;
    for (const Region& region : space().regions()) {
      require(region.in_use == (region.live() != 0), "a dead region was kept, or a live one freed");
      std::size_t marked = 0;
      space().for_each_marked(region, [&](const Object* object) {
        marked += object->shape.words();
        if (object->shape.fields < kUnshadowedFields) live += object->shape.words();
      });
      require(marked == region.live(), "a region's live words are miscounted");
    }
    require(live >= expected, "marking missed a live object");
    require(live == expected, "marking kept garbage");
    return garbage;
  }

  void collect_fully(Step& step, const AtSafepoint& at_safepoint) override {
    RegionHeap::collect_fully(step, at_safepoint);
    for (Shadow& shadow : shadows) shadow.start_marking();
    const std::size_t expected = finish_shadows(/*clear_soft=*/true);
    const std::size_t used = space().capacity_words() - space().free_words();
    const std::size_t waste = used / space().region_words() * (kLargestObjectWords - 1);
    require(used >= expected, "a full collection lost a live object");
    require(used - expected <= unshadowed_words_ + waste, "a full collection kept garbage");
  }

  void transitioned(const fencepost::Transition& row, fencepost::PhaseFlags) noexcept override {
    if (const auto kind = kind_of_collection(row)) coverage.add(*kind);
  }

  std::vector<Shadow> shadows;  // A mutator changes its own while it runs, and the collector all of them in a pause.
  Coverage& coverage;

 private:
  static std::optional<Coverage::Item> kind_of_collection(const fencepost::Transition& row) {
    using enum fencepost::State;
    using enum fencepost::Event;
    if (row.event == kFold) return Coverage::kFolded;
    if (row.event == kAbbreviate && row.from == kFinalMark) return Coverage::kAbbreviated;
    if (row.event == kDone && row.from == kFinalUpdateRefs) return Coverage::kEarly;
    if (row.event == kStartFull) return row.from == kIdle ? Coverage::kFull : Coverage::kFullAfterCancellation;
    if (row.event == kUpgrade) {
      return row.from == kDegeneratedEvacuate ? Coverage::kUpgradedEvacuation : Coverage::kUpgradedProgress;
    }
    if (row.event != kStartDegenerated) return std::nullopt;
    if (row.from == kIdle) return Coverage::kDegeneratedOutside;
    if (row.from == kCancelledMark) return Coverage::kDegeneratedMark;
    return row.from == kCancelledEvacuate ? Coverage::kDegeneratedEvacuation : Coverage::kDegeneratedUpdateRefs;
  }

  std::size_t finish_shadows(bool clear_soft) {
    std::size_t live = 0;
    for (Shadow& shadow : shadows) {
      live += shadow.finish_marking(clear_soft);
      for (std::size_t kind = 0; kind < shadow.notified.size(); ++kind) {
        coverage.add(Coverage::kSoft + kind, std::exchange(shadow.notified[kind], 0));
      }
    }
    return live;
  }

  const std::size_t unshadowed_words_;
};

}  // namespace reference_heap
