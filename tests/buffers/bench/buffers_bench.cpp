// Times the buffer lists beside ck_stack, liburcu, boost.lockfree and moodycamel. A cost is wall time over the
// operations of all threads together.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

#include "tests/buffers/bench/contenders.hpp"
#include "tests/support/pinned_threads.hpp"
#include "tests/support/ratios.hpp"

namespace fencepost::testing::bench {
namespace {

constexpr std::size_t kRounds = 9;

// A lone thread is the caller, since on a busy machine a new one can wait for its core longer than it then runs.
template <class Body>
void run_on(std::size_t threads, Body body) {
  threads == 1 ? body(0) : run_pinned(threads, body);
}

// A thread with nothing to do leaves the lists alone for a microsecond, or gives up its core if another needs it.
void back_off(std::size_t threads) {
  if (threads > allowed_cpus().size()) return std::this_thread::yield();
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(1);
  while (std::chrono::steady_clock::now() < end) {
  }
}

// Each thread allocates a buffer and releases it.
struct AllocateRelease {
  static constexpr std::size_t kOperations = std::size_t{1} << 20;

  template <class Lists>
  static void run(Lists& lists, std::size_t threads) {
    run_on(threads, [&](std::size_t) {
      typename Lists::Thread thread(lists);
      for (std::size_t i = 0; i < kOperations / threads; ++i) {
        auto buffer = thread.allocate();
        benchmark::DoNotOptimize(&*buffer);
        benchmark::DoNotOptimize(&thread);
        thread.release(std::move(buffer));
      }
    });
  }
};

// Producers allocate, write an entry and retire. Consumers take, read the entry and release. So every buffer goes
// through both shared lists. Each kind is on half of the threads, and a lone thread does both by turns.
struct HandOff {
  static constexpr std::size_t kOperations = std::size_t{1} << 18;
  static constexpr std::size_t kBurst = 256;     // Entries between a producer's looks at the backlog.
  static constexpr std::size_t kBacklog = 4096;  // The most that producers may be ahead.

  template <class Lists>
  static void run(Lists& lists, std::size_t threads) {
    alignas(kBufferAlignment) std::atomic<std::size_t> claimed{0};
    alignas(kBufferAlignment) std::atomic<std::size_t> consumed{0};
    std::atomic<std::uint64_t> total{0};
    run_on(threads, [&](std::size_t id) {
      typename Lists::Thread thread(lists);
      std::uint64_t sum = 0;
      const auto produce = [&] {
        const std::size_t first = claimed.fetch_add(kBurst);
        if (first >= kOperations) return false;
        while (first > consumed.load() + kBacklog) back_off(threads);
        for (std::size_t entry = first; entry < first + kBurst; ++entry) {
          auto buffer = thread.allocate();
          buffer->push(entry);
          thread.retire(std::move(buffer));
        }
        return true;
      };
      const auto consume = [&] {
        std::size_t taken = 0;
        thread.take_all([&](auto buffer) {
          sum += buffer->pop();
          thread.release(std::move(buffer));
          ++taken;
        });
        if (taken == 0) back_off(threads);
        return (taken == 0 ? consumed.load() : consumed += taken) < kOperations;
      };
      for (bool more = true; more;) {
        if (id % 2 == 0) more = produce();
        if (id % 2 == 1 || threads == 1) more = consume();
      }
      total += sum;
    });
    if (total != kOperations * (kOperations - 1) / 2)
      throw std::logic_error(std::string(Lists::kName) + " lost entries");
  }
};

template <class Workload, class Lists>
std::function<void()> runner(std::size_t threads) {
  return [threads, lists = std::make_shared<Lists>()] { Workload::run(*lists, threads); };
}

// A row for each peer. The target is on the row of the best.
template <class Workload, class... Peers>
void compare_with(RatioTable& table, const std::string& name, std::size_t threads, std::optional<double> target) {
  const std::array names{Peers::kName...};
  auto costs = medians_ns(Workload::kOperations, {runner<Workload, Peers>(threads)..., runner<Workload, Ours>(threads)},
                          kRounds);
  const double ours = costs.back();
  costs.pop_back();
  for (std::size_t i = 0; i < costs.size(); ++i) {
    table.add(name, names[i], ours, costs[i], costs[i] == std::ranges::min(costs) ? target : std::nullopt);
  }
}

template <class Workload>
void compare(RatioTable& table, const std::string& name, std::size_t threads, std::optional<double> target) {
  const std::string where = threads == 1 ? ", 1 thread" : ", " + std::to_string(threads) + " pinned threads";
  std::clog << name << where << '\n';
  compare_with<Workload, Peer<CkList>, Peer<UrcuList>, Peer<BoostList>, Peer<MoodycamelList>>(table, name + where,
                                                                                              threads, target);
}

// Marking, recording and clearing, beside the least that could do it: the same exchange, and a vector with room.
void compare_marking(RatioTable& table) {
  struct Method : OnStackMark {
    std::atomic<bool> plain_mark{false};
  };
  std::vector<Method> methods(std::size_t{1} << 18);
  FreeList<Method*> free;
  const auto ours = [&] {
    Safepoint().run([&](const AtSafepoint& proof) {
      OnStackMarking<Method> marking(proof, free);
      OnStackMarking<Method>::Marker marker(marking);
      for (Method& method : methods) marker.mark(method);
    });
  };
  std::vector<Method*> recorded;
  const auto theirs = [&] {
    for (Method& method : methods) {
      if (!method.plain_mark.exchange(true, std::memory_order_relaxed)) recorded.push_back(&method);
    }
    for (Method* method : recorded) method->plain_mark.store(false, std::memory_order_relaxed);
    recorded.clear();
  };
  const auto costs = medians_ns(methods.size(), {ours, theirs}, kRounds);
  table.add("mark and unmark, 1 thread", "private std::vector", costs[0], costs[1]);
}

}  // namespace
}  // namespace fencepost::testing::bench

int main() {
  using namespace fencepost::testing::bench;
  fencepost::testing::RatioTable table("buffers");
  compare<AllocateRelease>(table, "allocate+release", 1, 2);
  compare<AllocateRelease>(table, "allocate+release", 2, 5);
  compare<AllocateRelease>(table, "allocate+release", 8, std::nullopt);
  for (const std::size_t threads : {1U, 2U, 8U}) compare<HandOff>(table, "hand-off", threads, 2);
  compare_marking(table);
  table.print();
}
