// Runs one mutator and the real collector in lock step, so that a script picks the point in a concurrent phase at which
// each of the mutator's moves, and each cancellation, lands.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>

#include "models/oracles/heap/player.hpp"

namespace reference_heap {

class Script final : private CheckedHeap {
  using Request = fencepost::Request;

 public:
  // Any words are a script: `settings` chooses the configuration, and each of `moves` a move. Throws Disagreement.
  static void run(std::uint32_t settings, std::span<const std::uint32_t> moves, Coverage& coverage,
                  fencepost::EventSink* sink = nullptr) {
    Choices choose(settings);
    Script script(choose, coverage);
    script.play(collector_config(choose), moves, sink);
  }

 private:
  Script(Choices& choose, Coverage& seen)
      : CheckedHeap(
            {.space = {.regions = 4 + choose.below(12),
                       .region_words = std::size_t{64} << choose.below(2),
                       .lab_words = 8 + 16 * choose.below(3),
                       .reserve_percent = 20 * choose.below(2),
                       .refuse = [this](Purpose purpose) { return purpose == Purpose::kEvacuation && starve_; }},
             .statics = 1,
             .mark_stride = 1 + choose.below(4),
             .parallel_references = 1000 * choose.below(2),
             .checkpoint = [this] { await_permit(); }},
            1, seen) {}

  // No heuristic ever fires. With one worker a script always runs the same way.
  static fencepost::CollectorConfig collector_config(Choices choose) {
    return {.heuristic = fencepost::Heuristic::kStatic,
            .update_refs = choose.below(2) == 0 ? fencepost::UpdateRefs::kEarly : fencepost::UpdateRefs::kFolded,
            .workers = choose.below(8) == 7 ? 2U : 1U,
            .degenerate = choose.below(8) != 7,
            .min_free_percent = 0,
            .region_garbage_percent = 25 * choose.below<unsigned>(2),
            .immediate_garbage_percent = choose.below(2) == 0 ? 100U : 70U};
  }

  void play(const fencepost::CollectorConfig& config, std::span<const std::uint32_t> moves,
            fencepost::EventSink* sink) {
    Runtime runtime(*this, config, sink);
    runtime_ = &runtime;
    Player player(runtime, *this, 0);
    for (const std::uint32_t move : moves) {
      Choices choose(move);
      const std::size_t which = choose.below(256);
      if (which < 220) {
        player.move(choose);
        continue;
      }
      if (which < 248) advance(1 + choose.below(12));
      if (which >= 248 && which < 251) finish(Request::kAllocationFailure);
      if (which == 251) finish(Request::kFull);
      if (which == 252) player.exhaust();
      if (which > 252) starve_ = choose.below(3) == 0;
      player.verify();
    }

    // The first collection ends the one in progress, if there is one. After the second nothing is left.
    player.drop_everything();
    for (int round = 0; round < 2; ++round) {
      advance(SIZE_MAX);
      player.verify();
    }
    require(usage().used == 0, "garbage was not reclaimed");
  }

  // Lets the collector do `units` of concurrent work, in a new cycle if none is running.
  void advance(std::size_t units) {
    {
      const fencepost::Blocked blocked(runtime_->safepoint);
      std::unique_lock lock(mutex_);
      if (!std::exchange(collecting_, true)) runtime_->collector.request(Request::kConcurrent);
      permits_ = units;
      waiting_ = false;
      changed_.notify_all();
      changed_.wait(lock, [&] { return waiting_ || !collecting_; });
      if (collecting_) return;
    }
    runtime_->collector.await_idle();
  }

  void finish(Request request) {
    if (request == Request::kFull) advance(SIZE_MAX);
    runtime_->collector.collect(request);
  }

  // It polls, because a mutator that fails to allocate cancels the cycle without telling the script.
  void await_permit() {
    std::unique_lock lock(mutex_);
    while (permits_ == 0) {
      if (runtime_->collector.cancellation() != fencepost::Cancellation::kNone) return;
      if (!std::exchange(waiting_, true)) changed_.notify_all();
      changed_.wait_for(lock, std::chrono::microseconds(100));
    }
    --permits_;
  }

  void transitioned(const fencepost::Transition& row, fencepost::PhaseFlags flags) noexcept override {
    CheckedHeap::transitioned(row, flags);
    if (row.to != fencepost::State::kIdle && row.to != fencepost::State::kStopped) return;
    const std::lock_guard lock(mutex_);
    collecting_ = false;
    permits_ = 0;
    changed_.notify_all();
  }

  Runtime* runtime_ = nullptr;
  std::atomic<bool> starve_{false};  // Evacuation finds no space.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t permits_ = 0;
  bool waiting_ = false;
  bool collecting_ = false;
};

}  // namespace reference_heap
