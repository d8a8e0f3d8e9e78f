#include "models/oracles/support/allocations.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

struct Ledger {
  std::size_t allocations = 0;
  std::size_t frees = 0;
  std::size_t bytes = 0;
  std::size_t limit = SIZE_MAX;  // Of allocations.
};
thread_local Ledger ledger;

void* try_allocate(std::size_t size,
                   std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) noexcept {
  void* block = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  if (ledger.allocations >= ledger.limit || posix_memalign(&block, boundary, size) != 0) return nullptr;
  ++ledger.allocations;
  ledger.bytes += size;
  return block;
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

void deallocate(void* block) noexcept {
  if (block != nullptr) ++ledger.frees;
  std::free(block);
}

}  // namespace

// Every form is replaced, because a sanitizer's runtime defines each one that is not.
using std::align_val_t;
using std::nothrow_t;
void* operator new(std::size_t size) { return or_throw(try_allocate(size)); }
void* operator new[](std::size_t size) { return or_throw(try_allocate(size)); }
void* operator new(std::size_t size, align_val_t to) { return or_throw(try_allocate(size, to)); }
void* operator new[](std::size_t size, align_val_t to) { return or_throw(try_allocate(size, to)); }
void* operator new(std::size_t size, const nothrow_t&) noexcept { return try_allocate(size); }
void* operator new[](std::size_t size, const nothrow_t&) noexcept { return try_allocate(size); }
void* operator new(std::size_t size, align_val_t to, const nothrow_t&) noexcept { return try_allocate(size, to); }
void* operator new[](std::size_t size, align_val_t to, const nothrow_t&) noexcept { return try_allocate(size, to); }
void operator delete(void* block) noexcept { deallocate(block); }
void operator delete[](void* block) noexcept { deallocate(block); }
void operator delete(void* block, std::size_t) noexcept { deallocate(block); }
void operator delete[](void* block, std::size_t) noexcept { deallocate(block); }
void operator delete(void* block, align_val_t) noexcept { deallocate(block); }
void operator delete[](void* block, align_val_t) noexcept { deallocate(block); }
void operator delete(void* block, std::size_t, align_val_t) noexcept { deallocate(block); }
void operator delete[](void* block, std::size_t, align_val_t) noexcept { deallocate(block); }
void operator delete(void* block, const nothrow_t&) noexcept { deallocate(block); }
void operator delete[](void* block, const nothrow_t&) noexcept { deallocate(block); }
void operator delete(void* block, align_val_t, const nothrow_t&) noexcept { deallocate(block); }
void operator delete[](void* block, align_val_t, const nothrow_t&) noexcept { deallocate(block); }

namespace fencepost::testing {

AllocationCounter::AllocationCounter() noexcept
    : allocations_(ledger.allocations), frees_(ledger.frees), bytes_(ledger.bytes) {}
std::size_t AllocationCounter::allocations() const noexcept { return ledger.allocations - allocations_; }
std::size_t AllocationCounter::frees() const noexcept { return ledger.frees - frees_; }
std::size_t AllocationCounter::bytes() const noexcept { return ledger.bytes - bytes_; }

FailingAllocations::FailingAllocations(std::size_t successes) noexcept
    : outer_limit_(std::exchange(ledger.limit, ledger.allocations + successes)) {}
FailingAllocations::~FailingAllocations() { ledger.limit = outer_limit_; }

}  // namespace fencepost::testing
