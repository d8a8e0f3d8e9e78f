// malloc and free. Freed memory is not handed out again, so that every use of it is caught. That would hide ABA
// through the allocator, so where a freed address matters the search is run once more with reuse.
#include <cerrno>
#include <cstring>

#include "models/checker/runtime/interceptors/interceptors.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kUsualAlignment = 16;
constexpr int kUninitialized = 0xbe;

Block* find_block(Address address) {
  if (!layout::kAll.contains(address) || (program.spawned() & only(layout::owner(address))) == 0) return nullptr;
  return program.threads[layout::owner(address)].arena.find(address);
}

// The block that a real allocator's per-thread cache would give: the one of this size that the thread freed last.
Block* take_freed(std::size_t size, std::size_t alignment) {
  std::vector<Block>& freed = program.self->arena.freed;
  constexpr std::size_t kFurthest = 64;
  for (std::size_t i = freed.size(); i-- > 0 && freed.size() - i <= kFurthest;) {
    const Block candidate = freed[i];
    if (Block::room_for(candidate.size) != Block::room_for(size) || candidate.address % alignment != 0) continue;
    freed.erase(freed.begin() + static_cast<std::ptrdiff_t>(i));
    const Range room{candidate.address, candidate.address + Block::room_for(size)};
    if (!program.reuses_memory) {
      program.reusable.push_back(room);
      return nullptr;
    }
    for (Address word = room.begin; word < room.end; word += 8) program.shadow.forget(word);
    Block* block = find_block(candidate.address);
    *block = {candidate.address, size, false};
    writes(pointer_to(block->address), size);
    return block;
  }
  return nullptr;
}

void* allocate_aligned(std::size_t alignment, std::size_t size) {
  program.leave_stretch();
  // No machine has this much, so programs ask for it to make the allocator fail.
  constexpr std::size_t kImpossible = std::size_t{1} << 46U;
  if (size >= kImpossible || !std::has_single_bit(alignment)) {
    errno = ENOMEM;
    return nullptr;
  }
  alignment = std::max(alignment, kUsualAlignment);
  const Block* block = take_freed(size, alignment);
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
  program.leave_stretch();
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
  if (program.is_concurrent()) program.self->arena.freed.push_back(freed);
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

}  // namespace

void* allocate(std::size_t size) { return allocate_aligned(kUsualAlignment, size); }

void add_allocation(Interceptors& table) {
  table.plain<allocate>("malloc");
  table.plain<allocate_zeroed>("calloc");
  table.plain<reallocate>("realloc");
  table.plain<allocate_into>("posix_memalign");
  for (const char* name : {"aligned_alloc", "memalign"}) table.plain<allocate_aligned>(name);
  table.plain<deallocate>("free");
}

}  // namespace fencepost::checker
