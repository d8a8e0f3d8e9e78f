#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include <fencepost/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

namespace fencepost::testing {

// A runtime whose heap calls `hook` at each step, and which lists the pauses and concurrent phases that it saw.
class HookedRuntime final : public EmptyHeap, EventSink {
 public:
  explicit HookedRuntime(const CollectorConfig& config = {}, CollectorHooks hooks = {})
      : collector(safepoint, *this, config, this, std::move(hooks)) {}

  HeapUsage usage() const noexcept override {
    ++looks;
    return {used, kCapacity};
  }

  std::string take_phases() { return std::exchange(phases_, ""); }

  std::function<bool(Work, Step&)> hook = [](Work, Step&) { return true; };
  std::atomic<std::size_t> used{0};
  mutable std::atomic<int> looks{0};
  std::atomic<int> worker_events{0};
  std::string notes;

 private:
  bool on(Work work, Step& step) override { return hook(work, step); }
  void phase_ended(const PhaseEvent& event) noexcept override {
    if (kind_of(event.phase) != PhaseKind::kPause && kind_of(event.phase) != PhaseKind::kConcurrent) return;
    phases_ += std::to_string(event.gc_id) + " " + std::string(name_of(event.phase));
    phases_ += event.detail.empty() ? "; " : " (" + std::string(event.detail) + "); ";
  }
  void note(std::optional<GcId>, std::string_view text) noexcept override { notes.append(text).append("; "); }
  void worker_ended(const WorkerEvent&) noexcept override { ++worker_events; }

  std::string phases_;

 public:
  Safepoint safepoint;
  Collector collector;
};

}  // namespace fencepost::testing
