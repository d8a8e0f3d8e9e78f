// Threads that collide on a loader's cursor, and so give it stripes, still get distinct ids.
// Bounds: 3 threads, 1 add each, on a block with 3 free slots.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method methods[3];
  MethodId ids[3]{};
  const auto add = [&](int i) { ids[i] = loader.add(&methods[i]); };

  std::thread one(add, 1);
  std::thread two(add, 2);
  add(0);
  one.join();
  two.join();

  for (int i = 0; i < 3; ++i) {
    assert(table.resolve(ids[i]) == &methods[i]);
  }
  assert(loader.count() == 3);
}
