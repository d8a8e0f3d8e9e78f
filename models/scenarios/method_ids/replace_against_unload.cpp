// A redefinition that races with unloading neither keeps its id alive nor touches the next id in the slot.
// Bounds: 5 threads (4 replaces; unload and add), on a table with 1 slot.
// Deep bounds: 6 threads (5 replaces; unload and add), on a table with 1 slot.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kRedefiners = bound(4, 5);

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method old_version;
  Method new_versions[kRedefiners];
  Method unrelated{1};
  const MethodId id = loader.add(&old_version);
  MethodId next{};

  const auto redefine = [&](std::size_t i) {
    const Method* replaced = table.replace(id, &new_versions[i]);
    assert(replaced == nullptr || (replaced->code != unrelated.code && replaced != &new_versions[i]));
  };
  on_threads(kRedefiners, redefine, [&] {
    loader.clear();
    next = loader.add(&unrelated);
  });

  assert(!table.contains(id));
  assert(table.resolve(next) == &unrelated);
}
