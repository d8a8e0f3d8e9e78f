// While an id is destroyed and its slot reused, it names its own method or nothing, and once dead it stays dead.
// Bounds: 5 threads (destroy; 3 adds; 1 that resolves twice), on a table with 1 slot.
// Deep bounds: 7 threads (destroy; 5 adds; 1 that resolves twice), on a table with 1 slot.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = bound(3, 5);

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method old_method;
  Method new_methods[kAdders];
  const MethodId old_id = loader.add(&old_method);
  MethodId new_ids[kAdders]{};

  std::thread destroyer([&] {
    const bool destroyed = loader.destroy(old_id);
    assert(destroyed);
  });
  const auto add = [&](std::size_t i) {
    try {
      new_ids[i] = loader.add(&new_methods[i]);
    } catch (const OutOfMethodIds&) {
      new_ids[i] = MethodId::kNone;  // The slot was not free.
    }
  };
  on_threads(kAdders, add, [&] {
    const Method* earlier = table.resolve(old_id);
    const Method* later = table.resolve(old_id);
    assert(earlier == &old_method || earlier == nullptr);
    assert(later == earlier || later == nullptr);
  });
  destroyer.join();

  assert(!table.contains(old_id));
  for (std::size_t i = 0; i < kAdders; ++i) {
    assert(new_ids[i] == MethodId::kNone || table.resolve(new_ids[i]) == &new_methods[i]);
  }
}
