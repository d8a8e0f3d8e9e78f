// A thread that resolves an id sees the method's fields, however the id reached it.
// Bounds: 4 threads (3 adds to a block that exists; 1 resolve and read).
#include "models/scenarios/method_ids/prelude.hpp"

constexpr std::size_t kAdders = 3;

int main() {
  constexpr MethodIdSizes kOneBlock{.first_block = 8, .largest_block = 8, .segment = 8, .segments = kAdders};
  MethodIdTable<Method, kOneBlock> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method methods[kAdders];
  std::atomic<MethodId> posted{MethodId::kNone};

  const auto add = [&](std::size_t i) {
    methods[i].code = 42;
    posted.store(loader.add(&methods[i]), std::memory_order_relaxed);
  };
  on_threads(kAdders, add, [&] {
    const Method* found = table.resolve(posted.load(std::memory_order_relaxed));
    assert(found == nullptr || found->code == 42);
  });
}
