#include "models/checker/runtime/library/object_life.hpp"

#include <string>

#include "models/checker/runtime/library/thread_context.hpp"

namespace fencepost::checker {
namespace {

// No object in use has any of these in its first word.
constexpr LockWord kDestroyed = 0xdeadd1ed;
constexpr LockWord kFreshOnHeap = 0x01010101U * kHeapFill;
constexpr LockWord kFreshOnStack = 0x01010101U * kStackFill;

// From its initialisation to its destruction, an object with room for it holds its own address here. No model keeps
// anything else in these bytes.
constexpr std::size_t kSealOffset = 24;
constexpr bool has_seal(std::size_t size) { return size >= kSealOffset + sizeof(Address); }
Address& seal_of(const void* object) { return *pointer_to<Address>(address_of(object) + kSealOffset); }

}  // namespace

void fail_on(const void* object, std::string_view what, std::string_view misuse) {
  context::read(object, sizeof(LockWord));
  context::fail(FaultKind::kCrash, std::string(what).append(" ").append(misuse));
}

void begin_life(void* object, const void* initial, std::size_t size, std::string_view what) {
  context::write(object, size);
  if (has_seal(size) && seal_of(object) == address_of(object)) {
    fail_on(object, what, "is initialised again before it has been destroyed");
  }
  // A lock that was held here once may since have given way to another object.
  const LockWord state = state_of(object);
  if (state != 0 && state != kFreshOnHeap && state != kFreshOnStack && context::is_held(object))
    fail_on(object, what, "is initialised while it is locked");
  std::memcpy(object, initial, size);
  if (has_seal(size)) seal_of(object) = address_of(object);
}

void end_life(void* object, std::size_t size, std::string_view what) {
  require_alive(object, what);
  context::write(object, size);
  write_memory(address_of(object), sizeof(LockWord), kDestroyed);
  if (has_seal(size)) seal_of(object) = 0;
}

void require_alive(const void* object, std::string_view what) {
  const LockWord state = state_of(object);
  if (state == kDestroyed) fail_on(object, what, "is used after it was destroyed");
  if (state == kFreshOnHeap || state == kFreshOnStack) fail_on(object, what, "is used but was never initialised");
}

void require_original(const void* object, std::string_view what) {
  require_alive(object, what);
  if (seal_of(object) != 0 && seal_of(object) != address_of(object) && !context::predates_search(object))
    fail_on(object, what, "is used through a copy");
}

void require_initialised(const void* object, std::string_view what) {
  require_original(object, what);
  if (seal_of(object) == 0 && !context::predates_search(object))
    fail_on(object, what, "is used but was never initialised");
}

}  // namespace fencepost::checker
