// Long free runs that single threads keep in a loader, and add from with no atomic update. The first thread's lane is
// in the loader. Once a second wants one, there are several, each on a cache line of its own.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <fencepost/method_ids/encoding.hpp>
#include <new>

namespace fencepost::method_ids_detail {

class ThreadRuns {
 public:
  ThreadRuns() = default;
  ThreadRuns(const ThreadRuns&) = delete;
  ThreadRuns& operator=(const ThreadRuns&) = delete;
  ~ThreadRuns() { reset(); }

  // Up to `most` slots from the lane that is likeliest to be this thread's; perhaps none.
  Run take(std::size_t most) noexcept {
    Lanes* const lanes = load_lanes();
    return (lanes == nullptr ? first_ : (*lanes)[hint_]).take(most);
  }

  // The whole run of any lane of this thread's that take() passes over.
  Run take_mislaid() noexcept {
    Lanes* const lanes = load_lanes();
    if (lanes == nullptr) return {};
    for (Lane& lane : *lanes) {
      if (const Run run = lane.take(kLongestRun); !run.empty()) return run;
    }
    return first_.take(kLongestRun);
  }

  // Keeps `run` for this thread, if it has or can get a lane and that is empty.
  bool offer(Run run) noexcept {
    if (load_lanes() == nullptr && first_.claim()) return first_.offer(run);
    Lanes* const lanes = make_lanes();
    // Lanes are claimed in order, so a thread comes to its own before a free one.
    for (unsigned index = 0; lanes != nullptr && index < lanes->size(); ++index) {
      if ((*lanes)[index].claim()) return (*lanes)[hint_ = index].offer(run);
    }
    return false;
  }

  // Forgets every run. No other thread may be using the lanes.
  void reset() noexcept {
    first_.reset();
    if (const Lanes* lanes = load_lanes(); lanes != nullptr) {
      lanes_.store(nullptr, std::memory_order_relaxed);
      delete lanes;
    }
  }

 private:
  // It publishes nothing: a lane has one owner until it is reset, and no other thread uses its run.
  class Lane {
   public:
    bool claim() noexcept {
      const void* owner = nullptr;
      return is_mine() ||
             owner_.compare_exchange_strong(owner, &hint_, std::memory_order_relaxed, std::memory_order_relaxed);
    }

    Run take(std::size_t most) noexcept {
      if (!is_mine()) return {};
      const Word bits = load_run();
      const Run taken = unpacked(bits).first(most);
      store_run(bits + taken.length);
      return taken;
    }

    bool offer(Run run) noexcept {
      if (!unpacked(load_run()).empty()) return false;
      store_run(packed(run));
      return true;
    }

    void reset() noexcept {
      owner_.store(nullptr, std::memory_order_relaxed);
      store_run(0);
    }

   private:
    // Acquire: it pairs with nothing, and keeps later writes behind this read as the one in RunList::pop() does.
    [[nodiscard]] bool is_mine() const noexcept { return owner_.load(std::memory_order_acquire) == &hint_; }
    [[nodiscard]] Word load_run() const noexcept { return run_.load(std::memory_order_relaxed); }
    void store_run(Word bits) noexcept { run_.store(bits, std::memory_order_relaxed); }

    std::atomic<const void*> owner_{nullptr};
    std::atomic<Word> run_{0};
  };
  struct alignas(64) PaddedLane : Lane {};
  using Lanes = std::array<PaddedLane, 8>;

  // Acquire: pairs with make_lanes().
  [[nodiscard]] Lanes* load_lanes() const noexcept { return lanes_.load(std::memory_order_acquire); }

  // Null if there is no memory for them.
  Lanes* make_lanes() noexcept {
    if (Lanes* none = nullptr; load_lanes() == none) {
      auto* made = new (std::nothrow) Lanes;
      // Release: publishes the empty lanes to load_lanes().
      if (!lanes_.compare_exchange_strong(none, made, std::memory_order_release, std::memory_order_relaxed)) {
        delete made;
      }
    }
    return load_lanes();
  }

  // The lane that this thread last filled. Its address names the thread. A thread that is given the same address
  // starts after this one has ended, and so takes over its lanes.
  static constinit inline thread_local unsigned hint_ = 0;

  Lane first_;
  std::atomic<Lanes*> lanes_{nullptr};
};

}  // namespace fencepost::method_ids_detail
