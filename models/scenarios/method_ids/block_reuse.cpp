// A block that passes from an unloading loader to another, with no other synchronisation, revives no old id, and
// the old loader has no say over its new ones.
// Bounds: 3 threads (unload, add, resolve), on a table with 2 blocks of 1 id.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kTwoSlots> table;
  LoaderIds old_loader(table);
  LoaderIds new_loader(table);
  Method old_method;
  Method new_method;
  const MethodId old_id = old_loader.add(&old_method);
  MethodId new_id{};

  std::thread unloader([&] { old_loader.clear(); });
  std::thread adder([&] { new_id = new_loader.add(&new_method); });
  assert(table.resolve(old_id) != &new_method);
  unloader.join();
  adder.join();

  assert(!table.contains(old_id));
  const bool destroyed = old_loader.destroy(new_id);
  assert(!destroyed);
  assert(table.resolve(new_id) == &new_method);
}
