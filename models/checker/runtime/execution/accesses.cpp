// The running thread's accesses to memory.
#include <algorithm>
#include <bit>

#include "models/checker/runtime/execution/native_program.hpp"
#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {

void NativeProgram::check_range(Address address, std::size_t size, AccessType type, bool sizes_may_differ) {
  while (size != 0) {
    const std::size_t part = std::min(size, 8 - address % 8);
    check_word(address, part, type, sizes_may_differ);
    address += part;
    size -= part;
  }
}

void NativeProgram::clash(Address address, std::size_t size, AccessType type, const Shadow::Record& earlier) {
  if (is_atomic(type) && is_atomic(earlier.type)) {
    const auto width = static_cast<Address>(
        is_wide(type) || is_wide(earlier.type) ? 16 : std::max(static_cast<int>(size), std::popcount(earlier.bytes)));
    const Address container = address & ~(width - 1);
    if (lessons_->containers.add({container, std::bit_ceil(width)}) == Lessons::kMaxContainers) {
      give_up(Gap::Cause::kLimit, "more than 4,096 atomic objects are accessed in several sizes");
    }
    lessons_->start_again = true;
    stop();
  }
  if (type == AccessType::kDoubtfulRead || earlier.type == AccessType::kDoubtfulRead) {
    give_up(Gap::Cause::kUnmodelled, "a race on bytes that the compiler may have loaded only to fill a register");
  }
  const Address word = address & ~Address{7};
  halt.address = std::max(address, word + static_cast<Address>(std::countr_zero(earlier.bytes)));
  halt.size = static_cast<unsigned>(size);
  halt.type = type;
  halt.earlier = earlier;
  if (earlier.type != AccessType::kFree) fail(FaultKind::kDataRace, "data race");
  if (!layout::heap(layout::owner(address)).contains(address)) {
    fail(FaultKind::kInvalidAccess, "use of a thread-local variable after its thread has ended");
  }
  const Block* block = threads[layout::owner(address)].arena.find(address);
  if (block == nullptr || !block->freed) fail(FaultKind::kInvalidAccess, "access past the end of a block");
  fail(FaultKind::kInvalidAccess, type == AccessType::kFree ? "double free" : "use after free");
}

void NativeProgram::update_care(Thread& thread) const {
  thread.careful =
      thread.stretch.watched || thread.volatile_access.size != 0 || observer != nullptr || purpose != Purpose::kSearch;
}

void NativeProgram::log(Address address, std::size_t size, AccessType type) {
  // An atomic write is an event, and is undone as one.
  const bool writes = is_write(type) && !is_atomic(type);
  std::vector<LoggedAccess>& accesses = self->stretch.accesses;
  while (size != 0) {
    if (accesses.size() >= Stretch::kMostAccesses) return leave_stretch();
    const auto part = static_cast<unsigned>(std::bit_floor(std::min(size, sizeof(Value))));
    accesses.push_back({writes ? read_memory(address, part) : 0, address, part, writes, type});
    address += part;
    size -= part;
  }
}

void NativeProgram::access_carefully(Address address, std::size_t size, AccessType type) {
  if (is_overdue) cut_endless_loop();
  settle();
  if (purpose == Purpose::kSearch) {
    if (observer != nullptr) observer->accessed(*self, address, size, type);
    check_range(address, size, type, false);
  } else if (is_write(type) && !layout::kAll.contains(address) && !snapshot.covers(address)) {
    stop();
  }
  if (self->stretch.watched) log(address, size, type);
}

void NativeProgram::leave_careful_stretch() {
  settle();
  if (is_rewound()) stop();
  self->stretch.begin_at(self->performed());
  shadow.begin_tentative(false);
  update_care(*self);
}

