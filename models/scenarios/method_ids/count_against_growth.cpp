// A count taken while the loader grows lies between the counts before and after.
// Bounds: 2 threads (1 add that takes a new segment; 1 count).
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kTwoSlots> table;
  LoaderIds loader(table);
  Method method;
  loader.add(&method);

  std::thread adder([&] { loader.add(&method); });
  const std::size_t during = loader.count();
  adder.join();

  assert(during == 1 || during == 2);
  assert(loader.count() == 2);
}
