// A reader that protects a method with a hazard pointer of its own never reads a freed one: every id
// is dead by the time clear() returns.
// Bounds: 6 threads (unload and free; 5 that resolve and read); the id is in the older of the loader's 2 blocks.
// Deep bounds: 8 threads (unload and free; 7 that resolve and read); the id is in the older of the loader's 2 blocks.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kReaders = bound(5, 7);

int main() {
  MethodIdTable<Method, kTiny> table;
  LoaderIds loader(table);
  auto* method = new Method{42};
  Method other;
  const MethodId id = loader.add(method);
  loader.add(&other);
  std::atomic<const Method*> hazards[kReaders]{};

  const auto read = [&](std::size_t i) {
    const Method* found = table.resolve(id);
    hazards[i].store(found, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (found != nullptr && table.resolve(id) == found) {
      assert(found->code == 42);
    }
    hazards[i].store(nullptr, std::memory_order_release);
  };
  on_threads(kReaders, read, [&] {
    loader.clear();
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (const auto& hazard : hazards) {
      while (hazard.load(std::memory_order_acquire) == method) {
      }
    }
    delete method;
  });
}
