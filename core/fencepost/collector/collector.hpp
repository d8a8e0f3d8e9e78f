// A collector: its control thread, and the calls that a runtime makes to it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <utility>

#include <fencepost/collector/config.hpp>
#include <fencepost/collector/control.hpp>
#include <fencepost/collector/heap.hpp>
#include <fencepost/collector/hooks.hpp>
#include <fencepost/collector/requests.hpp>
#include <fencepost/sync/after_fork.hpp>
#include <fencepost/sync/safepoint.hpp>

namespace fencepost {

// Any thread may call any member. A call that waits does so in the blocked state, so objects may move meanwhile, and
// rethrows the exception with which the heap stopped the collector. The collector's own threads may not wait.
// In a forked child the collector has stopped.
class Collector {
 public:
  // The safepoint, the heap and the sink, which may be null, must outlive the collector.
  Collector(Safepoint& safepoint, Heap& heap, const CollectorConfig& config = {}, EventSink* sink = nullptr,
            CollectorHooks hooks = {})
      : machinery_(safepoint, config, sink),
        heuristic_interval_(policy::heuristic_interval(config, capacity_of(heap))),
        hooks_(std::move(hooks)),
        thread_([this, &heap] { detail::Control(machinery_, heap, published_).run(hooks_); }) {}

  // Stops the collector. Unlike `stop`, it rethrows nothing.
  ~Collector() {
    if (!thread_.joinable()) return;
    request_stop();
    const detail::NoCancellation uninterrupted;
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

  // Other threads may use up the space before this one runs again, so after a failed allocation use the next call.
  Outcome collect(Request request) {
    role_to_block();
    return await(this->request(request));
  }

  // For a failed allocation: collects, and calls `attempt()` before the pause ends, until its result is true or not
  // null. Returns that result. A false or null one means that the heap is truly full: the attempt failed straight after
  // a full collection. No safepoint comes between the attempt and a mutator's return, so a raw pointer is still good.
  //
  // `attempt` runs on the control thread, and must not wait for the collector. What it throws is thrown here, and so is
  // std::runtime_error if the collector has been stopped.
  template <class Attempt>
  std::invoke_result_t<Attempt&> collect_and_retry(Attempt attempt) {
    detail::Role* const role = role_to_block();
    std::invoke_result_t<Attempt&> result{};
    detail::Retry retry{[&] { return static_cast<bool>(result = attempt()); },
                        role != nullptr && role->is_in(protocol_of(machinery_.safepoint)) ? role : nullptr};
    machinery_.requests.post(retry);
    const Blocked blocked(machinery_.safepoint);
    if (!machinery_.requests.await(retry)) throw std::runtime_error("the heap is full and its collector has stopped");
    if (retry.error) std::rethrow_exception(retry.error);
    return result;
  }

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

  // The exception that stopped the collector, or null.
  std::exception_ptr failure() const { return machinery_.requests.failure(); }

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

  // Throws if this thread may not wait. A call that is refused must have asked for nothing.
  detail::Role* role_to_block() const {
    const std::thread::id caller = std::this_thread::get_id();
    if (caller == thread_.get_id() || machinery_.pool.has_thread(caller)) {
      throw std::logic_error("the collector's own threads cannot wait for it");
    }
    return detail::Role::to_block(protocol_of(machinery_.safepoint));
  }

  Blocked block() const {
    role_to_block();
    return Blocked(machinery_.safepoint);
  }

  void stop_in_child() noexcept {
    detail::renew(thread_, published_.counters_mutex, published_.pause);
    machinery_.requests.stop_in_child();
  }

  detail::Machinery machinery_;
  detail::Published published_;
  const std::uint64_t heuristic_interval_;
  const CollectorHooks hooks_;
  std::thread thread_;
  const detail::AfterFork after_fork_{[this] { stop_in_child(); }};
};

}  // namespace fencepost
