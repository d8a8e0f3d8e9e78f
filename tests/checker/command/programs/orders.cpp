// A site of each status. Each marked line is looked up by its mark.
#include <atomic>
#include <cassert>
#include <memory>
#include <thread>

int data;
std::atomic<int> ready;
std::atomic<int> unread;
std::atomic<int> hits;
std::atomic<int> claimed{0}, spare;

template <typename T>
void put(std::atomic<T>& to, T value, std::memory_order order) {
  to.store(value, order);
}

void signal(std::atomic<int>& flag) {
  flag.store(1, std::memory_order_release);  // @wrapper
}

template <typename T>
void count() {
  hits.fetch_add(sizeof(T));  // @template
}

template <typename T>
void never_instantiated(std::atomic<T>& word) {
  word.exchange(T{}, std::memory_order_acq_rel);  // @uninstantiated
  spare.store(T{});                               // @default-order
}

#ifdef NOT_DEFINED
void disabled() { ready.store(2, std::memory_order_release); }
#endif

int main() {
  static const auto library = std::make_shared<int>(hits.load(std::memory_order_relaxed));  // @static
  std::thread producer([copy = library] {
    data = 1;
    signal(ready);  // @needy-caller
    count<char>();
  });
  signal(unread);                             // @idle-caller
  put(unread, 2, std::memory_order_release);  // @passed-on
  count<long>();
  if (ready.load() == 1) assert(data == 1);  // @too-strong
  int expected = 0;
  claimed.compare_exchange_strong(expected, 1,  // @cas
                                  std::memory_order_acq_rel, std::memory_order_relaxed);
  producer.join();
  assert(hits.load(std::memory_order_relaxed) == 9 && claimed.load(std::memory_order_relaxed) == 1);  // @macro
  if (data == 7) ready = 3;                                                                           // @dead-branch
  // ready.store(4, std::memory_order_release);
}
