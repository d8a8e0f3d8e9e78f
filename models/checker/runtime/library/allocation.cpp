// malloc and free, and new and delete.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <string>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/calls.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kUsualAlignment = 16;
// No machine has this much, so programs ask for it to make the allocator fail.
constexpr std::size_t kImpossible = std::size_t{1} << 46U;

void* allocate_aligned(std::size_t alignment, std::size_t size) {
  if (!std::has_single_bit(alignment)) context::unmodelled("an alignment that is no power of two");
  if (size < kImpossible) return context::allocate(size, std::max(alignment, kUsualAlignment));
  context::note_side_effect();
  errno = ENOMEM;
  return nullptr;
}

void* allocate(std::size_t size) { return allocate_aligned(kUsualAlignment, size); }

std::size_t settled_size(std::size_t size) {
  const Marked given = take_argument(0, size);
  return given.mark == kUnmarked ? size : settle_number(given, 64, "the size of a block");
}

void deallocate(void* block) {
  if (block != nullptr) context::deallocate(block);
}

void* allocate_zeroed(std::size_t count, std::size_t size) {
  std::size_t total = 0;
  void* block = allocate(__builtin_mul_overflow(count, size, &total) ? ~std::size_t{0} : total);
  return block != nullptr ? std::memset(block, 0, total) : nullptr;
}

void* reallocate(void* old, std::size_t size) {
  if (old != nullptr && !context::runs_main() && !layout::kAll.contains(address_of(old))) {
    context::unmodelled("realloc of memory that was allocated before the check began");
  }
  if (old != nullptr && size == 0) {
    deallocate(old);
    return nullptr;
  }
  const std::size_t kept = std::min(context::allocated_size(old), size);
  void* moved = allocate(size);
  if (moved == nullptr) return nullptr;
  if (kept != 0) context::copy(moved, old, kept);
  deallocate(old);
  return moved;
}

int allocate_into(void** result, std::size_t alignment, std::size_t size) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* block = allocate_aligned(alignment, size);
  if (block == nullptr) return ENOMEM;
  context::write(result, sizeof *result);
  *result = block;
  return 0;
}

// Going through the C++ library would end the thread's loop window. Only a failure needs it, to call the handler or to
// throw.
template <Allocator kAllocator>
void* allocate_object(std::size_t size) {
  size = settled_size(size);
  if (size < kImpossible) return context::allocate(size, kUsualAlignment, kAllocator);
  return reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, "_Znwm"))(size);
}

template <Allocator kAllocator>
void delete_object(void* block) {
  take_argument(1, 0);  // The size, if it is given, is not used.
  if (block != nullptr) context::deallocate(block, kAllocator);
}

using Malloc = void*(std::size_t);

// Null unless the program defines it.
Malloc* own_function(std::string_view name) {
  return reinterpret_cast<Malloc*>(dlsym(RTLD_DEFAULT, std::string(kOwnPrefix).append(name).c_str()));
}

}  // namespace

void* allocate_for_program(std::size_t size) {
  static Malloc* const kOwn = own_function("malloc");
  return kOwn != nullptr ? kOwn(size) : allocate(size);
}

void add_allocation(Interceptors& table) {
  table.marked({"malloc"}, +[](std::size_t size) { return allocate(settled_size(size)); });
  table.event({"calloc"}, allocate_zeroed);
  table.event({"realloc"}, reallocate);
  table.event({"posix_memalign"}, allocate_into);
  table.event({"aligned_alloc", "memalign"}, allocate_aligned);
  table.event({"free"}, deallocate);
  for (const std::string_view name : kAllocatorFunctions) {
    if (auto* const own = own_function(name)) table.plain({name}, own);
  }
  if (own_function("malloc") != nullptr || own_function("free") != nullptr) return;
  // A program may replace some forms of new and delete, and the library's other forms then call those.
  const auto is_replaced = [&](const char* name) {
    return executable().code.contains(address_of(dlsym(RTLD_DEFAULT, name)));
  };
  if (std::ranges::any_of(std::array{"_Znwm", "_ZnwmRKSt9nothrow_t", "_ZdlPv", "_ZdlPvm"}, is_replaced)) return;
  table.marked({"_Znwm"}, allocate_object<Allocator::kNew>);
  table.marked({"_ZdlPv", "_ZdlPvm"}, delete_object<Allocator::kNew>);
  if (std::ranges::any_of(std::array{"_Znam", "_ZnamRKSt9nothrow_t", "_ZdaPv", "_ZdaPvm"}, is_replaced)) return;
  table.marked({"_Znam"}, allocate_object<Allocator::kNewArray>);
  table.marked({"_ZdaPv", "_ZdaPvm"}, delete_object<Allocator::kNewArray>);
}

}  // namespace fencepost::checker
