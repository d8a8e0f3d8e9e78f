// A block that passes from an unloading loader to another, with no other synchronisation, revives no old id, and the
// old loader has no say over its new ones.
// Bounds: 4 threads (unload, 2 adds, resolve), on a table with 3 blocks of 1 id.
// Deep bounds: 5 threads (3 adds), and 4 blocks.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = bound(2U, 3U);

int main() {
  MethodIdTable<Method, room_for(kAdders + 1)> table;
  LoaderIds old_loader(table);
  LoaderIds new_loader(table);
  Method old_method;
  Method new_methods[kAdders];
  const MethodId old_id = old_loader.add(&old_method);
  MethodId new_ids[kAdders]{};

  std::thread unloader([&] { old_loader.clear(); });
  const auto add = [&](std::size_t i) { new_ids[i] = new_loader.add(&new_methods[i]); };
  on_threads(kAdders, add, [&] {
    const Method* found = table.resolve(old_id);
    assert(found == &old_method || found == nullptr);
  });
  unloader.join();

  assert(!table.contains(old_id));
  for (std::size_t i = 0; i < kAdders; ++i) {
    const bool destroyed = old_loader.destroy(new_ids[i]);
    assert(!destroyed);
    assert(table.resolve(new_ids[i]) == &new_methods[i]);
  }
}
