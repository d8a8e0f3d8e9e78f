// Touches every kind of storage and value, and then fails, so that the counterexample must name them all.
#include <array>
#include <atomic>
#include <cassert>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

enum class Phase { kIdle, kMarking };

struct Node {
  long key = 0;
  std::atomic<Node*> next{nullptr};
};

struct Span {
  int begin;
  int end;
};

struct Table {
  std::mutex lock;
  std::array<std::atomic<short>, 4> slots;
  std::atomic<unsigned> grid[2][3];
};

struct alignas(64) Padded {
  long before = 0;
  std::atomic<int> count{0};
};

Table table;
Node sentinel;
std::atomic<Node*> head;
std::atomic<Phase> phase;
std::atomic<Span> span;
thread_local std::atomic<int> own;

std::atomic<int>& lazy() {
  static std::atomic<int> counter{static_cast<int>(phase.is_lock_free()) + own.load()};
  return counter;
}

void work(std::atomic<int>& on_stack) {
  Padded padded;
  std::thread([&] { padded.count = 5; }).join();
  on_stack = 1;
}

int main() {
  std::atomic<int> local{0};
  std::thread([&] { work(local); }).join();
  Node* node = new Node;  // @new
  node->next = &sentinel;
  head = node;
  std::vector<std::atomic<int>> counts(3);
  counts[2] = 7;
  const auto shared = std::make_shared<Node>();
  shared->next = nullptr;
  {
    const std::lock_guard guard(table.lock);
    table.slots[3] = -2;
    table.grid[1][2] = 9;
  }
  phase = Phase::kMarking;
  span = Span{1, -1};
  lazy() = 3;
  assert(local == 0 && "<b>&amp;\"\\N");
}
