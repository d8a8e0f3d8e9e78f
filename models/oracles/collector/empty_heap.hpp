// The least that implements Heap: it holds no objects, and shows each step to a subclass.
#pragma once

#include <cstddef>

#include <fencepost/collector/heap.hpp>

namespace fencepost::testing {

class EmptyHeap : public Heap {
 public:
  static constexpr std::size_t kCapacity = 12800;
  static constexpr std::size_t kRegionSize = 100;

  HeapUsage usage() const noexcept override { return {0, kCapacity}; }
  std::size_t region_size() const noexcept override { return kRegionSize; }

  void init_mark(Step& step, const AtSafepoint&) override { on(Work::kInitMark, step); }
  void mark(Step& step) override { on(Work::kMark, step); }
  Garbage final_mark(Step& step, const AtSafepoint&) override {
    return on(Work::kFinalMark, step) ? Garbage{0, kRegionSize} : Garbage{kRegionSize, kRegionSize};
  }
  bool choose_collection_set(Step&, const AtSafepoint&) override { return true; }
  bool evacuate(Step& step) override { return on(Work::kEvacuate, step); }
  void init_update_refs(Step& step, const AtSafepoint&) override { on(Work::kInitUpdateRefs, step); }
  void update_refs(Step& step) override { on(Work::kUpdateRefs, step); }
  void final_update_refs(Step& step, const AtSafepoint&) override { on(Work::kFinalUpdateRefs, step); }
  void reset_bitmaps(Step& step) override { on(Work::kReset, step); }
  void collect_fully(Step& step, const AtSafepoint&) override { on(Work::kFull, step); }

 protected:
  // False makes a final mark find only dead regions, and an evacuation run out of space.
  virtual bool on(Work, Step&) { return true; }
};

}  // namespace fencepost::testing
