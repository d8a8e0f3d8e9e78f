#include <atomic>
#include <cassert>
#include <thread>
std::atomic<int> data, ready;
int main() {
  std::jthread writer([] {
    data.store(42, std::memory_order_relaxed);
    ready.store(1, std::memory_order_relaxed);
  });
  if (ready.load(std::memory_order_acquire)) assert(data.load(std::memory_order_relaxed) == 42);
}
