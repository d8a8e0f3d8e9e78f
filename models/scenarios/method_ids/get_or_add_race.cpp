// Threads that race for one method's id get the same one, which each can resolve at once; no other id stays live.
// Bounds: 3 threads, 1 call each, on a block with 3 free slots.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kThreads = 3;

int main() {
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method method;
  std::atomic<MethodId> cache{MethodId::kNone};
  MethodId ids[kThreads]{};

  on_threads(kThreads, [&](std::size_t i) {
    ids[i] = loader.get_or_add(cache, &method);
    assert(table.resolve(ids[i]) == &method);
  });

  for (const MethodId id : ids) {
    assert(id == ids[0]);
  }
  assert(loader.count() == 1);
}
