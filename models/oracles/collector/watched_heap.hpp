// A heap with no objects that knows, without the table, what may be asked of it next, and notes what breaks a property.
#pragma once

#include <atomic>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

namespace fencepost::testing {

// The properties of docs/collector.md.
inline constexpr std::string_view kRequestServed = "request_served";
inline constexpr std::string_view kWaiterWoken = "waiter_woken";
inline constexpr std::string_view kCancellationKept = "cancellation_kept";
inline constexpr std::string_view kResumesInPlace = "resumes_in_place";
inline constexpr std::string_view kFlagsFollowProtocol = "flags_follow_protocol";
inline constexpr std::string_view kPauseExcludes = "pause_excludes";
inline constexpr std::string_view kStartHasEnd = "start_has_end";
inline constexpr std::string_view kShutdownFinishes = "shutdown_finishes";

// Keeps the first violation, from any thread.
class Verdict {
 public:
  void require(bool holds, std::string_view property, std::string_view what) {
    if (holds) return;
    const std::lock_guard lock(mutex_);
    if (violation_.empty()) violation_ = std::string(property) + ": " + std::string(what);
  }
  std::string violation() const {
    const std::lock_guard lock(mutex_);
    return violation_;
  }

 private:
  mutable std::mutex mutex_;
  std::string violation_;
};

// Checks start_has_end. Only the control thread makes these four calls.
class NestingSink final : public EventSink {
 public:
  explicit NestingSink(Verdict& verdict) : verdict_(verdict) {}

  void cycle_started(const CycleEvent& event) noexcept override {
    verdict_.require(all_ended() && event.gc_id == cycles_++, kStartHasEnd, "a collection starts out of turn");
    open_.push_back(Phase::kNone);
  }
  void cycle_ended(const CycleEvent&) noexcept override { end(Phase::kNone); }
  void phase_started(const PhaseEvent& event) noexcept override {
    verdict_.require(!all_ended(), kStartHasEnd, "a phase starts outside a collection");
    open_.push_back(event.phase);
    pauses_ += kind_of(event.phase) == PhaseKind::kPause ? 1U : 0U;
  }
  void phase_ended(const PhaseEvent& event) noexcept override { end(event.phase); }

  // Once the collector is idle or stopped.
  void check_against(const CollectorCounters& counters) const {
    const std::uint64_t by_kind = counters.concurrent + counters.cancelled + counters.degenerated + counters.full;
    verdict_.require(all_ended(), kStartHasEnd, "a scope never ended");
    verdict_.require(counters.started == cycles_ && counters.ended == cycles_ && by_kind == cycles_, kStartHasEnd,
                     "the record misses a collection's start or end");
    verdict_.require(counters.pauses == pauses_ && counters.net_pause_time <= counters.gross_pause_time, kStartHasEnd,
                     "the record misses a pause");
    verdict_.require(counters.gross_pause_time <= counters.collection_time, kStartHasEnd,
                     "a pause outlasts its collection");
  }

 private:
  bool all_ended() const { return open_.empty(); }
  void end(Phase phase) {
    verdict_.require(!open_.empty() && open_.back() == phase, kStartHasEnd, "a scope ends out of turn");
    if (!open_.empty()) open_.pop_back();
  }

  Verdict& verdict_;
  std::vector<Phase> open_;  // kNone stands for the collection.
  std::uint64_t cycles_ = 0;
  std::uint64_t pauses_ = 0;
};

using TransitionSet = std::bitset<kTransitions.size()>;

// Checks resumes_in_place, flags_follow_protocol and the collector's side of pause_excludes.
class WatchedHeap : public EmptyHeap {
 public:
  explicit WatchedHeap(const CollectorConfig& config) : collector(safepoint, *this, config, &sink, hooks()) {}

  // Relaxed: the control thread may read it at any time, and any value will do.
  HeapUsage usage() const noexcept override { return {used.load(std::memory_order_relaxed), kCapacity}; }

  bool choose_collection_set(Step&, const AtSafepoint&) override {
    verdict.require(next_ == Work::kReset, kResumesInPlace, "a collection set is chosen out of turn");
    if (!chooses_regions()) return false;
    next_ = Work::kEvacuate;
    expected_.bits = PhaseFlags::kEvacuating | PhaseFlags::kForwarded;
    return true;
  }

