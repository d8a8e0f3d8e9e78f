// Threads that race to give a loader its first block get distinct ids, and no id or block is lost.
// Bounds: 2 threads, 1 add each, on an empty table with blocks of 2 slots and segments of 4.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kTiny> table;
  LoaderIds loader(table);
  Method first;
  Method second;
  MethodId first_id{};
  MethodId second_id{};

  std::thread one([&] { first_id = loader.add(&first); });
  std::thread two([&] { second_id = loader.add(&second); });
  one.join();
  two.join();

  assert(table.resolve(first_id) == &first);
  assert(table.resolve(second_id) == &second);
  assert(loader.count() == 2);
  loader.clear();
  assert(!table.contains(first_id) && !table.contains(second_id));
}