void NativeProgram::locate(Action& action, Address address, unsigned size) {
  if (size != 0 && (address & (size - 1)) != 0) give_up(Gap::Cause::kUnmodelled, "an atomic access is not aligned");
  const Locations::Object& object = *(self->object = &locations.locate(address, size, action, is_rewound()));
  if (size == 0) return;
  const bool writes = action.kind != Kind::kLoad;
  if (object.mixed && action.kind == Kind::kStore && size < object.size) {
    action.kind = Kind::kUpdate;
    action.op = Op::kOverwrite;
  }
  if (purpose != Purpose::kSearch) return;
  if (object.mixed) check_mixed_sizes(action);
  for (Address word = address & ~Address{7}; !runs_main && writes && word < address + size; word += 8) {
    shadow.may_write(word);
  }
  // A CAS counts as a read until it is known to succeed.
  check_atomic(address, size, writes && action.op != Op::kCas);
  if (self->stretch.watched) log(address, size, writes ? AccessType::kAtomicWrite : AccessType::kAtomicRead);
}

inline void NativeProgram::check_atomic(Address address, unsigned size, bool writes) {
  const AccessType narrow = writes ? AccessType::kAtomicWrite : AccessType::kAtomicRead;
  const AccessType wide = writes ? AccessType::kWideWrite : AccessType::kWideRead;
  if (observer != nullptr) observer->accessed(*self, address, size, narrow);
  if (size == 16) return check_range(address, size, wide, self->object->mixed && self->object->size == 16);
  check_word(address, size, narrow, self->object->mixed);
}

void NativeProgram::check_successful_cas() {
  if (purpose != Purpose::kSearch) return;
  const Action& action = (*graph_)[self->context].action;
  --self->accessor.date;
  check_atomic(locations.address(action), action.size, true);
  ++self->accessor.date;
}

// All writes to a location of mixed sizes are put in one order, as if each were an update of the whole. Hardware can
// tell the difference only in the two cases below.
void NativeProgram::check_mixed_sizes(const Action& action) {
  if (!concurrent_) return;
  for (EventId id = self->context; id != kNoEvent && (*graph_)[id].thread == self->id(); id = (*graph_)[id].previous) {
    const Event& earlier = (*graph_)[id];
    if (earlier.order == Order::kSeqCst && (earlier.writes || earlier.kind() == Kind::kFence)) return;
    if (earlier.kind() == Kind::kFence && releases(earlier.order) && action.kind != Kind::kLoad) return;
    if (!earlier.writes || earlier.action.location != action.location) continue;
    const bool overtakes = action.kind != Kind::kLoad && !releases(action.order) && !earlier.action.overlaps(action);
    const bool forwards = action.kind == Kind::kLoad && earlier.action.op == Op::kOverwrite &&
                          earlier.action.overlaps(action) && earlier.action.size < action.size;
    if (overtakes)
      note_gap(Gap::Cause::kUnmodelled, "unordered writes to separate parts of a word that is also accessed whole");
    if (forwards)
      note_gap(Gap::Cause::kUnmodelled, "a load of a whole word follows the same thread's store to part of it");
    return;
  }
}

// The compiled code goes on to access real memory. So a load leaves its value there for the moment, and a store is
// performed once its value is known.
void NativeProgram::access_volatile(Address address, unsigned size, bool writes) {
  const Caller caller = self->caller;
  settle();
  self->caller = caller;
  const Value value = writes ? 0 : atomic_load(address, size, Order::kRelaxed);
  if (writes && observer != nullptr) observer->arrived(*self);
  self->volatile_access = {address, size, writes, read_memory(address, size), caller};
  self->careful = true;
  if (!writes && value != self->volatile_access.in_memory) write_memory(address, size, value);
}

void NativeProgram::settle_volatile() {
  const VolatileAccess access = self->volatile_access;
  self->volatile_access.size = 0;
  update_care(*self);
  const Value value = read_memory(access.address, access.size);
  if (value != access.in_memory) write_memory(access.address, access.size, access.in_memory);
  if (!access.writes) return;
  // The store keeps its own place in the source, but no state: the thread has moved on, and no round ends here.
  const Caller caller = std::exchange(self->caller, access.caller);
  self->deferred = true;
  atomic_store(access.address, access.size, value, Order::kRelaxed);
  self->deferred = false;
  self->caller = caller;
  leave_stretch();
}

}  // namespace fencepost::checker
