#include "models/checker/runtime/execution/heap.hpp"

#include <algorithm>
#include <cstring>

#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/execution/pointers.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"

namespace fencepost::checker {
namespace {

// Over all threads. The shadow memory needs up to twice as much again.
constexpr std::size_t kMostHeap = 895 * layout::kMegabyte;

Moment now() {
  Thread& thread = running_thread();
  return {thread.id(), thread.accessor.epoch, ++thread.arena.calls};
}

Block* revive(Address address, std::size_t size) {
  Block* block = find_block(address);
  for (Address word = address; word < address + block->room; word += 8) runtime.state.shadow.renew(word);
  block->size = size;
  block->freed = false;
  block->made = now();
  write_uninitialised(address, size);
  return block;
}

// The block that the search has chosen in place of a new one, if any. The new one is kept, so that the thread's later
// blocks have the same identities either way.
Block* take_reused(const Block& fresh, std::size_t alignment) {
  const Block wanted = fresh;
  const std::optional<Identity> taken = runtime.options.reuses.take_for(wanted.allocation);
  if (!taken) return nullptr;
  const Block& old = runtime.state.threads[taken->thread].arena.block(*taken);
  if (!old.freed || !old.could_hold(wanted.size) || old.address % alignment != 0) return nullptr;
  Block* block = revive(old.address, wanted.size);
  block->allocation = wanted.allocation;
  return block;
}

// A retry loop may make a new block in each round, and free it when its CAS fails. Handing that out again lets the
// rounds be alike, so that they can be idle. Sound for other threads, since none of them ever knew of the block;
// and for this one if it has kept no pointer to it.
Block* take_scrapped(std::size_t size, std::size_t alignment) {
  std::vector<Block>& scrapped = running_thread().arena.scrapped;
  const auto found = std::ranges::find_if(scrapped, [&](const Block& block) {
    return block.size == size && block.address % alignment == 0 &&
           !may_be_pointed_to({block.address, block.bytes().end + 1});
  });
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

// Sampling cannot learn which reuses matter. It takes what a real allocator's per-thread cache would give: the block of
// this size that the thread freed last.
Block* take_freed(std::size_t size, std::size_t alignment) {
  std::vector<Block>& freed = running_thread().arena.freed;
  constexpr std::size_t kFurthest = 64;
  const std::size_t oldest = freed.size() - std::min(freed.size(), kFurthest);
  for (std::size_t i = freed.size(); i-- > oldest;) {
    const Block candidate = freed[i];
    if (candidate.room != Block::room_for(size) || candidate.address % alignment != 0) continue;
    freed.erase(freed.begin() + static_cast<std::ptrdiff_t>(i));
    return revive(candidate.address, size);
  }
  return nullptr;
}

Block* take_new(std::size_t size, std::size_t alignment) {
  Arena& arena = running_thread().arena;
  Block* block =
      (runtime.state.allocated += Block::room_for(size)) <= kMostHeap ? arena.allocate(size, alignment) : nullptr;
  if (block == nullptr)
    runtime.halts.give_up(Incompleteness::Cause::kLimit, "one execution allocates more than 895 MB");
  block->made = now();
  const Address address = block->address;
  Block* const reused = take_reused(*block, alignment);
  block = arena.find(address);
  block->made = block->ended = now();
  block->freed = reused != nullptr;
  return reused != nullptr ? reused : block;
}

}  // namespace

Block* find_block(Address address) {
  Threads& threads = runtime.state.threads;
  if (!layout::kAll.contains(address) || (runtime.scheduler.started() & only(layout::owner(address))) == 0)
    return nullptr;
  return threads[layout::owner(address)].arena.find(address);
}

std::uint8_t bytes_within(const Block* block, Address word) {
  const Address end = block != nullptr ? block->bytes().end : 0;
  return word < end ? bytes_of_word(word, std::min<Address>(end - word, 8)) : 0;
}

void introduce_heap_word(Address word, std::uint8_t accessed, AccessType type) {
  const Accessor& accessor = running_thread().accessor;
  const Block* block = find_block(word);
  const std::uint8_t inside = bytes_within(block, word);
  Shadow& shadow = runtime.state.shadow;
  if (inside != UINT8_MAX) shadow.access(word, static_cast<std::uint8_t>(~inside), AccessType::kFree, accessor, false);
  if (inside == 0) return;
  const bool would_be_replaced =
      block->made.thread == accessor.thread && is_write(type) && !is_atomic(type) && (inside & ~accessed) == 0;
  if (would_be_replaced) return;
  shadow.access(word, inside, AccessType::kWrite, {accessor.happens_before, block->made.epoch, block->made.thread},
                false);
  shadow.leave_uninitialised(word, inside);
}

void* allocate_block(std::size_t size, std::size_t alignment, Allocator allocator) {
  Thread& thread = running_thread();
  count_block(1);
  Block* block = take_scrapped(size, alignment);
  if (block == nullptr) {
    note_side_effect();
    block = take_freed(size, alignment);
  }
  if (block == nullptr) block = take_new(size, alignment);
  block->allocator = allocator;
  if (Observer* observer = runtime.options.observer) {
    observer->allocated(block->address);
    observer->accessed(thread, block->address, size, AccessType::kWrite);
  }
  return std::memset(pointer_to(block->address), kHeapFill, size);
}

void require_no_held_mutex(Range memory) {
  for (const HeldLock& lock : running_thread().library.held_locks) {
    if (lock.is_standard && memory.contains(address_of(lock.object)))
      runtime.halts.fail(FaultKind::kCrash, "a mutex is destroyed while it is locked");
  }
}

void free_block(Address address, Allocator allocator) {
  Thread& thread = running_thread();
  Arena& arena = thread.arena;
  Block* block = find_block(address);
  const Identity identity =
      block != nullptr ? runtime.state.threads[layout::owner(address)].arena.identity_of(*block) : Identity{};
  const bool is_offered = runtime.options.reuses.is_offered(identity);
  const bool is_scrap = thread.retries && arena.is_unpublished(address) && !is_offered;
  if (!is_scrap) note_side_effect();
  count_block(-1);
  // A test's body may free what was allocated before the search began. It must be there for the next execution.
  if (!runtime.options.runs_main && !layout::kAll.contains(address)) return;
  if (block == nullptr || block->address != address) {
    runtime.halts.fail(FaultKind::kInvalidAccess, "free of an address that malloc did not return");
  }
  const Block freed = *block;
  if (freed.size == 0 && freed.freed) runtime.halts.fail(FaultKind::kInvalidAccess, "double free");
  check_access(address, freed.size, AccessType::kFree);
  if (runtime.options.observer != nullptr && (runtime.options.reuses_memory || is_offered)) {
    runtime.options.observer->noted(Operation::kFree, address, freed.size);
  }
  if (freed.allocator != allocator) {
    constexpr std::array<std::array<const char*, 2>, 3> kWays = {
        {{"malloc", "free"}, {"new", "delete"}, {"new[]", "delete[]"}}};
    runtime.halts.fail(FaultKind::kInvalidAccess, std::string(kWays[static_cast<std::size_t>(allocator)][1]) +
                                                      " of a block from " +
                                                      kWays[static_cast<std::size_t>(freed.allocator)][0]);
  }
  require_no_held_mutex(freed.bytes());
  clear_marks(address, freed.size);
  block->freed = true;
  block->ended = now();
  if (is_scrap) {
    arena.scrapped.insert(std::ranges::upper_bound(arena.scrapped, address, {}, &Block::address), freed);
  } else if (runtime.options.reuses_memory && runtime.state.threads.are_concurrent()) {
    arena.freed.push_back(freed);
  }
  if (is_offered) runtime.options.reuses.give_up(identity);
}

}  // namespace fencepost::checker
