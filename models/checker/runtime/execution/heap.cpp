#include "models/checker/runtime/execution/heap.hpp"

#include <algorithm>
#include <cstring>

#include "models/checker/runtime/execution/accesses.hpp"

namespace fencepost::checker {
namespace {

constexpr int kUninitialized = 0xbe;

Block* revive(Address address, std::size_t size) {
  for (Address word = address; word < address + Block::room_for(size); word += 8) runtime.state.shadow.forget(word);
  Block* block = find_block(address);
  *block = {address, size, false};
  check_access(address, size, AccessType::kWrite);
  return block;
}

// A retry loop may make a new block in each round, and free it when its CAS fails. Handing that out again lets the
// rounds be alike, so that they can be idle. Sound for other threads, since none of them ever knew of the block.
Block* take_scrapped(std::size_t size, std::size_t alignment) {
  std::vector<Block>& scrapped = running_thread().arena.scrapped;
  const auto found = std::ranges::find_if(
      scrapped, [&](const Block& block) { return block.size == size && block.address % alignment == 0; });
  if (found == scrapped.end()) return nullptr;
  const Address address = found->address;
  scrapped.erase(found);
  return revive(address, size);
}

// Tells the loop window of an allocation, or with -1 of a free. Neither can be taken back.
void count_block(int change) {
  Thread& thread = running_thread();
  if (!thread.retries || is_rewound()) return note_side_effect();
  ++thread.counts.heap_calls;
  thread.counts.live_blocks += change;
}

// The block that a real allocator's per-thread cache would give: the one of this size that the thread freed last.
Block* take_freed(std::size_t size, std::size_t alignment) {
  std::vector<Block>& freed = running_thread().arena.freed;
  constexpr std::size_t kFurthest = 64;
  const std::size_t oldest = freed.size() - std::min(freed.size(), kFurthest);
  for (std::size_t i = freed.size(); i-- > oldest;) {
    const Block candidate = freed[i];
    if (Block::room_for(candidate.size) != Block::room_for(size) || candidate.address % alignment != 0) continue;
    freed.erase(freed.begin() + static_cast<std::ptrdiff_t>(i));
    if (runtime.options.reuses_memory) return revive(candidate.address, size);
    runtime.state.reusable.push_back({candidate.address, candidate.address + Block::room_for(size)});
    break;
  }
  return nullptr;
}

}  // namespace

Block* find_block(Address address) {
  Threads& threads = runtime.state.threads;
  if (!layout::kAll.contains(address) || (threads.spawned() & only(layout::owner(address))) == 0) return nullptr;
  return threads[layout::owner(address)].arena.find(address);
}

void* allocate_block(std::size_t size, std::size_t alignment) {
  Thread& thread = running_thread();
  count_block(1);
  const Block* block = take_scrapped(size, alignment);
  if (block == nullptr) {
    note_side_effect();
    block = take_freed(size, alignment);
  }
  if (block == nullptr) block = thread.arena.allocate(size, alignment);
  if (block == nullptr) {
    runtime.halts.give_up(Incompleteness::Cause::kLimit, "a thread allocates more than 895 MB in one execution");
  }
  const Address end = block->address + size;
  runtime.state.shadow.access(end & ~Address{7}, static_cast<std::uint8_t>(0xffU << (end % 8)), AccessType::kFree,
                              thread.accessor, false);
  if (Observer* observer = runtime.options.observer) observer->allocated(block->address);
  return std::memset(pointer_to(block->address), kUninitialized, size);
}

void free_block(Address address) {
  Thread& thread = running_thread();
  Arena& arena = thread.arena;
  const bool is_scrap = thread.retries && arena.is_unpublished(address);
  if (!is_scrap) note_side_effect();
  count_block(-1);
  // A test's body may free what was allocated before the search began. It must be there for the next execution.
  if (!runtime.options.runs_main && !layout::kAll.contains(address)) return;
  Block* block = find_block(address);
  if (block == nullptr || block->address != address) {
    runtime.halts.fail(FaultKind::kInvalidAccess, "free of an address that malloc did not return");
  }
  const Block freed = *block;
  if (freed.size == 0 && freed.freed) runtime.halts.fail(FaultKind::kInvalidAccess, "double free");
  check_access(address, freed.size, AccessType::kFree);
  if (runtime.options.observer != nullptr && runtime.options.reuses_memory) {
    runtime.options.observer->noted(Operation::kFree, address, freed.size);
  }
  block->freed = true;
  if (is_scrap) {
    arena.scrapped.insert(std::ranges::upper_bound(arena.scrapped, address, {}, &Block::address), freed);
  } else if (runtime.state.threads.are_concurrent()) {
    arena.freed.push_back(freed);
  }
}

}  // namespace fencepost::checker
