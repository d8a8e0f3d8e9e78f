// Either the fence or the store's own order publishes the data: each can go, but not both.
#include <atomic>
#include <cassert>
#include <thread>

int data;
std::atomic<bool> ready;

int main() {
  std::jthread producer([] {
    data = 1;
    std::atomic_thread_fence(std::memory_order_release);  // @fence
    ready.store(true, std::memory_order_release);         // @store
  });
  if (ready.load(std::memory_order_acquire)) assert(data == 1);  // @load
}
