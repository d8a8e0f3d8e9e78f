// How a scenario chooses its size. One that calls bound() states "Deep bounds:" in its first comment.
#pragma once

#include <cstddef>
#include <thread>

// `usual` in every audit, and `deep` in the further search of `ci/audit --deep`, which compiles with -DDEEP.
template <class T>
constexpr T bound([[maybe_unused]] T usual, [[maybe_unused]] T deep) {
#ifdef DEEP
  return deep;
#else
  return usual;
#endif
}

// Runs body(0) to body(count - 1), each on a new thread, and `meanwhile` on this one. Returns when all have ended.
template <class Body, class Meanwhile = void (*)()>
void on_threads(std::size_t count, const Body& body, const Meanwhile& meanwhile = [] {}) {
  if (count == 0) return meanwhile();
  std::thread last([&] { body(count - 1); });
  on_threads(count - 1, body, meanwhile);
  last.join();
}
