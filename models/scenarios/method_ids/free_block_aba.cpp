// No block goes to two loaders, even if the pool's top is taken and put back while other threads are taking it.
// Bounds: 4 threads (3 with 1 add each; 1 with 2 adds and 1 unload), on a pool of 8 blocks of 1 id.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kSlowAdders = 3;

int main() {
  constexpr MethodIdSizes kEightBlocks{.first_block = 2, .largest_block = 2, .segment = 16, .segments = 1};
  MethodIdTable<Method, kEightBlocks> table;
  LoaderIds slow(table);
  LoaderIds brief(table);
  LoaderIds lasting(table);
  Method unloaded;
  MethodId unloaded_id{};
  Method methods[kSlowAdders + 2];
  MethodId ids[kSlowAdders + 2]{};
  const auto add = [&](auto& loader, std::size_t i) { ids[i] = loader.add(&methods[i]); };
  brief.add(&unloaded);
  brief.clear();

  const auto add_slowly = [&](std::size_t i) { add(slow, i); };
  on_threads(kSlowAdders, add_slowly, [&] {
    unloaded_id = brief.add(&unloaded);
    add(lasting, kSlowAdders);
    brief.clear();
  });
  add(brief, kSlowAdders + 1);

  assert(!table.contains(unloaded_id));
  for (std::size_t i = 0; i < kSlowAdders + 2; ++i) {
    assert(table.resolve(ids[i]) == &methods[i]);
  }
}
