// expect: data-race
// shared_ptr::use_count is a relaxed read: seeing 1 does not make the object yours. The fix relies on how libstdc++
// counts.
#include <atomic>
#include <cassert>
#include <memory>
#include <thread>

int main() {
  auto mine = std::make_shared<int>(1);
  std::thread reader([theirs = mine]() mutable {
    assert(*theirs == 1);
    theirs.reset();
  });
  if (mine.use_count() == 1) {
#ifdef FIXED
    std::atomic_thread_fence(std::memory_order_acquire);
#endif
    *mine = 2;
  }
  reader.join();
}
