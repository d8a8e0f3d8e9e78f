// Time to reach a safepoint and to start a requested cycle, and wake-ups while idle, beside the JVM's; and a poll's
// cost.
#include <benchmark/benchmark.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <latch>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"
#include "tests/collector/bench/jvm.hpp"
#include "tests/support/ratios.hpp"

namespace fencepost::testing {
namespace {

using namespace std::chrono_literals;

constexpr const char* kPeer = "OpenJDK Shenandoah";

double nanoseconds(Duration time) { return std::chrono::duration<double, std::nano>(time).count(); }

// Measures from the events, as the JVM's figures come from its log.
struct TimingSink final : EventSink {
  void cycle_started(const CycleEvent& event) noexcept override { cycle_start = event.time; }
  void phase_started(const PhaseEvent& event) noexcept override {
    if (kind_of(event.phase) == PhaseKind::kGross) gross_start = event.start;
    if (kind_of(event.phase) == PhaseKind::kPause)
      latencies.to_safepoint.push_back(nanoseconds(event.start - gross_start));
  }
  TimePoint cycle_start;
  TimePoint gross_start;
  Latencies latencies;
};

// Each step waits until every mutator is running again. An empty step would end before they had woken, and the next
// pause would then have nobody to stop.
class PatientHeap final : public EmptyHeap {
 public:
  explicit PatientHeap(unsigned mutators) : mutators_(mutators) {}

  // A mutator calls it after each poll, with a count of its own.
  void check_in(std::uint64_t& pauses_seen) {
    if (std::exchange(pauses_seen, pauses_) == pauses_) return;
    std::unique_lock lock(mutex_);
    if (++resumed_ != mutators_) return;
    lock.unlock();
    all_resumed_.notify_one();
  }

 private:
  bool on(Work, Step& step) override {
    std::unique_lock lock(mutex_);
    if (step.at_safepoint() != nullptr) {
      ++pauses_;
      resumed_ = 0;
    } else {
      all_resumed_.wait(lock, [&] { return resumed_ == mutators_; });
    }
    return true;
  }

  const unsigned mutators_;
  std::uint64_t pauses_ = 0;
  unsigned resumed_ = 0;
  std::mutex mutex_;
  std::condition_variable all_resumed_;
};

// The same program as Mutators.java.
Latencies measure_ours(unsigned mutators, unsigned cycles) {
  Safepoint safepoint;
  PatientHeap heap(mutators);
  TimingSink sink;
  Collector collector(safepoint, heap, {}, &sink);
  std::latch started(mutators);
  std::vector<std::jthread> threads;
  threads.reserve(mutators);
  for (unsigned id = 0; id < mutators; ++id) {
    threads.emplace_back([&](const std::stop_token& done) {
      Mutator mutator(safepoint);
      started.count_down();
      for (std::uint64_t seen = 0; !done.stop_requested(); mutator.poll()) heap.check_in(seen);
    });
  }
  started.wait();
  std::this_thread::sleep_for(200ms);
  for (unsigned cycle = 0; cycle < cycles; ++cycle) {
    std::this_thread::sleep_for(1ms);
    const TimePoint requested = Clock::now();
    collector.collect(Request::kConcurrent);
    sink.latencies.to_cycle.push_back(nanoseconds(sink.cycle_start - requested));
  }
  for (std::jthread& thread : threads) thread.request_stop();
  return sink.latencies;
}

double percentile(std::vector<double> samples, std::size_t percent) {
  if (samples.empty()) throw std::runtime_error("a run gave no samples");
  std::ranges::sort(samples);
  return samples[(samples.size() * percent - 1) / 100];
}

void compare_latencies(RatioTable& table, unsigned mutators) {
  // With far more mutators than cores, one cycle takes most of a second.
  const unsigned cycles = mutators > 2 ? 100 : 300;
  const Latencies ours = measure_ours(mutators, cycles);
  const Latencies theirs = Jvm(mutators, cycles).finish();
  for (const auto& [name, samples] :
       {std::pair{"reach a safepoint", &Latencies::to_safepoint}, {"start a requested cycle", &Latencies::to_cycle}}) {
    const std::string row = name + (", mutators: " + std::to_string(mutators));
    const double target = samples == &Latencies::to_cycle ? 1.0 : 2.0;
    for (const std::size_t percent : {50U, 90U, 99U}) {
      table.add(row + ", p" + std::to_string(percent), kPeer, percentile(ours.*samples, percent),
                percentile(theirs.*samples, percent), target);
    }
  }
}

// How often the thread of this name has gone to sleep.
double sleeps_of(pid_t process, const std::string& thread) {
  for (const auto& task : std::filesystem::directory_iterator("/proc/" + std::to_string(process) + "/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (!std::getline(status, line) || !line.ends_with(thread)) continue;
    while (std::getline(status, line)) {
      if (line.starts_with("voluntary_ctxt_switches:")) return std::stod(line.substr(line.find(':') + 1));
    }
  }
  throw std::runtime_error("no thread is named " + thread);
}

void compare_idle_wakeups(RatioTable& table) {
  struct NamingHeap final : EmptyHeap {
    bool on(Work, Step&) override { return pthread_setname_np(pthread_self(), "control") == 0; }
  } heap;
  Safepoint safepoint;
  Collector collector(safepoint, heap);
  collector.collect(Request::kFull);
  Jvm jvm(0, 0);
  std::this_thread::sleep_for(1s);
  const double ours = sleeps_of(getpid(), "control");
  const double theirs = sleeps_of(jvm.pid(), "Shenandoah Cont");
  std::this_thread::sleep_for(1s);
  table.add("idle control thread", kPeer, 1 + sleeps_of(getpid(), "control") - ours,
            1 + sleeps_of(jvm.pid(), "Shenandoah Cont") - theirs, std::nullopt, "1 + wake-ups in a second");
  jvm.finish();
}

void compare_poll(RatioTable& table) {
  constexpr std::size_t kPolls = 50'000'000;
  const double ours = median_ns(kPolls, [] {
    Safepoint safepoint;
    Mutator mutator(safepoint);
#pragma GCC unroll 8
    for (std::size_t count = 0; count < kPolls; ++count) mutator.poll();
  });
  const double theirs = median_ns(kPolls, [] {
    std::atomic<std::uint32_t> flag{0};
    benchmark::DoNotOptimize(&flag);
#pragma GCC unroll 8
    for (std::size_t count = 0; count < kPolls; ++count) {
      if ((flag.load(std::memory_order_relaxed) & 1) != 0) [[unlikely]] {
        std::this_thread::yield();
      }
    }
  });
  table.add("poll", "a load and a branch", ours, theirs);
}

}  // namespace
}  // namespace fencepost::testing

int main() try {
  fencepost::testing::RatioTable table("collector");
  fencepost::testing::compare_poll(table);
  for (const unsigned mutators : {1U, 2U, 64U}) fencepost::testing::compare_latencies(table, mutators);
  fencepost::testing::compare_idle_wakeups(table);
  table.print();
} catch (const std::exception& error) {
  std::cerr << "collector_bench: " << error.what() << '\n';
  return 1;
}
