#include "models/checker/runtime/search/leaks.hpp"

#include <unordered_set>
#include <vector>

#include "models/checker/runtime/execution/heap.hpp"
#include "models/checker/runtime/execution/pointers.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

const Block* find_leak() {
  std::unordered_set<const Block*> reached;
  std::vector<Range> unscanned;
  for_each_root([&](Range root) { unscanned.push_back(root); });
  while (!unscanned.empty()) {
    const Range memory = unscanned.back();
    unscanned.pop_back();
    for_each_pointer<1>(memory, [&](Address pointer) {
      const Block* block = find_block(pointer);
      if (block != nullptr && !block->freed && pointer <= block->bytes().end && reached.insert(block).second)
        unscanned.push_back(block->bytes());
    });
  }
  const Block* leak = nullptr;
  for_each_thread(runtime.scheduler.started(), [&](ThreadId thread) {
    for (const Block& block : runtime.state.threads[thread].arena.blocks()) {
      if (leak == nullptr && !block.freed && !reached.contains(&block)) leak = &block;
    }
  });
  return leak;
}

bool have_all_functions_returned(const Graph& graph) {
  bool returned = graph.spawned() == graph.finished();
  for_each_thread(graph.spawned(),
                  [&](ThreadId id) { returned &= runtime.state.threads[id].library.exits_from.pc == 0; });
  return returned;
}

}  // namespace fencepost::checker
