// A collector: its control thread, and the calls that a runtime makes to it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#include <fencepost/collector/config.hpp>
#include <fencepost/collector/control.hpp>
#include <fencepost/collector/heap.hpp>
#include <fencepost/collector/requests.hpp>
#include <fencepost/sync/safepoint.hpp>

namespace fencepost {

// Any thread may call any member. A call that waits does so in the blocked state, so objects may move meanwhile, and
// rethrows the exception with which the heap stopped the collector. The collector's own threads may not wait.
class Collector {
 public:
  // The safepoint, the heap and the sink, which may be null, must outlive the collector.
  Collector(Safepoint& safepoint, Heap& heap, const CollectorConfig& config = {}, EventSink* sink = nullptr)
      : machinery_(safepoint, config, sink),
        heuristic_interval_(policy::heuristic_interval(config, capacity_of(heap))),
        thread_([this, &heap] {
          controlled_ = this;
          detail::Control(machinery_, heap, published_).run();
        }) {}

  // Stops the collector. Call `stop` first to learn of a failure.
  ~Collector() {
    request_stop();
    const Blocked blocked(machinery_.safepoint);
    thread_.join();
  }
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  // Returns at once, so a barrier or a worker can report an allocation failure with it.
  Ticket request(Request request) { return machinery_.requests.post(request); }

  Outcome await(Ticket ticket) {
    const Blocked blocked = block();
    return machinery_.requests.await(ticket);
  }

  // After a failed allocation, call this and retry. The heap is truly full if that fails after kFullyCollected.
  Outcome collect(Request request) { return await(this->request(request)); }

  // Call it for each buffer or large object. It is the only thing that makes the heuristic look at the heap.
  void note_allocation(std::size_t bytes) {
    if (heuristic_interval_ == 0) return;
    // Relaxed: a statistic; the mutex of the requests orders it for the control thread.
    const std::uint64_t before = published_.allocated_bytes.fetch_add(bytes, std::memory_order_relaxed);
    if (before / heuristic_interval_ != (before + bytes) / heuristic_interval_) machinery_.requests.post_allocation();
  }

  // Returns when nothing is running or pending, or the collector has stopped.
  void await_idle() {
    const Blocked blocked = block();
    machinery_.requests.await_idle();
  }

  void request_stop() { machinery_.requests.post_shutdown(); }

  // Abandons any cycle at the end of its current step, and releases every waiter.
  void stop() {
    const Blocked blocked = block();
    request_stop();
    machinery_.requests.await_stop();
  }

  // Acquire: pairs with the control thread's store, for the one change that is made outside a pause.
  PhaseFlags flags() const noexcept { return {published_.flags.load(std::memory_order_acquire)}; }

  Cancellation cancellation() const noexcept { return machinery_.requests.cancellation(); }

  // The collection that owns the safepoint in progress. Empty outside safepoints, and in those that others run.
  std::optional<GcId> own_pause() const noexcept { return published_.pause.gc_id(); }

  const Timeline& timeline() const noexcept { return machinery_.timeline; }

  // As they stood at the latest start or end of a collection, or end of a pause.
  CollectorCounters counters() const {
    const std::lock_guard lock(published_.counters_mutex);
    return published_.counters;
  }

 private:
  static std::size_t capacity_of(const Heap& heap) {
    const std::size_t capacity = heap.usage().capacity;
    if (heap.region_size() == 0 || heap.region_size() > capacity) {
      throw std::invalid_argument("Heap::region_size must be from 1 to the heap's capacity");
    }
    return capacity;
  }

  Blocked block() const {
    const WorkerSession* worker = WorkerSession::current();
    if (controlled_ == this || (worker != nullptr && &worker->timeline() == &timeline())) {
      throw std::logic_error("the collector's own threads cannot wait for it");
    }
    return Blocked(machinery_.safepoint);
  }

  static inline thread_local const Collector* controlled_ = nullptr;

  detail::Machinery machinery_;
  detail::Published published_;
  const std::uint64_t heuristic_interval_;
  std::thread thread_;
};

}  // namespace fencepost
