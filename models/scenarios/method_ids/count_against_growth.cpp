// A count taken while the loader grows lies between the counts before and after.
// Bounds: 3 threads (2 adds, which take a new segment each; 1 count).
// Deep bounds: 4 threads (3 adds, which take a new segment each; 1 count).
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = bound(2, 3);

int main() {
  MethodIdTable<Method, room_for(kAdders + 1)> table;
  LoaderIds loader(table);
  Method method;
  const auto add = [&](std::size_t) { loader.add(&method); };
  loader.add(&method);

  on_threads(kAdders, add, [&] {
    const std::size_t during = loader.count();
    assert(1 <= during && during <= 1 + kAdders);
  });

  assert(loader.count() == 1 + kAdders);
}
