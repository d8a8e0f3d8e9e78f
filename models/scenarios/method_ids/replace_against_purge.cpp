// Of redefinitions and a purge of the old version, exactly one displaces that version, and no new version is lost. A
// reader sees a whole method or none.
// Bounds: 7 threads (5 replaces, purge, resolve and read), 1 id.
#include <algorithm>

#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kRedefiners = 5;

int main() {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method old_version{1};
  Method new_versions[kRedefiners];
  const MethodId id = loader.add(&old_version);
  const Method* displaced[kRedefiners]{};
  bool purged = false;

  std::thread purger([&] { purged = loader.purge(id, &old_version); });
  const auto redefine = [&](std::size_t i) {
    new_versions[i].code = 2;
    displaced[i] = table.replace(id, &new_versions[i]);
  };
  on_threads(kRedefiners, redefine, [&] {
    const Method* found = table.resolve(id);
    assert(found == nullptr || found->code == (found == &old_version ? 1 : 2));
  });
  purger.join();

  assert(std::ranges::count(displaced, &old_version) == (purged ? 0 : 1));
  assert(table.contains(id) == !purged);
  for (const Method& version : new_versions) {
    assert(std::ranges::count(displaced, &version) == (purged || table.resolve(id) == &version ? 0 : 1));
  }
}
