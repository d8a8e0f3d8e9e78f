// The worked example of fencepost::Heap: a concurrent compacting heap, written to be read rather than to be fast.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fencepost/collector/heap.hpp>

#include "models/oracles/reference_heap/classes.hpp"
#include "models/oracles/reference_heap/compaction.hpp"
#include "models/oracles/reference_heap/marking.hpp"
#include "models/oracles/reference_heap/references.hpp"

namespace reference_heap {

struct HeapConfig {
  SpaceConfig space{};
  std::size_t statics = 16;                // Roots that all mutators share.
  std::size_t mark_stride = 4096;          // Objects that a worker marks between two checks for cancellation.
  std::size_t parallel_references = 1000;  // Fewer discovered references are processed by one thread.
  // For tests: a worker calls it before each unit of concurrent work.
  std::function<void()> checkpoint{};
};

// The context of each fencepost::Mutator that uses the heap.
struct MutatorState {
  explicit MutatorState(Barriers& barriers) : thread(barriers) {}

  Barriers::Thread thread;
  Handle roots;
};

class RegionHeap : public fencepost::Heap {
 protected:
  using AtSafepoint = fencepost::AtSafepoint;
  using Phase = fencepost::Phase;
  using Step = fencepost::Step;
  using Worker = fencepost::Worker;

 public:
  explicit RegionHeap(const HeapConfig& config = {})
      : config_(config),
        space_(config.space),
        statics_(config.statics),
        marking_(space_, barriers_, config.mark_stride) {
    if (config.mark_stride == 0) throw std::invalid_argument("mark_stride must be at least 1");
  }

  Space& space() { return space_; }
  Barriers& barriers() { return barriers_; }
  Classes& classes() { return classes_; }
  Slot& static_slot(std::size_t index) { return statics_.at(index); }

  // The reserve is left out, so that the heuristic sees what mutators can have.
  fencepost::HeapUsage usage() const noexcept override {
    const std::size_t capacity = space_.capacity_words() - space_.reserve_words();
    return {std::min(space_.capacity_words() - space_.free_words(), capacity) * sizeof(Word), capacity * sizeof(Word)};
  }
  std::size_t region_size() const noexcept override { return space_.region_words() * sizeof(Word); }

  void init_mark(Step& step, const AtSafepoint&) override { start_marking(step); }

  void mark(Step& step) override {
    step.run_workers(Phase::kMarkObjects, [&](Worker& worker) {
      marking_.work(worker, [&](Worker& asking) { return proceed(step, asking); });
    });
  }

  fencepost::Garbage final_mark(Step& step, const AtSafepoint& at_safepoint) override {
    finish_marking(step, at_safepoint, /*clear_soft=*/false);
    release_collection_set();
    std::size_t immediate = 0, total = 0;
    space_.release_if([&](Region& region) {
      const std::size_t garbage = space_.garbage_words(region);
      total += garbage;
      if (region.live() == 0) immediate += garbage;
      return region.live() == 0;
    });
    return {immediate * sizeof(Word), total * sizeof(Word)};
  }

  // The emptiest regions first, for as long as their objects are likely to fit.
  bool choose_collection_set(Step& step, const AtSafepoint&) override {
    const fencepost::TimedPhase timed(step.timeline(), Phase::kChooseCollectionSet);
    std::vector<Region*> chosen;
    chosen.reserve(space_.regions().size());
    std::size_t live = 0;
    for (Region& region : space_.regions()) {
      if (region.in_use && step.should_evacuate(space_.garbage_words(region) * sizeof(Word), region_size())) {
        chosen.push_back(&region);
        live += region.live();
      }
    }
    // Mutators go on allocating, and the ends of buffers are wasted.
    const std::size_t free = space_.free_words();
    const std::size_t budget = std::clamp(space_.reserve_words(), free / 2, free) * 5 / 6;
    if (live > budget) std::ranges::sort(chosen, {}, &Region::live);
    for (; live > budget; chosen.pop_back()) live -= chosen.back()->live();
    space_.add_to_collection_set(chosen);
    return !chosen.empty();
  }

  // A worker comes to every live object, so it also finds those that a mutator pinned. They stay pinned, and fail the
  // degenerated collection too, so only a full one ever has to deal with them.
  bool evacuate(Step& step) override {
    std::atomic<bool> failed{false};
    for_each_region(step, Phase::kEvacuateObjects, [&](Region& region, Barriers::Thread& thread) {
      if (!region.in_collection_set || failed.load(std::memory_order_relaxed)) return;
      space_.for_each_marked(region, [&](Object* object) {
        if (barriers_.evacuate(thread, object) == object) failed.store(true, std::memory_order_relaxed);
      });
    });
    return !failed.load(std::memory_order_relaxed);
  }

