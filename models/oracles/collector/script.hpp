// Runs a real collector through the events that some bytes spell, and checks every property. RapidCheck and libFuzzer
// both supply the bytes. Events that arrive during a collection are injected from the control thread, before and after
// each step, so a script always runs the same way.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/watched_heap.hpp"

namespace fencepost::testing {

// When the bytes run out every choice is 0, which is always the quiet one.
class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}
  bool empty() const { return bytes_.empty(); }
  unsigned below(unsigned limit) {
    if (empty()) return 0;
    const unsigned byte = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return byte % limit;
  }
  bool one_in(unsigned odds) { return below(odds) == 1; }

 private:
  std::span<const std::uint8_t> bytes_;
};

class ScriptedHeap final : public WatchedHeap {
 public:
  explicit ScriptedHeap(Choices& choices)
      : WatchedHeap(configure(choices)), choices_(choices), stop_in_(choices.below(kStates.size() + 8)) {}

  void run() {
    try {
      while (!choices_.empty() && !stopping_) {
        start_something();
        collector.await_idle();
        for (const Open& open : open_) {
          verdict.require(stopping_, property_of(open.request), "the collector is idle with a request unserved");
        }
      }
      if (stopping_ || verdict.violation().empty()) check_outcomes();
      stopping_ = true;
      collector.stop();
      verdict.require(!threw_, kShutdownFinishes, "the heap's exception did not reach the caller");
    } catch (const InjectedFailure&) {
      verdict.require(threw_, kShutdownFinishes, "an exception that the heap never threw");
    }
    verdict.require(last_state_ == State::kStopped, kShutdownFinishes, "stop returned before the machine stopped");
    verdict.require(failures_reported == (threw_ ? 1 : 0), kShutdownFinishes, "a failure is not reported once");
    sink.check_against(collector.counters());
    // Attaching would block for good if a pause had been left open.
    const Mutator resumed(safepoint);
  }

 private:
  struct InjectedFailure : std::exception {};

  // A request that no finished collection has yet had the right to serve.
  struct Open {
    Request request;
    bool collection_started = false;
  };

  static CollectorConfig configure(Choices& choices) {
    return {.heuristic = static_cast<Heuristic>(choices.below(4)),
            .update_refs = choices.one_in(2) ? UpdateRefs::kFolded : UpdateRefs::kEarly,
            .degenerate = !choices.one_in(4),
            .max_degenerated_in_a_row = choices.below(4)};
  }

  static std::string_view property_of(Request request) {
    return request == Request::kAllocationFailure ? kWaiterWoken : kRequestServed;
  }

  // Once the request is made, the control thread owns the script until it is idle again.
  void start_something() {
    const unsigned choice = choices_.below(8);
    if (choice == 0) {
      used = kCapacity - kCapacity / 20;
      collector.note_allocation(kCapacity);
    } else if (choice == 1) {
      safepoint.run([&](const AtSafepoint&) {
        verdict.require(!collector.own_pause(), kPauseExcludes, "another's safepoint is taken for the collector's");
      });
    } else {
      const Request request = choice == 2   ? Request::kFull
                              : choice == 3 ? Request::kAllocationFailure
                                            : Request::kConcurrent;
      open_.push_back({request});
      tickets_.push_back(collector.request(request));
    }
  }

  void inject() {
    const unsigned choice = choices_.below(64);
    if ((choice == 1 && choices_.one_in(4)) || (stop_in_ != 0 && static_cast<unsigned>(last_state_) == stop_in_)) {
      stopping_ = true;
      collector.request_stop();
    } else if (choice == 2) {
      collector.note_allocation(kCapacity);
    } else if (choice >= 3 && choice <= 11) {
      const Request request = choice == 3   ? Request::kFull
                              : choice <= 5 ? Request::kConcurrent
                                            : Request::kAllocationFailure;
      open_.push_back({request});
      injected_tickets_.push_back(collector.request(request));
    }
    const Cancellation cancellation = collector.cancellation();
    verdict.require((cancellation == Cancellation::kShutdown) == stopping_, kCancellationKept, "shutdown is lost");
    verdict.require(cancellation != Cancellation::kNone || !failure_waits(), kCancellationKept,
                    "an allocation failure is lost");
  }

