// System calls that the runtime cannot do without.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <new>

/// For the functions that checked code calls by name.
#define FENCEPOST_EXPORT extern "C" __attribute__((visibility("default")))

namespace fencepost::checker {

/// Ends the process if a call failed. The command then reports that the search did not finish.
inline void require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::perror(what);
  _exit(1);
}

/// Zeroed memory that this process shares with those that it forks.
template <class T>
T& make_shared_with_workers() {
  void* memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "fencepost: mmap");
  return *std::launder(static_cast<T*>(memory));
}

}  // namespace fencepost::checker
