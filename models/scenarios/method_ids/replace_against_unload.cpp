// A redefinition that races with unloading neither keeps its id alive nor touches the next id in the slot.
// Bounds: 2 threads (replace; unload and add), on a table with 1 slot.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method old_version;
  Method new_version;
  Method unrelated;
  const MethodId id = loader.add(&old_version);

  std::thread redefiner([&] {
    const Method* replaced = table.replace(id, &new_version);
    assert(replaced == &old_version || replaced == nullptr);
  });
  loader.clear();
  const MethodId next = loader.add(&unrelated);
  redefiner.join();

  assert(!table.contains(id));
  assert(table.resolve(next) == &unrelated);
}
