// Operations that nothing performs, and code that only looks like one. A line's comment lists its sites.
#include <atomic>
#include <memory>

std::atomic<int> word;
std::atomic<int> words[2];
std::atomic_flag flag;
int plain;

const char* raw = R"x(")" word.store(1, std::memory_order_release);
# 1 "nowhere"
)x";
const char* quoted = "\" word.load(std::memory_order_acquire)";
/* word.load(std::memory_order_acquire);
   // */
// word.load(std::memory_order_acquire);

#define PUBLISH(object, how) (object).store(1, std::memory_order_##how)
#define LOAD load

void macros() {
  PUBLISH(word, release);                 // sites: store release
  word.LOAD(std::memory_order::consume);  // sites: load acquire
}

template <int, int>
constexpr int kPair = 0;

void layout(int expected) {
  word                           //
      .compare_exchange_strong(  // sites: cas acq_rel, cas-failure acquire
          expected,              //
          kPair<1, 2>,           //
          std::memory_order_acq_rel);
  word.store(kPair<1, 2>);  // sites: store seq_cst
}

namespace reader {
constexpr auto kOrder = std::memory_order_acquire;
}
namespace counter {
constexpr auto kOrder = std::memory_order_relaxed;
}

void constants(std::memory_order passed) {
  word.load(reader::kOrder);                                                     // sites: load acquire
  word.fetch_add(1, counter::kOrder);                                            // sites: update relaxed
  word.store(1, sizeof(int) > 1 ? std::memory_order_release : counter::kOrder);  // sites: store release
  auto changed = std::memory_order_acquire;
  changed = passed;
  word.load(changed);
}

using Counter = std::atomic<long>;

void types(Counter& alias, std::unique_ptr<std::atomic<int>>& owned) {
  alias.load();                                         // sites: load seq_cst
  owned->exchange(1);                                   // sites: update seq_cst
  std::atomic_ref(plain).store(1);                      // sites: store seq_cst
  std::atomic_store(&word, 1);                          // sites: store seq_cst
  flag.clear();                                         // sites: store seq_cst
  std::atomic_thread_fence(std::memory_order_release);  // sites: fence release
}

int operators() {
  word = 1;     // sites: store seq_cst
  ++word;       // sites: update seq_cst
  return word;  // sites: load seq_cst
}

void builtins(int expected) {
  __atomic_store_n(&plain, 1, __ATOMIC_RELEASE);  // sites: store release
  __atomic_thread_fence(__ATOMIC_ACQUIRE);        // sites: fence acquire
  __atomic_compare_exchange_n(                    // sites: cas acq_rel, cas-failure relaxed
      &plain, &expected, 2, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

struct Cache {
  int load() { return 0; }
  bool compare_exchange_weak(int&, int) { return true; }
};

void look_alikes(Cache word, int expected) {
  word.load();
  word.compare_exchange_weak(expected, 1);
  [[maybe_unused]] decltype(::word.load()) size = sizeof(::word.load(std::memory_order_acquire));
}

template <typename T>
struct Node {
  std::atomic<T> value;
  std::atomic<Node*> links[2];

  void never_instantiated(T other, Node* node) {
    value.store(other);                         // sites: store seq_cst
    node->links[1].load();                      // sites: load seq_cst
    other.load(std::memory_order_acquire);      // sites: load acquire
    __atomic_load_n(&other, __ATOMIC_ACQUIRE);  // sites: load acquire
    [&] { words[other].fetch_or(1); }();        // sites: update seq_cst
    auto copy = other;
    copy.clear();
  }
};

int main() {}