  void init_update_refs(Step&, const AtSafepoint&) override {}

  // An object allocated since final mark has no mark, and needs none: mutators have stored only new copies in it.
  void update_refs(Step& step) override {
    for_each_region(step, Phase::kUpdateObjects, [&](Region& region, Barriers::Thread&) {
      if (region.in_collection_set) return;
      space_.for_each_marked(region, [&](Object* object) {
        for (Slot& field : object->fields()) barriers_.update(field);
      });
    });
  }

  void final_update_refs(Step& step, const AtSafepoint&) override {
    const fencepost::TimedPhase timed(step.timeline(), Phase::kUpdateRoots);
    for_each_root(step, [&](Slot& root) { barriers_.update(root); });
    release_collection_set();
  }

  void reset_bitmaps(Step& step) override {
    clear_bitmaps(step);
    classes_.sweep_code();
  }

  // Marking leads every live reference to its object's one valid copy, however far evacuation had come.
  void collect_fully(Step& step, const AtSafepoint& at_safepoint) override {
    retire_buffers(step);
    marking_.abandon();
    clear_bitmaps(step);
    start_marking(step);
    finish_marking(step, at_safepoint, /*clear_soft=*/true);
    {
      const fencepost::TimedPhase timed(step.timeline(), Phase::kCompact);
      compact(space_, [&](auto visit) { for_each_root(step, visit); });
    }
    RegionHeap::reset_bitmaps(step);
  }

 private:
  static void for_each_mutator(const Step& step, auto visit) {
    for (const fencepost::AttachedMutator& mutator : step.mutators()) {
      if (mutator.context != nullptr) visit(*static_cast<MutatorState*>(mutator.context));
    }
  }

  void start_marking(Step& step) {
    const fencepost::TimedPhase timed(step.timeline(), Phase::kScanRoots);
    marking_.ensure_markers(step.max_workers());
    MarkQueue::Writer& queue = marking_.markers().front().thread.queue;
    for_each_strong_root(step, [&](Slot& root) {
      if (Object* const object = barriers_.update(root)) queue.push(object);
    });
    queue.flush();
    barriers_.set_marking(true);
  }

  void finish_marking(Step& step, const AtSafepoint& at_safepoint, bool clear_soft) {
    barriers_.set_marking(false);
    retire_buffers(step);
    if (marking_.has_work()) RegionHeap::mark(step);
    ReferenceProcessing(step, space_, marking_.markers(), config_.parallel_references).run(clear_soft);
    std::vector<const Handle*> stacks;
    for_each_mutator(step, [&](const MutatorState& mutator) { stacks.push_back(&mutator.roots); });
    classes_.unload(step, at_safepoint, space_, barriers_, stacks);
  }

  void retire_buffers(const Step& step) {
    const auto retire = [](Barriers::Thread& thread) {
      thread.queue.flush();
      thread.lab = {};
    };
    for_each_mutator(step, [&](MutatorState& mutator) { retire(mutator.thread); });
    for (Marker& marker : marking_.markers()) retire(marker.thread);
  }

  void release_collection_set() {
    space_.release_if([](const Region& region) { return region.in_collection_set; });
  }

  void clear_bitmaps(Step& step) {
    marking_.ensure_markers(step.max_workers());
    for_each_region(step, Phase::kClearBitmaps, [&](Region& region, Barriers::Thread&) { space_.clear_marks(region); });
  }

  void for_each_strong_root(const Step& step, auto visit) {
    for (Slot& slot : statics_) visit(slot);
    for_each_mutator(step, [&](const MutatorState& mutator) {
      mutator.roots.for_each_other([&](const Handle& handle) { visit(handle.slot()); });
    });
  }

  void for_each_root(const Step& step, auto visit) {
    for_each_strong_root(step, visit);
    classes_.for_each_holder(visit);
  }

  // Each task can be run twice on a region, so a degenerated collection simply starts its step again.
  void for_each_region(Step& step, Phase phase, auto task) {
    std::atomic<std::size_t> claimed{0};
    step.run_workers(phase, [&](Worker& worker) {
      while (proceed(step, worker)) {
        const std::size_t index = claimed.fetch_add(1, std::memory_order_relaxed);
        if (index >= space_.regions().size()) return;
        task(space_.regions()[index], marking_.markers()[worker.id()].thread);
      }
    });
  }

  bool proceed(const Step& step, Worker& worker) const {
    if (config_.checkpoint && step.at_safepoint() == nullptr) config_.checkpoint();
    return !worker.yield_and_check_cancelled();
  }

  const HeapConfig config_;
  Space space_;
  Barriers barriers_{space_};
  std::vector<Slot> statics_;
  Marking marking_;
  Classes classes_;
};

}  // namespace reference_heap
