// Threads that collide on a loader's cursor, and so give it stripes, still get distinct ids.
// Bounds: 4 threads, 1 add each, on a block with 3 free slots.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = 4;

int main() {
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method methods[kAdders];
  MethodId ids[kAdders]{};

  on_threads(kAdders, [&](std::size_t i) { ids[i] = loader.add(&methods[i]); });

  for (std::size_t i = 0; i < kAdders; ++i) {
    assert(table.resolve(ids[i]) == &methods[i]);
  }
  assert(loader.count() == kAdders);
}
