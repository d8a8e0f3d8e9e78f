// A version that is purged before it has an id gets none from its cache afterwards, and keeps none made meanwhile.
// Bounds: 3 threads (purge the newest version; 2 that ask for an older one's id), on a block with 3 free slots.
#include "models/scenarios/method_ids/prelude.hpp"

int main() {
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method older;
  Method newest;
  std::atomic<MethodId> cache{MethodId::kNone};
  table.replace(cache, &newest);

  on_threads(2, [&](std::size_t) { loader.get_or_add(cache, &older); }, [&] { loader.purge(cache, &newest); });

  assert(table.resolve(loader.get_or_add(cache, &older)) == &older);
  assert(loader.count() == 1);
}