  void transitioned(const Transition& row, PhaseFlags flags) noexcept override {
    verdict.require(safepoint.is_at_safepoint() == collector.own_pause().has_value(), kPauseExcludes,
                    "a transition is taken in another's safepoint");
    taken.set(static_cast<std::size_t>(&row - kTransitions.data()));
    if (row.event == Event::kFold) {
      verdict.require(next_ == Work::kInitUpdateRefs && !unfinished_, kResumesInPlace, "evacuation is cut short");
      next_ = Work::kReset;
      expected_.bits = PhaseFlags::kForwarded;
    } else if (flags.bits != published_.bits) {
      verdict.require(collector.own_pause().has_value(), kFlagsFollowProtocol, "a flag changes outside a pause");
    }
    published_ = flags;
    verdict.require(flags.bits == collector.flags().bits && flags.bits == expected_.bits, kFlagsFollowProtocol,
                    "the flags differ from the heap's state");
    if (row.to == State::kIdle) {
      verdict.require(next_ == Work::kInitMark, kResumesInPlace, "idle in the middle of a cycle");
      verdict.require(!flags.marking() && !flags.evacuating() && !flags.updating_refs(), kFlagsFollowProtocol,
                      "a phase flag is set while idle");
    }
  }

  Verdict verdict;
  NestingSink sink{verdict};
  TransitionSet taken;
  std::atomic<std::size_t> used{kCapacity / 2};
  int failures_reported = 0;
  Safepoint safepoint;

 protected:
  // As EmptyHeap::on.
  virtual bool perform(Work work, Step& step) = 0;
  virtual bool chooses_regions() = 0;

  // For perform(), in marking, evacuation or update-refs.
  void catch_a_workers_exception(Step& step) {
    try {
      step.run_workers(Phase::kMarkObjects, [](Worker&) { throw std::bad_alloc(); });
    } catch (const std::bad_alloc&) {
      worker_failed_ = true;
    }
  }

  static bool is_long(Work work) { return work == Work::kMark || work == Work::kEvacuate || work == Work::kUpdateRefs; }

 private:
  CollectorHooks hooks() {
    return {.failed = [this](const std::exception_ptr&) { ++failures_reported; }};
  }

  bool on(Work work, Step& step) final {
    const AtSafepoint* const pause = step.at_safepoint();
    verdict.require(pause != nullptr ? pause->is_of(safepoint) && collector.own_pause() == step.timeline().gc_id()
                                     : !collector.own_pause(),
                    kPauseExcludes, "the pause mark is wrong");
    // A cancellation can arrive just after a step has finished; that step is then repeated and finds nothing to do.
    const bool repeats = pause != nullptr && work == repeatable_;
    verdict.require(work == Work::kFull || repeats || (work == next_ && !unfinished_), kResumesInPlace,
                    "a step is skipped or run twice");
    const bool result = perform(work, step);
    const bool long_step = is_long(work);
    const bool may_be_cancelled = std::exchange(worker_failed_, false) || (long_step && pause == nullptr);
    verdict.require(!step.cancelled() || may_be_cancelled, kResumesInPlace, "a step that must finish is cancelled");
    unfinished_ = step.cancelled() || (work == Work::kEvacuate && !result);
    repeatable_ = long_step && pause == nullptr ? work : Work::kNone;
    advance(work);
    return result;
  }

  void advance(Work done) {
    const auto then = [&](Work next, int flags) {
      next_ = next;
      expected_.bits = static_cast<std::uint8_t>(flags);
    };
    const int flags = expected_.bits;
    if (done == Work::kInitMark) then(Work::kMark, flags | PhaseFlags::kMarking);
    if (done == Work::kMark) then(Work::kFinalMark, flags);
    if (done == Work::kFinalMark) then(Work::kReset, 0);
    if (done == Work::kEvacuate) then(Work::kInitUpdateRefs, flags);
    if (done == Work::kInitUpdateRefs) then(Work::kUpdateRefs, PhaseFlags::kUpdatingRefs | PhaseFlags::kForwarded);
    if (done == Work::kUpdateRefs) then(Work::kFinalUpdateRefs, flags);
    if (done == Work::kFinalUpdateRefs) then(Work::kReset, 0);
    if (done == Work::kReset) then(Work::kInitMark, flags);
    if (done == Work::kFull) then(Work::kInitMark, 0);
  }

  Work next_ = Work::kInitMark;
  Work repeatable_ = Work::kNone;
  bool unfinished_ = false;
  bool worker_failed_ = false;
  PhaseFlags expected_;
  PhaseFlags published_;

 public:
  // Last, so that it starts after the rest. A subclass stops it before its own members go.
  Collector collector;
};

}  // namespace fencepost::testing
