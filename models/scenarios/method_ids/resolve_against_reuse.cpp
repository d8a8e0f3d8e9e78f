// While an id is destroyed and its slot reused, it names its own method or nothing, and once dead it stays dead.
// Bounds: 3 threads (destroy, add, 2 resolves), on a table with 1 slot.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method old_method;
  Method new_method;
  const MethodId old_id = loader.add(&old_method);
  MethodId new_id = MethodId::kNone;

  std::thread destroyer([&] {
    const bool destroyed = loader.destroy(old_id);
    assert(destroyed);
  });
  std::thread adder([&] {
    try {
      new_id = loader.add(&new_method);
    } catch (const OutOfMethodIds&) {
      new_id = MethodId::kNone;  // The slot was not yet free.
    }
  });
  const Method* earlier = table.resolve(old_id);
  const Method* later = table.resolve(old_id);
  assert(earlier == &old_method || earlier == nullptr);
  assert(later == earlier || later == nullptr);
  destroyer.join();
  adder.join();

  assert(!table.contains(old_id));
  assert(new_id == MethodId::kNone || table.resolve(new_id) == &new_method);
}
