// What the collector lends to a heap for one step of a collection.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <list>
#include <stdexcept>
#include <utility>

#include <fencepost/collector/config.hpp>
#include <fencepost/collector/policy.hpp>
#include <fencepost/collector/requests.hpp>
#include <fencepost/collector/scopes.hpp>
#include <fencepost/collector/transition_table.hpp>
#include <fencepost/sync/at_safepoint.hpp>
#include <fencepost/sync/role.hpp>
#include <fencepost/sync/safepoint.hpp>
#include <fencepost/sync/suspendible_set.hpp>
#include <fencepost/sync/worker_pool.hpp>
#include <fencepost/timing/timed_phase.hpp>
#include <fencepost/timing/worker_times.hpp>

namespace fencepost {

namespace detail {

class Control;

// The parts of a collector that its steps use.
struct Machinery {
  Machinery(Safepoint& of_runtime, const CollectorConfig& settings, EventSink* sink)
      : safepoint(of_runtime),
        config(validated(settings)),
        timeline(sink),
        times(config.workers),
        pool(config.workers) {}

  Requests requests;
  Safepoint& safepoint;
  const CollectorConfig config;
  Timeline timeline;
  WorkerTimes times;
  WorkerPool pool;
};

}  // namespace detail

class Step;

// One thread of `Step::run_workers`. In a concurrent step it is in the suspendible set.
class Worker {
 public:
  unsigned id() const noexcept { return session_.id(); }

  // Lets a pending safepoint run, then says whether the step is cancelled. Call it often, outside NoSafepoint scopes.
  bool yield_and_check_cancelled();

  // For a SuspendibleLeaver around a wait for another worker.
  SuspendibleJoiner& joiner() noexcept { return joiner_; }

 private:
  friend class Step;

  Worker(const Step& step, detail::Machinery& machinery, unsigned id, bool concurrent)
      : step_(step),
        session_(machinery.timeline, machinery.times, id, concurrent),
        joiner_(machinery.safepoint, concurrent),
        pause_(protocol_of(machinery.safepoint), detail::Role::kPause) {
    // Worker 0 is the pause's own thread. The others would wait for themselves just as it would.
    if (!concurrent && id != 0) pause_.take();
  }

  const Step& step_;
  WorkerSession session_;
  SuspendibleJoiner joiner_;
  detail::Role pause_;
};

class Step {
 public:
  Cause cause() const noexcept { return cause_; }
  PhaseFlags flags() const noexcept { return flags_; }
  Timeline& timeline() const noexcept { return machinery_.timeline; }
  // How many workers this phase uses, and how many any may use: worker ids are below that.
  unsigned workers() const noexcept { return workers_; }
  unsigned max_workers() const noexcept { return machinery_.pool.size(); }

  // Null in a concurrent step. The control thread is then in the suspendible set, so long work belongs in run_workers.
  const AtSafepoint* at_safepoint() const noexcept { return at_safepoint_; }

  // As Safepoint::mutators. Throws std::logic_error in a concurrent step.
  const std::list<AttachedMutator>& mutators() const {
    if (at_safepoint_ == nullptr) throw std::logic_error("cannot walk the mutators in a concurrent step");
    return machinery_.safepoint.mutators(*at_safepoint_);
  }

  // Once true, it stays true and the step may return with its work unfinished. Concurrent marking, evacuation and
  // update-refs are cancelled by an allocation failure or by shutdown; any step is cancelled when a worker throws.
  // Heap says what follows.
  bool cancelled() const noexcept {
    // Relaxed: it publishes nothing; the exception travels through the pool.
    return worker_threw_.load(std::memory_order_relaxed) ||
           (cancellable_ && machinery_.requests.cancellation() != Cancellation::kNone);
  }

  bool should_evacuate(std::size_t garbage, std::size_t region_size) const {
    return policy::should_evacuate(machinery_.config, garbage, region_size);
  }

  // Calls `task(Worker&)` on each of workers(), as the sub-phase `phase`, and returns when all have ended. If a task
  // threw, so does this.
  template <class Task>
  void run_workers(Phase phase, Task&& task) {
    run_workers(phase, workers(), std::forward<Task>(task));
  }

  // The same on `count` workers, from 1 to max_workers().
  template <class Task>
  void run_workers(Phase phase, unsigned count, Task&& task) {
    const bool concurrent = at_safepoint_ == nullptr;
    const WorkerPhase timed(machinery_.timeline, phase, machinery_.times);
    // The control thread joins again as worker 0, but must not hold off a pause while it waits for the others.
    const SuspendibleLeaver waiting(joiner_);
    try {
      machinery_.pool.run(count, [&](unsigned id) {
        Worker worker(*this, machinery_, id, concurrent);
        try {
          task(worker);
        } catch (...) {
          worker_threw_.store(true, std::memory_order_relaxed);
          throw;
        }
      });
    } catch (...) {
      unfinished_by_ = std::current_exception();
      throw;
    }
  }

 private:
  friend class detail::Control;

  Step(detail::Machinery& machinery, State state, Cause cause, PhaseFlags flags, const AtSafepoint* at_safepoint)
      : machinery_(machinery),
        at_safepoint_(at_safepoint),
        joiner_(machinery.safepoint, at_safepoint == nullptr),
        cause_(cause),
        flags_(flags),
        workers_(policy::workers_for(machinery.config, state)),
        cancellable_(find_transition(state, Event::kCancel) != nullptr) {}

  detail::Machinery& machinery_;
  const AtSafepoint* at_safepoint_;
  SuspendibleJoiner joiner_;
  Cause cause_;
  PhaseFlags flags_;
  unsigned workers_;
  bool cancellable_;
  std::atomic<bool> worker_threw_{false};
  std::exception_ptr unfinished_by_;  // What run_workers threw, even if the heap has caught it.
};

inline bool Worker::yield_and_check_cancelled() {
  joiner_.yield();
  return step_.cancelled();
}

}  // namespace fencepost
