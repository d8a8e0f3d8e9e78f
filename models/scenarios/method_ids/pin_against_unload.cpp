// A pinned method is never freed. The readers take no part in safepoints, as a signal handler does not.
// Bounds: 3 threads (unload, await the pins and free; 2 that pin and read).
// Deep bounds: 4 threads (unload, await the pins and free; 3 that pin and read).
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kReaders = bound(2, 3);

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  auto* method = new Method{42};
  const MethodId id = loader.add(method);

  const auto read = [&](std::size_t) {
    if (const auto pinned = table.pin(id)) assert(pinned->code == 42);
  };
  on_threads(kReaders, read, [&] {
    loader.clear();
    table.await_pins();
    delete method;
  });
}
