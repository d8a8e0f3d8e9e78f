// Threads that collide on a loader's cursor, and so give it stripes, still get distinct ids.
// Bounds: 2 threads, 2 adds and 1 add, on a block with 3 free slots.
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

  std::thread one([&] {
    ids[0] = loader.add(&methods[0]);
    ids[1] = loader.add(&methods[1]);
  });
  std::thread two([&] { ids[2] = loader.add(&methods[2]); });
  one.join();
  two.join();

  for (int i = 0; i < 3; ++i) {
    assert(table.resolve(ids[i]) == &methods[i]);
  }
  assert(loader.count() == 3);
}
