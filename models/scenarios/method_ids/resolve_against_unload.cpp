// A reader that protects a method as docs/method-ids.md says, with a hazard pointer, never reads a freed one: every
// id is dead by the time clear() returns.
// Bounds: 2 threads (unload and free, resolve and read); the id is in the older of the loader's 2 blocks.
#include <atomic>
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kTiny> table;
  LoaderIds loader(table);
  auto* method = new Method{42};
  Method other;
  const MethodId id = loader.add(method);
  loader.add(&other);
  std::atomic<const Method*> hazard{nullptr};

  std::thread reader([&] {
    const Method* found = table.resolve(id);
    hazard.store(found, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (found != nullptr && table.resolve(id) == found) {
      assert(found->code == 42);
    }
    hazard.store(nullptr, std::memory_order_release);
  });
  loader.clear();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  while (hazard.load(std::memory_order_acquire) == method) {
  }
  delete method;
  reader.join();
}
