// A slot whose last generation dies is never handed out again, and the rest of its block is.
// Bounds: 3 threads (unload; 2 adds), 1 generation, and 1 worn block of 4 slots.
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = 2;

int main() {
  constexpr MethodIdSizes kWorn{
      .first_block = 2, .largest_block = 4, .segment = 4, .segments = kAdders + 1, .generations = 1};
  MethodIdTable<Method, kWorn> table;
  LoaderIds old_loader(table);
  LoaderIds new_loader(table);
  Method old_method;
  Method new_methods[kAdders];
  const MethodId old_id = old_loader.ensure(3).add(&old_method);
  MethodId new_ids[kAdders]{};

  const auto add = [&](std::size_t i) { new_ids[i] = new_loader.add(&new_methods[i]); };
  on_threads(kAdders, add, [&] { old_loader.clear(); });

  assert(!table.contains(old_id));
  for (std::size_t i = 0; i < kAdders; ++i) {
    assert(method_ids_detail::index_of(new_ids[i]) != method_ids_detail::index_of(old_id));
    assert(table.resolve(new_ids[i]) == &new_methods[i]);
  }
}
