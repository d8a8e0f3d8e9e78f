// Threads that race for one method's id get the same one, which each can resolve at once; no other id stays live.
// Bounds: 3 threads, 1 call each, on a block with 3 free slots.
#include <atomic>
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method method;
  std::atomic<MethodId> cache{MethodId::kNone};
  const auto get = [&](MethodId& id) {
    id = loader.get_or_add(cache, &method);
    assert(table.resolve(id) == &method);
  };
  MethodId first{};
  MethodId second{};
  MethodId third{};

  std::thread one([&] { get(first); });
  std::thread two([&] { get(second); });
  get(third);
  one.join();
  two.join();

  assert(first == second && second == third);
  assert(loader.count() == 1);
}
