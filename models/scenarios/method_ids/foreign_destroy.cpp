// A loader cannot destroy another's id, even while that id's block is passing to it.
// Bounds: 3 threads (unload, add, destroy), on a table with 2 blocks of 1 id.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kTwoSlots> table;
  LoaderIds old_loader(table);
  LoaderIds new_loader(table);
  Method method;
  const MethodId old_id = old_loader.add(&method);

  std::thread unloader([&] { old_loader.clear(); });
  std::thread adder([&] { new_loader.add(&method); });
  const bool destroyed = new_loader.destroy(old_id);
  unloader.join();
  adder.join();

  assert(!destroyed);
  assert(new_loader.count() == 1);
}
