// The control thread's loop: it asks the policy for an event, the table for the next state, and the heap for the work.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fencepost/collector/heap.hpp>
#include <fencepost/collector/hooks.hpp>
#include <fencepost/collector/policy.hpp>
#include <fencepost/collector/record.hpp>
#include <fencepost/collector/requests.hpp>
#include <fencepost/collector/retries.hpp>
#include <fencepost/collector/scopes.hpp>
#include <fencepost/collector/step.hpp>
#include <fencepost/collector/transition_table.hpp>
#include <fencepost/timing/timed_phase.hpp>

namespace fencepost::detail {

// What the control thread shares with any other thread, besides the requests.
struct Published {
  alignas(64) std::atomic<std::uint8_t> flags{0};
  ActivePause pause;
  alignas(64) std::atomic<std::uint64_t> allocated_bytes{0};
  mutable std::mutex counters_mutex;
  CollectorCounters counters;
};

constexpr Phase gross_phase_of(Phase pause) { return static_cast<Phase>(static_cast<int>(pause) - 1); }

static_assert(std::ranges::all_of(kPhases,
                                  [](const PhaseInfo& info) {
                                    return info.kind != PhaseKind::kPause ||
                                           name_of(gross_phase_of(info.phase)) == info.name;
                                  }),
              "each pause follows its gross phase");

class Control {
 public:
  Control(Machinery& machinery, Heap& heap, Published& published)
      : machinery_(machinery), config_(machinery.config), heap_(heap), published_(published) {
    record_.sampled_at = born_;
  }

  void run(const CollectorHooks& hooks) {
    on_each_thread(hooks.thread_started);
    failure_ ? take(Event::kShutdown) : serve();
    on_each_thread(hooks.thread_ending);
    if (failure_ && hooks.failed) hooks.failed(failure_);
    machinery_.requests.report_stop(failure_);
  }

