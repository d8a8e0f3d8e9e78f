// No block goes to two loaders, even if the pool's top is taken and put back while another thread is taking it.
// Bounds: 2 threads (1 add; 2 adds and 1 unload), on a pool of 4 blocks of 1 id.
#include <cassert>
#include <thread>
#include "tests/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main() {
  constexpr MethodIdSizes kFourBlocks{.first_block = 2, .largest_block = 2, .segment = 8, .segments = 1};
  MethodIdTable<Method, kFourBlocks> table;
  LoaderIds slow(table);
  LoaderIds brief(table);
  LoaderIds lasting(table);
  Method methods[4];
  MethodId ids[4]{};
  brief.add(&methods[0]);
  brief.clear();

  std::thread other([&] { ids[1] = slow.add(&methods[1]); });
  ids[0] = brief.add(&methods[0]);
  ids[2] = lasting.add(&methods[2]);
  brief.clear();
  other.join();
  ids[3] = brief.add(&methods[3]);

  assert(!table.contains(ids[0]));
  for (int i = 1; i < 4; ++i) {
    assert(table.resolve(ids[i]) == &methods[i]);
  }
}
