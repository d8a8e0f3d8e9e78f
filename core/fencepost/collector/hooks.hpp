// What a collector tells its runtime, besides the heap's steps and the sink's events.
#pragma once

#include <cstdio>
#include <exception>
#include <functional>

namespace fencepost {

// Calls `use(const char*)` with the exception's message. It allocates nothing, as a lack of memory may be the cause.
void with_message_of(const std::exception_ptr& error, auto use) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    use(known.what());
  } catch (...) {
    use("an exception of unknown type");
  }
}

inline void print_collector_failure(const std::exception_ptr& failure) noexcept {
  with_message_of(failure, [](const char* text) { std::fprintf(stderr, "fencepost: collector stopped: %s\n", text); });
}

// Any may be null. None may wait for the collector.
struct CollectorHooks {
  // On each of the collector's threads, with its worker id, before its first work and after its last: the place to name
  // or pin it, or to set up what it needs. Worker 0 is the control thread. An exception stops the collector.
  std::function<void(unsigned worker)> thread_started{};
  std::function<void(unsigned worker)> thread_ending{};
  // Told once of the exception that stopped the collector, on the control thread, before any waiter. It must not throw.
  std::function<void(const std::exception_ptr&)> failed = print_collector_failure;
};

}  // namespace fencepost
