#pragma once

#include <pthread.h>
#include <sched.h>

#include <cerrno>
#include <cstddef>
#include <latch>
#include <system_error>
#include <thread>
#include <vector>

namespace fencepost::testing {

// The CPUs that this process was allowed when first asked, which is before any thread is pinned.
inline const std::vector<std::size_t>& allowed_cpus() {
  static const std::vector<std::size_t> cpus = [] {
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0) {
      throw std::system_error(errno, std::generic_category(), "sched_getaffinity");
    }
    std::vector<std::size_t> found;
    for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &set)) found.push_back(cpu);
    }
    return found;
  }();
  return cpus;
}

// Pins the caller to the nth allowed CPU, counting round. Unpinned threads mostly share a core and never overlap.
inline void pin_this_thread(std::size_t nth) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(allowed_cpus()[nth % allowed_cpus().size()], &set);
  if (const int error = pthread_setaffinity_np(pthread_self(), sizeof set, &set); error != 0) {
    throw std::system_error(error, std::generic_category(), "pthread_setaffinity_np");
  }
}

// Runs body(0) to body(count - 1), each on a pinned thread of its own, starting together, and waits for them.
template <class Body>
void run_pinned(std::size_t count, Body body) {
  std::latch start(static_cast<std::ptrdiff_t>(count));
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t id = 0; id < count; ++id) {
    threads.emplace_back([&, id] {
      pin_this_thread(id);
      start.arrive_and_wait();
      body(id);
    });
  }
}

}  // namespace fencepost::testing
