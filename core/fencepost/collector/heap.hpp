// The interface that a runtime implements to be driven by a Collector.
#pragma once

#include <cstddef>

#include <fencepost/collector/policy.hpp>
#include <fencepost/collector/step.hpp>
#include <fencepost/collector/transition_table.hpp>
#include <fencepost/sync/at_safepoint.hpp>
#include <fencepost/timing/event_sink.hpp>

namespace fencepost {

// The control thread makes every call, one at a time, and never during a safepoint that is not its own. A step that
// throws stops the collector: the mutators resume, and the runtime and every waiter get the exception.
//
// `mark`, `evacuate` and `update_refs` may return early once the step is cancelled. The next call is then either the
// same one in a pause, which must finish whatever is left, or `collect_fully`. That holds too if they catch what a
// worker threw. Nothing can finish any other step, so there a worker's exception stops the collector, caught or not.
class Heap {
 public:
  virtual ~Heap() = default;

  // These two are the exception: they are called at any time, and also by the Collector's constructor.
  virtual HeapUsage usage() const noexcept = 0;
  virtual std::size_t region_size() const noexcept = 0;

  // If `step.flags().forwarded()`, this marking must also update the references that the last cycle left.
  virtual void init_mark(Step& step, const AtSafepoint&) = 0;
  virtual void mark(Step& step) = 0;
  // Ends marking, and frees both the dead regions and those that the last cycle evacuated but kept.
  virtual Garbage final_mark(Step& step, const AtSafepoint&) = 0;
  // Follows in the same pause, unless the cycle is abbreviated. Asks `step.should_evacuate` about each region, and
  // returns false if it chose none.
  virtual bool choose_collection_set(Step& step, const AtSafepoint&) = 0;

  // Returns false if space ran out: a concurrent cycle then degenerates, and a degenerated one is upgraded.
  virtual bool evacuate(Step& step) = 0;

  virtual void init_update_refs(Step& step, const AtSafepoint&) = 0;
  virtual void update_refs(Step& step) = 0;
  // Frees the evacuated regions.
  virtual void final_update_refs(Step& step, const AtSafepoint&) = 0;

  // Prepares for the next marking. If `step.flags().forwarded()`, the evacuated regions are still needed.
  virtual void reset_bitmaps(Step& step) = 0;

  // Abandons the cycle that `step.flags()` shows, if any, and leaves the heap compact and ready for `init_mark`.
  virtual void collect_fully(Step& step, const AtSafepoint&) = 0;

  // Follows each transition, within the pause if it leaves one: the place to copy the flags to each thread.
  virtual void transitioned(const Transition&, PhaseFlags) noexcept {}
};

}  // namespace fencepost
