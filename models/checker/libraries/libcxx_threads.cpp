// What libc++ keeps for each std::thread, its sleep, and the arrivals at its barrier.
#include <atomic>
#include <barrier>
#include <ctime>
#include <thread>

// The real one is made on first use, under a guard that would order the threads. This is made before there are any.
std::__thread_specific_ptr<std::__thread_struct>& std::__thread_local_data() {
  alignas(pthread_key_t) static unsigned char storage[sizeof(__thread_specific_ptr<__thread_struct>)];
  static constinit __thread_specific_ptr<__thread_struct>* made = nullptr;
  if (made == nullptr) made = new (storage) __thread_specific_ptr<__thread_struct>;
  return *made;
}

[[gnu::constructor(101)]] static void make_thread_key() { std::__thread_local_data(); }

// What a thread has to do at its exit is left to the runtime: see libcxx_futures.cpp.
std::__thread_struct::__thread_struct() : __p_(nullptr) {}
std::__thread_struct::~__thread_struct() { __p_ = nullptr; }

void std::this_thread::sleep_for(const chrono::nanoseconds& length) {
  const timespec time{length.count() / nano::den, length.count() % nano::den};
  if (length.count() > 0) nanosleep(&time, nullptr);
}

// One counter, in place of a tree of them. Only the last to arrive acquires, which is all that the standard promises.
class std::__1::__barrier_algorithm_base {
 public:
  const ptrdiff_t& expected;  // The barrier changes it between phases.
  atomic<ptrdiff_t> arrived = 0;
};

std::__barrier_algorithm_base* std::__construct_barrier_algorithm_base(ptrdiff_t& expected) {
  return new __barrier_algorithm_base{expected};
}

void std::__destroy_barrier_algorithm_base(__barrier_algorithm_base* barrier) noexcept { delete barrier; }

bool std::__arrive_barrier_algorithm_base(__barrier_algorithm_base* barrier, __barrier_phase_t /*phase*/) noexcept {
  const ptrdiff_t expected = barrier->expected;
  if (barrier->arrived.fetch_add(1, memory_order_release) + 1 != expected) return false;
  barrier->arrived.exchange(0, memory_order_acquire);
  return true;
}