 private:
  void on_each_thread(const std::function<void(unsigned)>& hook) {
    try {
      if (hook) machinery_.pool.run(machinery_.pool.size(), hook);
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  std::optional<TimePoint> next_periodic_cycle() const {
    if (config_.periodic_interval.count() == 0) return std::nullopt;
    return record_.last_end.value_or(born_) + config_.periodic_interval;
  }

  void serve() {
    while (state_ != State::kStopped) {
      const Requests::Pending pending =
          machinery_.requests.serve_and_wait(served_, served_by_full_, next_periodic_cycle());
      if (pending.demand.allocation) {
        const std::uint64_t allocated = published_.allocated_bytes.load(std::memory_order_relaxed);
        if (config_.heuristic == Heuristic::kAdaptive) record_.allocated(Clock::now(), allocated);
      }
      const std::optional<Decision> decision = policy::choose(config_, record_, pending.demand, heap_.usage());
      if (!decision) continue;
      if (decision->event == Event::kShutdown) {
        take(Event::kShutdown);
      } else {
        collect(*decision, pending.asked);
      }
    }
  }

  // Runs one collection until it ends, is cancelled or fails. `asked` was read before it began.
  void collect(const Decision& decision, const Tally& asked) {
    note(std::nullopt, decision.trigger);
    cause_ = decision.cause;
    const auto id = static_cast<GcId>(record_.counters.started);
    const GcSession session(machinery_.timeline, id, cause_, [this] { return heap_.usage(); });
    record_.collection_started(Clock::now(), heap_.usage());
    publish_counters();
    // A degenerated collection that resumes a cycle serves only what that cycle would have served.
    if (state_ == State::kIdle) serving_[Request::kConcurrent] = asked[Request::kConcurrent];
    take(decision.event);
    try {
      while (may_go_on()) is_pause(state_) ? run_pause() : run_concurrent_phase();
    } catch (...) {
      failure_ = std::current_exception();
      note_exception("Heap Failure", failure_);
      take(Event::kShutdown);
    }
    record_.collection_ended(Clock::now(), *last_);
    publish_counters();
    if (state_ != State::kIdle) return;
    if (info_of(last_->from).work == Work::kFull) {
      serving_[Request::kConcurrent] = asked[Request::kConcurrent];
      serving_[Request::kFull] = asked[Request::kFull];
      served_by_full_ = serving_;
    }
    served_ = serving_;
  }

  bool may_go_on() {
    if (!is_between_collections(state_) && machinery_.requests.cancellation() == Cancellation::kShutdown) {
      take(Event::kShutdown);
    }
    return !is_between_collections(state_);
  }

  void run_concurrent_phase() {
    TimedPhase timed(machinery_.timeline, info_of(state_).phase);
    Step step(machinery_, state_, cause_, flags_, nullptr);
    const HeapUsage before = heap_.usage();
    Event event = work(step);
    const HeapUsage after = heap_.usage();
    timed.record_heap(before, after);
    record_.concurrent_phase_ended(after);
    // Read once, and after the work: whatever made the heap return early is seen here too.
    const Cancellation cancellation = machinery_.requests.cancellation();
    if (step.cancellable_ && cancellation != Cancellation::kNone) {
      event = cancellation == Cancellation::kShutdown ? Event::kShutdown : Event::kCancel;
    }
    take(event);
  }

  // Ends a phase and adds its length to a total, on every exit path.
  struct AddTime {
    TimedPhase& phase;
    Duration& total;
    ~AddTime() { total += phase.finish(); }
  };

  void run_pause() {
    const Phase phase = info_of(state_).phase;
    {
      TimedPhase gross(machinery_.timeline, gross_phase_of(phase));
      const AddTime add_gross{gross, record_.counters.gross_pause_time};
      machinery_.safepoint.run([&](const AtSafepoint& at_safepoint) { work_in_pause(phase, at_safepoint); });
      answer_retries();
    }
    publish_counters();
  }

  // Before any call to the sink: a mutator whose retry was decided holds off other pauses until it is answered.
  void answer_retries() {
    if (retries_.decided.empty()) return;
    publish_counters();
    machinery_.requests.answer(retries_);
  }

  void work_in_pause(Phase phase, const AtSafepoint& at_safepoint) {
    const PauseMark mark(at_safepoint, published_.pause, machinery_.timeline.gc_id(), record_.counters);
    TimedPhase net(machinery_.timeline, phase, degeneration_point(state_));
    const AddTime add_net{net, record_.counters.net_pause_time};
    const bool reclaims_all = phase == Phase::kDegenerated || phase == Phase::kFull;
    // Read inside the pause, so that mutators that failed while it was being reached do not each bring another.
    if (reclaims_all) serving_[Request::kAllocationFailure] = machinery_.requests.take_failures(retries_.waiting);
    before_pause_ = heap_.usage();
    do {
      Step step(machinery_, state_, cause_, flags_, &at_safepoint);
      Event event = work(step);
      const bool ends_degenerated = state_ == State::kDegeneratedReset && event == Event::kDone;
      if (ends_degenerated && !retries_.run(at_safepoint, false)) event = Event::kUpgrade;
      take(event);
    } while (info_of(state_).phase == phase && may_go_on());
    if (reclaims_all || phase == Phase::kFinalMark || phase == Phase::kFinalUpdateRefs) {
      net.record_heap(before_pause_, heap_.usage());
    }
    // After the transition, so that an allocation finds the flags clear.
    if (info_of(last_->from).work == Work::kFull && state_ == State::kIdle) retries_.run(at_safepoint, true);
  }

  // Does the current state's work, and says how it went.
  Event work(Step& step) {
    const Event event = call_heap(step);
    if (!step.unfinished_by_) return event;
    // The heap caught a worker's exception. A pause can finish a long step, and a full collection can replace one.
    const Work unfinished = info_of(state_).work;
    if (unfinished != Work::kMark && unfinished != Work::kEvacuate && unfinished != Work::kUpdateRefs) {
      std::rethrow_exception(step.unfinished_by_);
    }
    note_exception("Worker Failure", step.unfinished_by_);
    if (!step.cancellable_) return Event::kUpgrade;
    machinery_.requests.post(Request::kAllocationFailure);
    return Event::kCancel;
  }

  Event call_heap(Step& step) {
    const AtSafepoint* const pause = step.at_safepoint();
    switch (info_of(state_).work) {
      case Work::kInitMark:
        heap_.init_mark(step, *pause);
        break;
      case Work::kMark:
        heap_.mark(step);
        break;
      case Work::kFinalMark:
        if (policy::should_abbreviate(config_, heap_.final_mark(step, *pause)) || step.unfinished_by_) {
          return Event::kAbbreviate;
        }
        return heap_.choose_collection_set(step, *pause) ? Event::kDone : Event::kAbbreviate;
      case Work::kEvacuate:
        if (pause != nullptr) return heap_.evacuate(step) ? Event::kDone : Event::kUpgrade;
        if (!heap_.evacuate(step)) machinery_.requests.post(Request::kAllocationFailure);
        if (policy::should_fold_update_refs(config_, record_, cause_, heap_.usage().capacity)) return Event::kFold;
        break;
      case Work::kInitUpdateRefs:
        heap_.init_update_refs(step, *pause);
        break;
      case Work::kUpdateRefs:
        heap_.update_refs(step);
        break;
      case Work::kFinalUpdateRefs:
        heap_.final_update_refs(step, *pause);
        break;
      case Work::kReset:
        heap_.reset_bitmaps(step);
        if (pause != nullptr && !policy::made_progress(config_, {before_pause_, heap_.usage()}, heap_.region_size())) {
          return Event::kUpgrade;
        }
        break;
      case Work::kFull:
        heap_.collect_fully(step, *pause);
        break;
      case Work::kNone:
        break;
    }
    return Event::kDone;
  }

  void take(Event event) {
    // Outside its steps and pauses, the control thread must keep the heap's call out of other threads' safepoints.
    Safepoint& safepoint = machinery_.safepoint;
    const SuspendibleJoiner joined(safepoint, Role::of_this_thread(protocol_of(safepoint)) == nullptr);
    last_ = find_transition(state_, event);
    if (last_ == nullptr) {
      throw std::logic_error("no transition from " + std::string(name_of(state_)) + " on " +
                             std::string(name_of(event)));
    }
    const GcId id = machinery_.timeline.gc_id();
    if (event == Event::kCancel) note(id, "Cancelling GC: Allocation Failure");
    if (event == Event::kUpgrade) note(id, "Cancelling GC: Upgrade To Full GC");
    if (event == Event::kShutdown && state_ != State::kIdle) note(id, "Cancelling GC: Stopping VM");
    state_ = last_->to;
    if (const PhaseFlags flags = last_->apply(flags_); flags.bits != flags_.bits) {
      flags_ = flags;
      // Release: a barrier that sees evacuation end outside a pause must see every copy; pairs with Collector::flags.
      published_.flags.store(flags.bits, std::memory_order_release);
    }
    record_.took(*last_);
    heap_.transitioned(*last_, flags_);
  }

  void note(std::optional<GcId> id, std::string_view text) const {
    if (EventSink* sink = machinery_.timeline.sink()) sink->note(id, text);
  }

  void note_exception(const char* kind, const std::exception_ptr& error) const {
    if (machinery_.timeline.sink() == nullptr) return;
    with_message_of(error, [&](const char* message) {
      std::array<char, 512> line{};
      std::snprintf(line.data(), line.size(), "Cancelling GC: %s: %s", kind, message);
      note(machinery_.timeline.gc_id(), line.data());
    });
  }

  void publish_counters() {
    const std::lock_guard lock(published_.counters_mutex);
    published_.counters = record_.counters;
  }

  Machinery& machinery_;
  const CollectorConfig& config_;
  Heap& heap_;
  Published& published_;

  const TimePoint born_ = Clock::now();
  State state_ = State::kIdle;
  PhaseFlags flags_;
  const Transition* last_ = nullptr;
  Cause cause_ = Cause::kExplicit;
  Record record_;
  HeapUsage before_pause_;
  Tally serving_;  // Will have been served when the machine is next idle.
  Tally served_;
  Tally served_by_full_;
  Retries retries_;
  std::exception_ptr failure_;
};

}  // namespace fencepost::detail
