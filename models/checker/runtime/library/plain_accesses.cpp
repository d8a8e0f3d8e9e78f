// The calls that -fsanitize=thread puts before each plain access.
#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

void access_range(Address address, std::size_t size, AccessType type) { program.access(address, size, type); }

void read_widely(Address address, std::size_t size) {
  const std::size_t certain = size == sizeof(std::uint32_t) || size == sizeof(std::uint64_t) ? 1 : size;
  program.access(address, certain, AccessType::kRead);
  program.access(address + certain, size - certain, AccessType::kDoubtfulRead);
}

template <std::size_t kSize, AccessType kType>
[[gnu::always_inline]] inline void on_access(Address address) {
  const Thread* self = program.self;
  if (self == nullptr) return;
  if (self->careful || address % 8 + kSize > 8) return Tidy<access_range>::call(address, kSize, kType);
  program.check_word(address, kSize, kType, false);
}

void volatile_access(Address address, unsigned size, bool is_store) {
  if (program.settings().volatile_is_atomic && address % size == 0)
    return program.access_volatile(address, size, is_store);
  program.access(address, size, is_store ? AccessType::kWrite : AccessType::kRead);
}

}  // namespace

#define FENCEPOST_PLAIN_HOOKS(size)                                                                   \
  FENCEPOST_EXPORT void __tsan_read##size(Address at) { on_access<size, AccessType::kRead>(at); }     \
  FENCEPOST_EXPORT void __tsan_write##size(Address at) { on_access<size, AccessType::kWrite>(at); }   \
  FENCEPOST_EXPORT void __tsan_unaligned_read##size(Address at) { __tsan_read##size(at); }            \
  FENCEPOST_EXPORT void __tsan_unaligned_write##size(Address at) { __tsan_write##size(at); }          \
  FENCEPOST_EXPORT void __tsan_unaligned_volatile_read##size(Address at) { __tsan_read##size(at); }   \
  FENCEPOST_EXPORT void __tsan_unaligned_volatile_write##size(Address at) { __tsan_write##size(at); } \
  FENCEPOST_EXPORT void __tsan_volatile_read##size(Address at) {                                      \
    if (program.self != nullptr) Tidy<volatile_access>::call(at, size, false);                        \
  }                                                                                                   \
  FENCEPOST_EXPORT void __tsan_volatile_write##size(Address at) {                                     \
    if (program.self != nullptr) Tidy<volatile_access>::call(at, size, true);                         \
  }

FENCEPOST_PLAIN_HOOKS(1)
FENCEPOST_PLAIN_HOOKS(2)
FENCEPOST_PLAIN_HOOKS(4)
FENCEPOST_PLAIN_HOOKS(8)
FENCEPOST_PLAIN_HOOKS(16)

FENCEPOST_EXPORT void __tsan_read_range(Address at, std::size_t size) {
  if (program.self != nullptr) Tidy<access_range>::call(at, size, AccessType::kRead);
}

// A load that the compiler did not announce may fill a whole register with more than the source reads.
FENCEPOST_EXPORT void __fencepost_read_at_most(Address at, std::size_t size) {
  if (program.self != nullptr) Tidy<read_widely>::call(at, size);
}

FENCEPOST_EXPORT void __tsan_write_range(Address at, std::size_t size) {
  if (program.self != nullptr) Tidy<access_range>::call(at, size, AccessType::kWrite);
}

FENCEPOST_EXPORT void __tsan_vptr_read(Address at) { __tsan_read8(at); }

// A destructor sets the pointer to the table that it already points to, which no call can notice.
FENCEPOST_EXPORT void __tsan_vptr_update(Address at, Address table) {
  if (*pointer_to<Address>(at) == table) return __tsan_read8(at);
  __tsan_write8(at);
}

FENCEPOST_EXPORT void __tsan_init() {}
FENCEPOST_EXPORT void __tsan_func_entry(Address /*caller*/) {}

// A volatile local must be seen through before its frame goes.
FENCEPOST_EXPORT void __tsan_func_exit() {
  if (program.self != nullptr) program.settle();
}

}  // namespace fencepost::checker
