// A slot whose last generation dies is never handed out again, and the rest of its block is.
// Bounds: 2 threads (unload; add), 1 generation, and 1 worn block of 4 slots.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  constexpr MethodIdSizes kWorn{.first_block = 2, .largest_block = 4, .segment = 4, .segments = 2, .generations = 1};
  MethodIdTable<Method, kWorn> table;
  LoaderIds old_loader(table);
  LoaderIds new_loader(table);
  Method old_method;
  Method new_method;
  const MethodId old_id = old_loader.ensure(3).add(&old_method);

  std::thread unloader([&] { old_loader.clear(); });
  const MethodId new_id = new_loader.add(&new_method);
  unloader.join();

  assert(method_ids_detail::index_of(new_id) != method_ids_detail::index_of(old_id));
  assert(!table.contains(old_id));
  assert(table.resolve(new_id) == &new_method);
}
