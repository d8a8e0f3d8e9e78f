// Of threads that race for a table's last segment, one gets it and the others are told that ids have run out.
// Bounds: 5 threads, 1 add each, on a table with room for 1 id.
// Deep bounds: 6 threads, 1 add each, on a table with room for 1 id.
#include <algorithm>

#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = bound(5, 6);

int main() {
  MethodIdTable<Method, kOneSlot> table;
  const std::size_t empty_bytes = table.bytes();
  LoaderIds loader(table);
  Method method;
  MethodId ids[kAdders]{};

  on_threads(kAdders, [&](std::size_t i) {
    try {
      ids[i] = loader.add(&method);
    } catch (const OutOfMethodIds&) {
      ids[i] = MethodId::kNone;
    }
  });

  assert(std::ranges::count(ids, MethodId::kNone) == kAdders - 1);
  for (const MethodId id : ids) {
    assert(table.contains(id) == (id != MethodId::kNone));
  }
  assert(loader.count() == 1);
  assert(table.bytes() > empty_bytes);
}