  bool failure_waits() const {
    return std::ranges::any_of(open_, [](const Open& open) {
      return open.request == Request::kAllocationFailure && !open.collection_started;
    });
  }

  bool perform(Work work, Step& step) override {
    verdict.require(!stopping_, kShutdownFinishes, "a step starts after shutdown");
    const Phase phase = step.timeline().current_phase();
    const bool enters_pause = !in_reclaiming_pause_ && (phase == Phase::kDegenerated || phase == Phase::kFull);
    in_reclaiming_pause_ = in_reclaiming_pause_ || enters_pause;
    verdict.require(!must_degenerate_ || enters_pause, kCancellationKept, "a cancelled cycle goes on");
    for (Open& open : open_) {
      open.collection_started = open.collection_started || work == Work::kFull ||
                                (open.request == Request::kConcurrent && work == Work::kInitMark) ||
                                (open.request == Request::kAllocationFailure && enters_pause);
    }
    inject();
    const unsigned fate = choices_.below(256);
    const bool worker_fails = fate >= 200 && fate < 216 && is_long(work);
    if (worker_fails) catch_a_workers_exception(step);
    if (fate == 1) {
      threw_ = stopping_ = true;
      throw InjectedFailure();
    }
    if (work == Work::kReset || work == Work::kFull) used = choices_.one_in(4) ? kCapacity : used - used / 4;
    const bool result = !choices_.one_in(4);
    const bool concurrent = step.at_safepoint() == nullptr;
    const bool cancellable = concurrent && work != Work::kReset;
    verdict.require(!cancellable || !failure_waits() || step.cancelled(), kCancellationKept, "a step runs on");
    if (concurrent && (worker_fails || (work == Work::kEvacuate && !result)))
      open_.push_back({Request::kAllocationFailure});
    must_degenerate_ = cancellable && failure_waits();
    return result;
  }

  bool chooses_regions() override { return !choices_.one_in(8); }

  void transitioned(const Transition& row, PhaseFlags flags) noexcept override {
    WatchedHeap::transitioned(row, flags);
    last_state_ = row.to;
    if (row.to == State::kIdle) {
      in_reclaiming_pause_ = false;
      std::erase_if(open_, [](const Open& open) { return open.collection_started; });
    }
    if (row.to != State::kStopped) inject();
  }

  // No wait may hang, and only shutdown may turn a request away.
  void check_outcomes() {
    tickets_.insert(tickets_.end(), injected_tickets_.begin(), injected_tickets_.end());
    std::size_t refused = 0;
    for (const Ticket ticket : tickets_) {
      const Outcome outcome = collector.await(ticket);
      refused += outcome == Outcome::kShutDown ? 1 : 0;
      verdict.require(outcome != Outcome::kShutDown || stopping_, property_of(ticket.request), "it is turned away");
      verdict.require(outcome != Outcome::kCollected || ticket.request != Request::kFull, kRequestServed,
                      "a full request is served by less");
    }
    // The collector's own report of a failed step has no ticket here.
    const auto explicit_open =
        std::ranges::count_if(open_, [](const Open& open) { return open.request != Request::kAllocationFailure; });
    verdict.require(refused >= static_cast<std::size_t>(explicit_open), kRequestServed, "served by no collection");
  }

  Choices& choices_;
  const unsigned stop_in_;  // Shutdown is aimed at this state, if it is one, since chance seldom hits the rare ones.
  std::vector<Open> open_;
  std::vector<Ticket> tickets_;
  std::vector<Ticket> injected_tickets_;
  State last_state_ = State::kIdle;
  bool in_reclaiming_pause_ = false;
  bool must_degenerate_ = false;
  bool stopping_ = false;
  bool threw_ = false;
};

// Returns the first violation, or nothing. Adds the transitions that were taken to `taken`.
inline std::string run_script(std::span<const std::uint8_t> bytes, TransitionSet& taken) {
  Choices choices(bytes);
  ScriptedHeap heap(choices);
  heap.run();
  taken |= heap.taken;
  return heap.verdict.violation();
}

}  // namespace fencepost::testing
