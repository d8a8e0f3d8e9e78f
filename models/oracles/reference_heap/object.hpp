// An object is a header of two words, then its reference fields, then its payload.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace reference_heap {

struct Object;
using Word = std::uint64_t;
// Mutators may race on a field, as in Java, so fields and payload are atomic.
using Slot = std::atomic<Object*>;

// The first four are Java's references, in the order of fencepost::ReferenceKind; field 0 is the referent. A final
// reference becomes kFinalized when its referent is found unreachable, and holds it strongly from then on.
enum class Kind : std::uint8_t { kSoft, kWeak, kFinal, kPhantom, kFinalized, kPlain };

struct Shape {
  std::uint16_t fields = 0;
  std::uint16_t payload = 0;  // In words.
  Kind kind = Kind::kPlain;

  std::size_t words() const { return std::size_t{2} + fields + payload; }
  bool operator==(const Shape&) const = default;
};

struct Object {
  // Null, the object's copy, or the object itself if there was no room for a copy.
  Slot forwardee{nullptr};
  Shape shape;

  static Object* create(Word* place, Shape shape) {
    auto* object = new (place) Object{.shape = shape};
    std::ranges::uninitialized_value_construct(object->fields());
    std::ranges::uninitialized_value_construct(object->payload());
    return object;
  }

  // Relaxed: nobody writes to an object that may be copied. If it has been pinned meanwhile, the copy is thrown away.
  Object* copy_to(Word* place) {
    auto* copy = new (place) Object{.shape = shape};
    const auto fill = [](auto from, auto to) {
      for (std::size_t i = 0; i < from.size(); ++i) std::construct_at(&to[i], from[i].load(std::memory_order_relaxed));
    };
    fill(fields(), copy->fields());
    fill(payload(), copy->payload());
    return copy;
  }

  std::span<Slot> fields() { return {reinterpret_cast<Slot*>(this + 1), shape.fields}; }
  std::span<std::atomic<Word>> payload() {
    return {reinterpret_cast<std::atomic<Word>*>(this + 1) + shape.fields, shape.payload};
  }
  Slot& referent() { return fields().front(); }
};
static_assert(sizeof(Object) == 2 * sizeof(Word) && sizeof(Slot) == sizeof(Word));

}  // namespace reference_heap
