// Many small programs in one file, so that the standard library's headers are compiled once. The first argument picks
// a case. CASE's second argument is the result that the checker must give: "verified", the kinds of fault allowed, or
// "inconclusive: " and some words of the cause.
#pragma once

#include <atomic>
#include <cassert>
#include <cstring>
#include <thread>

inline constexpr auto kRelaxed = std::memory_order_relaxed;
inline constexpr auto kAcquire = std::memory_order_acquire;
inline constexpr auto kRelease = std::memory_order_release;

struct Case {
  Case(const char* name, void (*body)()) : name(name), body(body), next(first) { first = this; }

  const char* name;
  void (*body)();
  const Case* next;
  static inline const Case* first = nullptr;
};

#define CASE(name, expected)           \
  void name();                         \
  const Case case_##name(#name, name); \
  void name()

template <class... Bodies>
void together(Bodies... bodies) {
  std::thread threads[] = {std::thread(bodies)...};
  for (std::thread& thread : threads) thread.join();
}

int main(int /*count*/, char** arguments) {
  const Case* chosen = Case::first;
  while (std::strcmp(chosen->name, arguments[1]) != 0) chosen = chosen->next;
  chosen->body();
}
