// malloc and free. Freed memory is not handed out again, so that every use of it is caught. That would hide ABA
// through the allocator, so where a freed address matters the search is run once more with reuse.
#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kUsualAlignment = 16;
constexpr int kUninitialized = 0xbe;

Block* find_block(Address address) {
  if (!layout::kAll.contains(address) || (program.spawned() & only(layout::owner(address))) == 0) return nullptr;
  return program.threads[layout::owner(address)].arena.find(address);
}

Block* revive(Address address, std::size_t size) {
  for (Address word = address; word < address + Block::room_for(size); word += 8) program.shadow.forget(word);
  Block* block = find_block(address);
  *block = {address, size, false};
  writes(pointer_to(address), size);
  return block;
}

// A retry loop may make a new block in each round, and free it when its CAS fails. No other thread ever knew of such
// a block. Handing it out again lets the rounds be alike, so that they can be idle.
Block* take_scrapped(std::size_t size, std::size_t alignment) {
  std::vector<Block>& scrapped = program.self->arena.scrapped;
  const auto found = std::ranges::find_if(
      scrapped, [&](const Block& block) { return block.size == size && block.address % alignment == 0; });
  if (found == scrapped.end()) return nullptr;
  const Address address = found->address;
  scrapped.erase(found);
  return revive(address, size);
}

// Tells the stretch of an allocation, or with -1 of a free. Neither can be taken back.
void count_block(int change) {
  Thread& self = *program.self;
  if (!self.arena.retries || program.is_rewound()) return program.leave_stretch();
  ++self.stretch.heap_calls;
  self.stretch.live_blocks += change;
}

// The block that a real allocator's per-thread cache would give: the one of this size that the thread freed last.
Block* take_freed(std::size_t size, std::size_t alignment) {
  std::vector<Block>& freed = program.self->arena.freed;
  constexpr std::size_t kFurthest = 64;
  const std::size_t oldest = freed.size() - std::min(freed.size(), kFurthest);
  for (std::size_t i = freed.size(); i-- > oldest;) {
    const Block candidate = freed[i];
    if (Block::room_for(candidate.size) != Block::room_for(size) || candidate.address % alignment != 0) continue;
    freed.erase(freed.begin() + static_cast<std::ptrdiff_t>(i));
    if (program.reuses_memory) return revive(candidate.address, size);
    program.reusable.push_back({candidate.address, candidate.address + Block::room_for(size)});
    break;
  }
  return nullptr;
}

void* allocate_aligned(std::size_t alignment, std::size_t size) {
  count_block(1);
  // No machine has this much, so programs ask for it to make the allocator fail.
  constexpr std::size_t kImpossible = std::size_t{1} << 46U;
  if (size >= kImpossible || !std::has_single_bit(alignment)) {
    errno = ENOMEM;
    return nullptr;
  }
  alignment = std::max(alignment, kUsualAlignment);
  const Block* block = take_scrapped(size, alignment);
  if (block == nullptr) {
    program.leave_stretch();
    block = take_freed(size, alignment);
  }
  if (block == nullptr) block = program.self->arena.allocate(size, alignment);
  if (block == nullptr) program.give_up(Gap::Cause::kLimit, "a thread allocates more than 895 MB in one execution");
  const Address end = block->address + size;
  program.shadow.access(end & ~Address{7}, static_cast<std::uint8_t>(0xffU << (end % 8)), AccessType::kFree,
                        program.self->accessor, false);
  if (program.observer != nullptr) program.observer->allocated(block->address);
  return std::memset(pointer_to(block->address), kUninitialized, size);
}

void deallocate(void* pointer) {
  const Address address = address_of(pointer);
  if (address == 0) return;
  Arena& arena = program.self->arena;
  const bool is_scrap = arena.retries && arena.is_unpublished(address);
  if (!is_scrap) program.leave_stretch();
  count_block(-1);
  // A test's body may free what was allocated before the search began. It must be there for the next execution.
  if (!program.runs_main && !layout::kAll.contains(address)) return;
  Block* block = find_block(address);
  if (block == nullptr || block->address != address)
    program.fail(FaultKind::kInvalidAccess, "free of an address that malloc did not return");
  const Block freed = *block;
  if (freed.size == 0 && freed.freed) program.fail(FaultKind::kInvalidAccess, "double free");
  program.access(address, freed.size, AccessType::kFree);
  if (program.observer != nullptr && program.reuses_memory)
    program.observer->noted(Operation::kFree, address, freed.size);
  block->freed = true;
  if (is_scrap) {
    arena.scrapped.insert(std::ranges::upper_bound(arena.scrapped, address, {}, &Block::address), freed);
  } else if (program.is_concurrent()) {
    arena.freed.push_back(freed);
  }
}

void* allocate_zeroed(std::size_t count, std::size_t size) {
  std::size_t total = 0;
  void* block = allocate(__builtin_mul_overflow(count, size, &total) ? ~std::size_t{0} : total);
  return block != nullptr ? std::memset(block, 0, total) : nullptr;
}

void* reallocate(void* old, std::size_t size) {
  const Block* block = find_block(address_of(old));
  if (block == nullptr && old != nullptr && !program.runs_main) {
    program.give_up(Gap::Cause::kUnmodelled, "realloc of memory that was allocated before the check began");
  }
  const std::size_t kept = block != nullptr ? std::min(block->size, size) : 0;
  void* moved = allocate(size);
  if (moved == nullptr) return nullptr;
  if (kept != 0) {
    reads(old, kept);
    std::memcpy(moved, old, kept);
  }
  deallocate(old);
  return moved;
}

int allocate_into(void** result, std::size_t alignment, std::size_t size) {
  void* block = allocate_aligned(alignment, size);
  if (block == nullptr) return ENOMEM;
  writes(result, sizeof *result);
  *result = block;
  return 0;
}

// Going through libstdc++ would end the thread's stretch. Only a failure needs it, to call the handler or to throw.
void* allocate_object(std::size_t size) {
  if (void* block = allocate(size)) return block;
  return reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, "_Znwm"))(size);
}

}  // namespace

void* allocate(std::size_t size) { return allocate_aligned(kUsualAlignment, size); }

void add_allocation(Interceptors& table) {
  table.plain<allocate>("malloc");
  table.plain<allocate_zeroed>("calloc");
  table.plain<reallocate>("realloc");
  table.plain<allocate_into>("posix_memalign");
  for (const char* name : {"aligned_alloc", "memalign"}) table.plain<allocate_aligned>(name);
  table.plain<deallocate>("free");
  // A program may replace some forms of new and delete, and the library's other forms then call those.
  const auto is_replaced = [&](const char* name) {
    return program_modules().front().code.contains(address_of(dlsym(RTLD_DEFAULT, name)));
  };
  if (is_replaced("_Znwm") || is_replaced("_ZdlPv") || is_replaced("_ZdlPvm")) return;
  table.plain<allocate_object>("_Znwm");
  for (const char* name : {"_ZdlPv", "_ZdlPvm"}) table.plain<deallocate>(name);
}

}  // namespace fencepost::checker
