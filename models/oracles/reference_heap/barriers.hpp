// What a thread does to allocate, load and store while the collector marks and moves objects beside it.
//
// Snapshot at the beginning: all that is reachable when marking starts gets marked, because a store first queues the
// reference that it overwrites. An object allocated during marking is marked at once.
// To-space invariant: a load never yields an object that may still move, so no write is made to a stale copy.
#pragma once

#include <atomic>
#include <cstddef>

#include <fencepost/buffers/buffer_writer.hpp>

#include "models/oracles/reference_heap/object.hpp"
#include "models/oracles/reference_heap/space.hpp"

namespace reference_heap {

// Objects that marking has yet to look at, from barriers and from marking itself.
struct MarkQueue {
  static constexpr std::size_t kCapacity = 16;
  using Writer = fencepost::BufferWriter<Object*, kCapacity>;
  using Chain = fencepost::BufferChain<Object*, kCapacity>;

  fencepost::FreeList<Object*, kCapacity> free;
  fencepost::RetireList<Object*, kCapacity> retired;
};

class Barriers {
 public:
  // What one mutator or worker owns.
  struct Thread {
    explicit Thread(Barriers& barriers) : queue(barriers.queue_.free, barriers.queue_.retired) {}

    MarkQueue::Writer queue;
    Lab lab;
  };

  explicit Barriers(Space& space) : space_(space) {}

  MarkQueue& queue() { return queue_; }
  // Only in a pause.
  void set_marking(bool marking) { marking_ = marking; }

  // Null if the heap is full.
  Object* allocate(Thread& thread, Shape shape) {
    Word* const place = claim(thread.lab, shape.words(), Purpose::kMutator);
    if (place == nullptr) return nullptr;
    Object* const object = Object::create(place, shape);
    if (marking_) space_.mark_live(object);
    return object;
  }

  Object* load(Thread& thread, Slot& slot) {
    return heal(slot, [&](Object* object) { return evacuate(thread, object); });
  }

  // `value` came from allocate() or load(), with no safepoint since. If this throws, nothing is stored.
  void store(Thread& thread, Slot& slot, Object* value) {
    // Acquire: pairs with the store below. A new object must be seen as marked, or marking would scan it half made.
    // Only ISO C++ allows that failure: on hardware the marker's address dependency prevents it.
    if (marking_) keep_alive(thread, slot.load(std::memory_order_acquire));
    // Release: publishes the value's contents and mark to heal().
    slot.store(value, std::memory_order_release);
  }

  // For an object that a mutator reached by a path that marking does not follow: a referent, a method's class.
  void keep_alive(Thread& thread, Object* object) {
    if (marking_ && object != nullptr && !space_.is_marked(object)) thread.queue.push(object);
  }

  // The collector's load: it brings the slot up to date, and copies nothing.
  Object* update(Slot& slot) {
    return heal(slot, [&](Object* object) { return resolve(object); });
  }

  Object* resolve(Object* object) {
    Object* const copy = space_.region_of(object).in_collection_set ? forwardee(object) : nullptr;
    return copy != nullptr ? copy : object;
  }

  // Where a live object of the collection set stays from now on. One CAS decides between all who copy it and all who
  // have no room to, and would pin it where it is. So running out of space makes nobody wait.
  Object* evacuate(Thread& thread, Object* object) {
    if (Object* const decided = forwardee(object)) return decided;
    Word* const place = claim(thread.lab, object->shape.words(), Purpose::kEvacuation);
    Object* const proposal = place != nullptr ? object->copy_to(place) : object;
    // Update-refs finds the copy by its mark. Set after the CAS, the mark could outlive the bitmap's reset.
    if (place != nullptr) space_.set_mark(proposal);

    Object* decided = nullptr;
    // Release: publishes the copy and its mark to forwardee(). Acquire: a loser goes on to use the winner's copy.
    if (!object->forwardee.compare_exchange_strong(decided, proposal, std::memory_order_release,
                                                   std::memory_order_acquire)) {
      if (place != nullptr) {
        space_.clear_mark(proposal);
        thread.lab.top = place;
      }
      return decided;
    }
    return proposal;
  }

 private:
  // Acquire: pairs with the CAS in evacuate().
  static Object* forwardee(Object* object) { return object->forwardee.load(std::memory_order_acquire); }

  Word* claim(Lab& lab, std::size_t words, Purpose purpose) {
    return lab.room() >= words || space_.refill(lab, words, purpose) ? lab.take(words) : nullptr;
  }

  Object* heal(Slot& slot, auto forward) {
    // Acquire: pairs with store() and with the CAS below.
    Object* seen = slot.load(std::memory_order_acquire);
    if (seen == nullptr || !space_.region_of(seen).in_collection_set) return seen;
    Object* const moved = forward(seen);
    // A CAS, so that a mutator's newer store stands. Release: passes the copy on to the slot's next reader.
    slot.compare_exchange_strong(seen, moved, std::memory_order_release, std::memory_order_relaxed);
    return moved;
  }

  Space& space_;
  bool marking_ = false;
  MarkQueue queue_;
};

}  // namespace reference_heap
