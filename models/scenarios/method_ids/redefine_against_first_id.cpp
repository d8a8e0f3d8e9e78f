// A method's id names its newest version, even if it is first asked for through an old one during the redefinition; and
// purging the old version spares it.
// Bounds: 3 threads (redefine and purge; 2 that ask for the old version's id), on a block with 3 free slots.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAskers = 2;

int main() {
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method old_version{1};
  Method new_version;
  std::atomic<MethodId> cache{MethodId::kNone};
  MethodId ids[kAskers]{};

  const auto ask = [&](std::size_t i) {
    ids[i] = loader.get_or_add(cache, &old_version);
    const Method* const named = table.resolve(ids[i]);
    assert(named->code == (named == &old_version ? 1 : 2));
  };
  on_threads(kAskers, ask, [&] {
    new_version.code = 2;
    table.replace(cache, &new_version);
    loader.purge(cache, &old_version);
  });

  for (const MethodId id : ids) assert(id == ids[0] && table.resolve(id) == &new_version);
  assert(loader.count() == 1);
}
