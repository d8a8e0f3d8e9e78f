// Threads that keep runs to themselves get distinct ids, and unloading finds every one.
// Bounds: 3 threads make 2, 1 and 1 adds, on blocks of 3 ids; the last starts with a run of 2 in the loader's own lane.
// Deep bounds: the 3 threads make 2 adds each.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kThreads = 3;
constexpr std::size_t kIds = bound(4, 6);

int main() {
  constexpr MethodIdSizes kSizes{.first_block = 4, .largest_block = 4, .segment = 16, .segments = 1, .thread_run = 2};
  MethodIdTable<Method, kSizes> table;
  LoaderIds loader(table);
  Method methods[kIds];
  MethodId ids[kIds]{};
  loader.add(&methods[0]);

  const auto add = [&](std::size_t thread) {
    for (std::size_t i = thread; i < kIds; i += kThreads) ids[i] = loader.add(&methods[i]);
  };
  on_threads(kThreads - 1, add, [&] { add(kThreads - 1); });

  for (std::size_t i = 0; i < kIds; ++i) assert(table.resolve(ids[i]) == &methods[i]);
  assert(loader.count() == 1 + kIds);
  loader.clear();
  for (const MethodId id : ids) assert(!table.contains(id));
}
