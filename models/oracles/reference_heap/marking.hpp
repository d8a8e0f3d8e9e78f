// Parallel marking: workers take buffers from the mark queue until it is empty and none of them can add to it.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>

#include <fencepost/collector/step.hpp>

#include "models/oracles/reference_heap/marker.hpp"

namespace reference_heap {

class Marking {
 public:
  // A worker marks up to `stride` objects before it shares its work and looks for a safepoint or a cancellation.
  Marking(Space& space, Barriers& barriers, std::size_t stride) : space_(space), barriers_(barriers), stride_(stride) {}

  // One for each worker.
  std::deque<Marker>& markers() { return markers_; }
  void ensure_markers(unsigned workers) {
    while (markers_.size() < workers) markers_.emplace_back(space_, barriers_);
  }

  // Only in a pause.
  bool has_work() const { return !taken_.empty() || !barriers_.queue().retired.empty(); }

  // `proceed` is asked before each buffer. What it leaves undone stays queued.
  void work(fencepost::Worker& worker, auto proceed) {
    Marker& marker = markers_[worker.id()];
    while (proceed(worker)) {
      const auto buffer = claim();
      if (!buffer) return;
      const Claimed claimed{*this};
      const fencepost::NoSafepoint no_yield;  // Other workers wait for this one, and do not yield meanwhile.
      for (Object* object : *buffer) marker.push(object);
      marker.trace(Marker::Discovery::kOn, stride_);
      marker.thread.queue.flush();
    }
  }

  // Only in a pause, with every thread's queue flushed.
  void abandon() {
    taken_ = barriers_.queue().retired.take_all();
    taken_ = {};
    for (Marker& marker : markers_) marker.discovered = {};
    barriers_.queue().free.trim();
  }

 private:
  struct Claimed {
    Marking& marking;
    ~Claimed() {
      const std::lock_guard lock(marking.mutex_);
      --marking.busy_;
      marking.changed_.notify_all();
    }
  };

  // Null when marking has ended, but for what mutators queue later.
  MarkQueue::Chain::Handle claim() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] {
      if (taken_.empty()) taken_ = barriers_.queue().retired.take_all();
      return !taken_.empty() || busy_ == 0;
    });
    if (!taken_.empty()) ++busy_;
    return taken_.pop();
  }

  Space& space_;
  Barriers& barriers_;
  const std::size_t stride_;
  std::deque<Marker> markers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  MarkQueue::Chain taken_;
  unsigned busy_ = 0;
};

}  // namespace reference_heap
