// Threads that race to give a loader its first block get distinct ids, and no id or block is lost.
// Bounds: 2 threads, 2 adds and 1 add, on an empty table with blocks of 2 and 4 slots and segments of 4.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kTiny> table;
  LoaderIds loader(table);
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
  loader.clear();
  for (const MethodId id : ids) {
    assert(!table.contains(id));
  }
}
