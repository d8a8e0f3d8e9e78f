// A thread that resolves an id sees the method's fields, however the id reached it.
// Bounds: 2 threads (1 add to a block that exists; 1 resolve and read).
#include <atomic>
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method method;
  std::atomic<MethodId> posted{MethodId::kNone};

  std::thread adder([&] {
    method.code = 42;
    posted.store(loader.add(&method), std::memory_order_relaxed);
  });
  if (const Method* found = table.resolve(posted.load(std::memory_order_relaxed)); found != nullptr) {
    assert(found->code == 42);
  }
  adder.join();
}
