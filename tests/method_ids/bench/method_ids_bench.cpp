// Times the id table beside its peers. Every add is into a new, empty container, so growth is paid for.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <vector>
#include "tests/method_ids/bench/contenders.hpp"
#include "tests/support/pinned_threads.hpp"
#include "tests/support/ratios.hpp"

namespace fencepost::method_ids_test {
namespace {

using Clock = std::chrono::steady_clock;
using testing::RatioTable;

constexpr std::size_t kClassSize = 20;
constexpr std::size_t kBatch = 64;
const Methods methods(1000);  // A multiple of kClassSize.

// The median, in nanoseconds an id, of fill(container), which makes `ids` ids and returns how long that took.
template <typename Contender, typename Fill>
double time_filling(std::size_t ids, Fill fill) {
  const std::size_t slow = std::is_same_v<Contender, HashMap> ? 4 : 1;
  std::vector<Clock::duration> times(std::clamp<std::size_t>(20'000'000 / ids / slow | 1, 1, 5001));
  for (Clock::duration& time : times) {
    time = fill(*std::make_unique<Contender>(ids));
  }
  std::ranges::sort(times);
  return std::chrono::duration<double, std::nano>(times[times.size() / 2]).count() / static_cast<double>(ids);
}

template <typename Adder>
[[gnu::noinline]] void add_singly(Adder& adder, std::size_t ids) {
  for (std::size_t done = 0; done < ids; done += 100) {
    for (Method* method : Class(methods.pointers).first(100)) {
      benchmark::DoNotOptimize(adder.add(method));
    }
  }
}

const auto kPlainAdds = [](auto& contender, std::size_t ids) { add_singly(contender, ids); };
const auto kReservedAdds = [](Ours& ours, std::size_t ids) {
  auto reservation = ours.loader.ensure(kBatch);
  add_singly(reservation, ids);
};
const auto kClassAdds = [](auto& contender, std::size_t ids) {
  std::array<MethodId, kClassSize> made{};
  for (std::size_t done = 0; done < ids; done += methods.pointers.size()) {
    for (std::size_t first = 0; first < methods.pointers.size(); first += kClassSize) {
      std::size_t size = kClassSize;
      benchmark::DoNotOptimize(size);  // A class's size is not a constant.
      contender.add_all(Class(methods.pointers).subspan(first, size), std::span(made).first(size));
      benchmark::DoNotOptimize(made);
    }
  }
};

template <typename Contender, typename Adds>
double time_one_thread(std::size_t ids, Adds adds) {
  return time_filling<Contender>(ids, [&](Contender& contender) {
    const auto start = Clock::now();
    adds(contender, ids);
    return Clock::now() - start;
  });
}

// Both threads add to one container, and to one loader.
template <typename Contender, typename Adds>
double time_two_threads(std::size_t ids, Adds adds) {
  return time_filling<Contender>(ids, [&](Contender& contender) {
    std::array<Clock::time_point, 2> starts;
    std::array<Clock::time_point, 2> ends;
    std::atomic<int> awake{0};
    testing::run_pinned(2, [&](std::size_t thread) {
      // Waking from run_pinned's latch takes longer than a thousand adds.
      for (++awake; awake < 2;) {
      }
      starts[thread] = Clock::now();
      adds(contender, ids / 2);
      ends[thread] = Clock::now();
    });
    return std::ranges::max(ends) - std::ranges::min(starts);
  });
}

struct Peer {
  std::string name;
  double ns;
};

// Runs time.operator()<Contender>() for each peer.
template <typename Time>
Peer best_peer(Time time) {
  return std::ranges::min({Peer{BlockList::kName, time.template operator()<BlockList>()},
                           Peer{TbbVector::kName, time.template operator()<TbbVector>()},
                           Peer{HashMap::kName, time.template operator()<HashMap>()}},
                          {}, &Peer::ns);
}

void compare_adds(RatioTable& table, std::size_t ids, const std::string& at) {
  Peer best = best_peer([&]<typename Contender>() { return time_one_thread<Contender>(ids, kClassAdds); });
  const double whole_class = time_one_thread<Ours>(ids, kClassAdds);
  table.add("whole-class add" + at, best.name, whole_class, best.ns, 3);
  table.add("whole-class add" + at, BlockListLockingEach::kName, whole_class,
            time_one_thread<BlockListLockingEach>(ids, kClassAdds));

  best = best_peer([&]<typename Contender>() { return time_one_thread<Contender>(ids, kPlainAdds); });
  table.add("single add" + at, best.name, time_one_thread<Ours>(ids, kPlainAdds), best.ns, 2);
  table.add("single add, reserved" + at, best.name, time_one_thread<Ours>(ids, kReservedAdds), best.ns, 2);

  best = best_peer([&]<typename Contender>() { return time_two_threads<Contender>(ids, kPlainAdds); });
  table.add("single add, 2 threads" + at, best.name, time_two_threads<Ours>(ids, kPlainAdds), best.ns, 5);
  table.add("single add, 2 threads, reserved" + at, best.name, time_two_threads<Ours>(ids, kReservedAdds), best.ns, 5);
}

template <typename Query>
[[gnu::noinline]] void query_each(const std::vector<MethodId>& sample, std::size_t passes, Query query) {
  std::uint64_t sum = 0;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (const MethodId id : sample) {
      sum += query(id);
    }
    benchmark::ClobberMemory();
  }
  benchmark::DoNotOptimize(std::uint64_t{sum});
}

struct QueryTimes {
  double resolve;
  double contains;
};

// Independent queries of live ids in random order.
template <typename Contender>
QueryTimes time_queries(std::size_t ids) {
  const auto contender = std::make_unique<Contender>(ids);
  std::vector<MethodId> made(ids);
  std::ranges::generate(made, [&] { return contender->add(methods[0]); });
  std::mt19937_64 random(ids);
  std::vector<MethodId> sample(std::min<std::size_t>(ids, 1'000'000));
  std::ranges::generate(sample, [&] { return made[random() % ids]; });
  const auto time = [&](std::size_t passes, auto query) {
    return testing::median_ns(sample.size() * passes, [&] { query_each(sample, passes, query); }, 11);
  };
  const std::size_t passes = 1'000'000 / sample.size();
  const double resolve = time(
      passes, [&queried = *contender](MethodId id) { return reinterpret_cast<std::uintptr_t>(queried.resolve(id)); });
  const bool linear = std::is_same_v<Contender, BlockList>;
  sample.resize(linear ? std::min(sample.size(), 100'000'000 / ids) : sample.size());
  return {resolve,
          time(linear ? 1 : passes, [&queried = *contender](MethodId id) { return queried.contains(id) ? 1U : 0U; })};
}

void compare_queries(RatioTable& table, std::size_t ids, const std::string& at) {
  const QueryTimes list = time_queries<BlockList>(ids);
  const QueryTimes ours = time_queries<Ours>(ids);
  const QueryTimes vector = time_queries<TbbVector>(ids);
  const QueryTimes map = time_queries<HashMap>(ids);
  table.add("resolve" + at, "bare load", ours.resolve, list.resolve);
  table.add("resolve" + at, TbbVector::kName, ours.resolve, vector.resolve, 1);
  table.add("resolve" + at, HashMap::kName, ours.resolve, map.resolve, 2);
  table.add("contains" + at, BlockList::kName, ours.contains, list.contains,
            ids == 1'000'000 ? std::optional(1000.0) : std::nullopt);
  table.add("contains" + at, TbbVector::kName, ours.contains, vector.contains);
  table.add("contains" + at, HashMap::kName, ours.contains, map.contains);
}

// The least that an add can cost when threads share a cursor.
void compare_floor(RatioTable& table) {
  struct Counter {
    explicit Counter(std::size_t /*ids*/) {}
    std::uint64_t add(Method* /*method*/) { return next.fetch_add(1, std::memory_order_relaxed); }
    std::atomic<std::uint64_t> next{0};
  };
  table.add("single add at 1e6", "a lone fetch_add", time_one_thread<Ours>(1'000'000, kPlainAdds),
            time_one_thread<Counter>(1'000'000, kPlainAdds));
}

void compare_memory(RatioTable& table) {
  const auto bytes = [](const Ours& ours) { return static_cast<double>(ours.table.bytes() + sizeof ours.loader); };
  const auto full = std::make_unique<Ours>(0);
  add_singly(*full, 1'000'000);
  table.add("memory for each of 1e6 live ids", "a budget", bytes(*full) / 1e6, 16, 1, "bytes");

  const auto churned = std::make_unique<Ours>(0);
  double after_one = 0;
  for (int round = 0; round < 100'000; ++round) {
    kClassAdds(*churned, 1000);
    churned->loader.clear();
    after_one = round == 0 ? bytes(*churned) : after_one;
  }
  table.add("memory after 100,000 loads and unloads of 1e3 ids", "after the first", bytes(*churned), after_one, 1,
            "bytes");
}

}  // namespace
}  // namespace fencepost::method_ids_test

int main() {
  using namespace fencepost::method_ids_test;
  // Freed memory stays with the process, so the median round times each container and not the kernel's page faults.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  // glibc's mutex skips its atomic instructions until a second thread has existed.
  fencepost::testing::run_pinned(1, [](std::size_t) {});
  fencepost::testing::RatioTable table("method_ids");
  for (const auto& [ids, at] : {std::pair{1'000U, " at 1e3"}, {1'000'000U, " at 1e6"}, {10'000'000U, " at 1e7"}}) {
    compare_adds(table, ids, at);
    compare_queries(table, ids, at);
  }
  compare_floor(table);
  compare_memory(table);
  table.print();
}
