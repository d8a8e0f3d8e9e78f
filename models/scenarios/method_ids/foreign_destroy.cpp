// A loader neither contains nor can destroy another's id, even while that id's block is passing to it.
// Bounds: 4 threads (unload, 2 adds, destroy), on a table with 3 blocks of 1 id.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = 2;

int main() {
  MethodIdTable<Method, room_for(kAdders + 1)> table;
  LoaderIds old_loader(table);
  LoaderIds new_loader(table);
  Method method;
  const MethodId old_id = old_loader.add(&method);
  bool destroyed = false;

  std::thread unloader([&] { old_loader.clear(); });
  const auto add = [&](std::size_t) { new_loader.add(&method); };
  on_threads(kAdders, add, [&] {
    assert(!new_loader.contains(old_id));
    destroyed = new_loader.destroy(old_id);
  });
  unloader.join();

  assert(!destroyed);
  assert(new_loader.count() == kAdders);
}
