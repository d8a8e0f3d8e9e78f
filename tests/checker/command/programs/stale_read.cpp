// Message passing with relaxed orders: the reader may see the flag and not the data. x86-64 hides that.
#include <atomic>
#include <cassert>
#include <cstdio>
#include <thread>

#ifndef PUBLISH
#define PUBLISH std::memory_order_relaxed
#endif

std::atomic<int> data;
std::atomic<bool> ready;

void produce() {
  data.store(-42, std::memory_order_relaxed);  // @data-store
  ready.store(true, PUBLISH);
}

int main() {
  std::thread producer(produce);
  const bool seen = ready.load(std::memory_order_acquire);
  const int value = data.load(std::memory_order_relaxed);  // @data-load
  assert(!seen || value == -42);                           // @assert
  producer.join();
  std::printf("%d %d\n", seen, value);
}
