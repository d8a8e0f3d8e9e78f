// Threads that race to give a loader its first block get distinct ids, and no id or block is lost.
// Bounds: 2 threads share 4 adds, on an empty table with blocks of 2 and 4 slots and segments of 4.
// Deep bounds: 3 threads share 3 adds, on an empty table with blocks of 2 and 4 slots and segments of 4.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kThreads = bound(2, 3);
constexpr std::size_t kAdds = bound(4, 3);

int main() {
  MethodIdTable<Method, kTiny> table;
  LoaderIds loader(table);
  Method methods[kAdds];
  MethodId ids[kAdds]{};

  on_threads(kThreads, [&](std::size_t first) {
    for (std::size_t i = first; i < kAdds; i += kThreads) {
      ids[i] = loader.add(&methods[i]);
    }
  });

  for (std::size_t i = 0; i < kAdds; ++i) {
    assert(table.resolve(ids[i]) == &methods[i]);
  }
  assert(loader.count() == kAdds);
  loader.clear();
  for (const MethodId id : ids) {
    assert(!table.contains(id));
  }
}
