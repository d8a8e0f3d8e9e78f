// Of threads that race for a table's last segment, one gets it and the other is told that ids have run out.
// Bounds: 2 threads, 1 add each, on a table with room for 1 id.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kOneSlot> table;
  const std::size_t empty_bytes = table.bytes();
  LoaderIds loader(table);
  Method method;
  const auto try_add = [&](MethodId& id) {
    try {
      id = loader.add(&method);
    } catch (const OutOfMethodIds&) {
      id = MethodId::kNone;
    }
  };
  MethodId first{};
  MethodId second{};

  std::thread one([&] { try_add(first); });
  std::thread two([&] { try_add(second); });
  one.join();
  two.join();

  assert(table.contains(first) != table.contains(second));
  assert(first == MethodId::kNone || second == MethodId::kNone);
  assert(loader.count() == 1);
  assert(table.bytes() > empty_bytes);
}
