// A class that no run has room for is added in pieces, none of which a racing reservation also gets.
// Bounds: 2 threads (reserve 2 and add 1; add a class of 4), on a block with 3 free slots.
#include "models/oracles/method_ids/fixtures.hpp"
#include "models/scenarios/method_ids/prelude.hpp"

int main() {
  constexpr std::size_t kClassSize = 4;
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  const Methods whole_class(kClassSize);
  MethodId class_ids[kClassSize]{};
  Method method;
  MethodId id{};

  const auto reserve = [&](std::size_t) { id = loader.ensure(2).add(&method); };
  on_threads(1, reserve, [&] { loader.add_all(whole_class.pointers, class_ids); });

  for (std::size_t i = 0; i < kClassSize; ++i) assert(table.resolve(class_ids[i]) == whole_class[i]);
  assert(table.resolve(id) == &method && loader.count() == kClassSize + 1);
}
