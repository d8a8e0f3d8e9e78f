// malloc and free, and new and delete.
#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kUsualAlignment = 16;

void* allocate_aligned(std::size_t alignment, std::size_t size) {
  // No machine has this much, so programs ask for it to make the allocator fail.
  constexpr std::size_t kImpossible = std::size_t{1} << 46U;
  if (size < kImpossible && std::has_single_bit(alignment))
    return context::allocate(size, std::max(alignment, kUsualAlignment));
  context::note_side_effect();
  errno = ENOMEM;
  return nullptr;
}

void* allocate(std::size_t size) { return allocate_aligned(kUsualAlignment, size); }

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
  const std::size_t kept = std::min(context::allocated_size(old), size);
  void* moved = allocate(size);
  if (moved == nullptr) return nullptr;
  if (kept != 0) {
    context::read(old, kept);
    std::memcpy(moved, old, kept);
  }
  deallocate(old);
  return moved;
}

int allocate_into(void** result, std::size_t alignment, std::size_t size) {
  void* block = allocate_aligned(alignment, size);
  if (block == nullptr) return ENOMEM;
  context::write(result, sizeof *result);
  *result = block;
  return 0;
}

// Going through the C++ library would end the thread's loop window. Only a failure needs it, to call the handler or to
// throw.
void* allocate_object(std::size_t size) {
  if (void* block = allocate(size)) return block;
  return reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, "_Znwm"))(size);
}

}  // namespace

void add_allocation(Interceptors& table) {
  table.plain({"malloc"}, allocate);
  table.plain({"calloc"}, allocate_zeroed);
  table.plain({"realloc"}, reallocate);
  table.plain({"posix_memalign"}, allocate_into);
  table.plain({"aligned_alloc", "memalign"}, allocate_aligned);
  table.plain({"free"}, deallocate);
  // A program may replace some forms of new and delete, and the library's other forms then call those.
  const auto is_replaced = [&](const char* name) {
    return executable().code.contains(address_of(dlsym(RTLD_DEFAULT, name)));
  };
  if (is_replaced("_Znwm") || is_replaced("_ZdlPv") || is_replaced("_ZdlPvm")) return;
  table.plain({"_Znwm"}, allocate_object);
  table.plain({"_ZdlPv", "_ZdlPvm"}, deallocate);
}

}  // namespace fencepost::checker
