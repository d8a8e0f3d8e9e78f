// Decides the fate of the references that marking discovered, in Java's order: soft, weak, final, phantom.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <initializer_list>
#include <vector>

#include <fencepost/collector/step.hpp>
#include <fencepost/timing/reference_times.hpp>

#include "models/oracles/reference_heap/marker.hpp"

namespace reference_heap {

// One round, in a pause, once marking has ended. Each marker's discovered lists are a queue.
class ReferenceProcessing {
  using Phase = fencepost::Phase;
  using Stage = fencepost::ReferencePhase;
  using SubPhase = fencepost::ReferenceSubPhase;

 public:
  // Fewer than `parallel_from` references are not worth waking the workers for.
  ReferenceProcessing(fencepost::Step& step, Space& space, std::deque<Marker>& markers, std::size_t parallel_from)
      : step_(step), space_(space), markers_(markers), times_(step.max_workers()) {
    times_.reset(step.workers() > 1 &&
                 count({Kind::kSoft, Kind::kWeak, Kind::kFinal, Kind::kPhantom}) >= parallel_from);
  }

  void run(bool clear_soft) {
    fencepost::Timeline& timeline = step_.timeline();
    {
      const fencepost::TimedPhase timed(timeline, Phase::kProcessReferences);
      const fencepost::Stopwatch total = times_.time_total();
      process(clear_soft);
    }
    if (fencepost::EventSink* sink = timeline.sink()) sink->references_processed(timeline.gc_id(), times_);
  }

 private:
  void process(bool clear_soft) {
    // Keeping a soft reference's referent can discover more references, of any kind.
    std::atomic<std::size_t> kept{0};
    if (!clear_soft) {
      stage(Stage::kReconsiderSoft, Phase::kReconsiderSoft, {Kind::kSoft}, [&](unsigned queue) {
        drain(queue, Kind::kSoft, SubPhase::kReconsiderSoft, [&](Object& reference) {
          keep(queue, reference, Marker::Discovery::kOn);
          kept.fetch_add(1, std::memory_order_relaxed);
          return false;
        });
      });
    }
    times_.add_discovered(fencepost::ReferenceKind::kSoft, kept.load(std::memory_order_relaxed));
    for (const fencepost::ReferenceKind kind : fencepost::kReferenceKinds) {
      times_.add_discovered(kind, count({static_cast<Kind>(kind)}));
    }

    // Nothing is marked in this stage, so its verdicts do not depend on their order.
    stage(Stage::kNotifySoftWeakFinal, Phase::kNotifySoftWeakFinal, {Kind::kSoft, Kind::kWeak, Kind::kFinal},
          [&](unsigned queue) {
            const fencepost::Stopwatch total = times_.time_worker(SubPhase::kNotifyTotal, queue);
            clear_dead(queue, Kind::kSoft, SubPhase::kNotifySoft);
            clear_dead(queue, Kind::kWeak, SubPhase::kNotifyWeak);
            const fencepost::Stopwatch final = times_.time_worker(SubPhase::kNotifyFinal, queue);
            std::erase_if(markers_[queue].found(Kind::kFinal), [&](Object* reference) { return is_live(*reference); });
          });

    // As in HotSpot, references found from here on count as strong for this cycle.
    stage(Stage::kKeepFinalAlive, Phase::kKeepFinalAlive, {Kind::kFinal}, [&](unsigned queue) {
      drain(queue, Kind::kFinal, SubPhase::kKeepFinalAlive, [&](Object& reference) {
        reference.shape.kind = Kind::kFinalized;
        keep(queue, reference, Marker::Discovery::kOff);
        return true;
      });
    });

    stage(Stage::kNotifyPhantom, Phase::kNotifyPhantom, {Kind::kPhantom},
          [&](unsigned queue) { clear_dead(queue, Kind::kPhantom, SubPhase::kNotifyPhantom); });
  }

  // Calls `task` on each queue, unless there is no reference of these kinds.
  void stage(Stage which, Phase phase, std::initializer_list<Kind> kinds, auto task) {
    if (count(kinds) == 0) return;
    const fencepost::Stopwatch timed = times_.time_phase(which);
    if (!times_.parallel()) {
      for (unsigned queue = 0; queue < markers_.size(); ++queue) task(queue);
      return;
    }
    {
      const fencepost::Stopwatch balancing = times_.time_balancing(which);
      for (const Kind kind : kinds) balance(kind);
    }
    step_.run_workers(phase, [&](fencepost::Worker& worker) { task(worker.id()); });
  }

  // Shares the references among the queues of the workers that will run.
  void balance(Kind kind) {
    std::vector<Object*> all;
    for (Marker& marker : markers_) {
      all.insert(all.end(), marker.found(kind).begin(), marker.found(kind).end());
      marker.found(kind).clear();
    }
    for (std::size_t i = 0; i < all.size(); ++i) markers_[i % step_.workers()].found(kind).push_back(all[i]);
  }

  // Empties a list, which may grow meanwhile. `decide` says whether it notified the reference.
  void drain(unsigned queue, Kind kind, SubPhase sub_phase, auto decide) {
    const fencepost::Stopwatch timed = times_.time_worker(sub_phase, queue);
    std::size_t notified = 0;
    for (std::vector<Object*>& list = markers_[queue].found(kind); !list.empty();) {
      Object* const reference = list.back();
      list.pop_back();
      if (decide(*reference)) ++notified;
    }
    times_.add_cleared(static_cast<fencepost::ReferenceKind>(kind), notified);
  }

  void clear_dead(unsigned queue, Kind kind, SubPhase sub_phase) {
    drain(queue, kind, sub_phase, [&](Object& reference) {
      if (is_live(reference)) return false;
      reference.referent().store(nullptr, std::memory_order_relaxed);
      return true;
    });
  }

  void keep(unsigned queue, Object& reference, Marker::Discovery discovery) {
    markers_[queue].push(reference.referent().load(std::memory_order_relaxed));
    markers_[queue].trace(discovery);
  }

  bool is_live(Object& reference) { return space_.is_marked(reference.referent().load(std::memory_order_relaxed)); }

  std::size_t count(std::initializer_list<Kind> kinds) {
    std::size_t sum = 0;
    for (Marker& marker : markers_) {
      for (const Kind kind : kinds) sum += marker.found(kind).size();
    }
    return sum;
  }

  fencepost::Step& step_;
  Space& space_;
  std::deque<Marker>& markers_;
  fencepost::ReferenceTimes times_;
};

}  // namespace reference_heap
