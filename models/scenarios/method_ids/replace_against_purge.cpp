// Of a redefinition and a purge of the old version, exactly one takes effect. A reader sees a whole method or none.
// Bounds: 3 threads (replace, purge, resolve and read), 1 id.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method old_version{1};
  Method new_version;
  const MethodId id = loader.add(&old_version);
  bool replaced = false;
  bool purged = false;

  std::thread redefiner([&] {
    new_version.code = 2;
    replaced = table.replace(id, &new_version) == &old_version;
  });
  std::thread purger([&] { purged = loader.purge(id, &old_version); });
  if (const Method* found = table.resolve(id); found != nullptr) {
    assert(found->code == (found == &old_version ? 1 : 2));
  }
  redefiner.join();
  purger.join();

  assert(replaced != purged);
  assert(table.resolve(id) == (replaced ? &new_version : nullptr));
}
