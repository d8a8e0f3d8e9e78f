// A mutator that makes each move on the heap and on its shadow, and compares the two.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "models/oracles/heap/checked_heap.hpp"
#include "models/oracles/reference_heap/runtime.hpp"

namespace reference_heap {

// Any 32 bits, read as a series of choices.
class Choices {
 public:
  explicit Choices(std::uint32_t bits) : bits_(bits) {}

  template <class Number = std::size_t>
  Number below(std::size_t limit) {
    return static_cast<Number>(std::exchange(bits_, bits_ / limit) % limit);
  }

 private:
  std::size_t bits_;
};

// An object's first payload word is its id, and its last, if it has another, holds a value that moves change.
class Player {
  using Id = Shadow::Id;

 public:
  // It uses the shadow and the static root with this index.
  Player(Runtime& runtime, CheckedHeap& heap, std::size_t index)
      : thread(runtime), collector_(runtime.collector), heap_(heap), index_(index), shadow_(heap.shadows[index]) {}
  ~Player() { shadow_.roots = {}; }

  void move(Choices choose) {
    const fencepost::PhaseFlags flags = collector_.flags();
    if (flags.marking()) heap_.coverage.add(Coverage::kMoveInMarking);
    if (flags.evacuating()) heap_.coverage.add(Coverage::kMoveInEvacuation);
    if (flags.updating_refs()) heap_.coverage.add(Coverage::kMoveInUpdateRefs);
    const std::size_t which = choose.below(20), a = choose.below(kHandles), b = choose.below(kHandles);
    try {
      if (which < 6) return allocate(a, b, choose);
      if (which < 8) return make_reference(a, b, choose.below<Kind>(4));
      if (which < 11) return load(a, b, choose);
      if (which < 14) return store(a, b, choose);
      if (which < 15) return write(a, choose);
      if (which < 16) return set(a, {}, 0);
      if (which < 17) return swap_with_static(a);
      use_class(a, choose);
    } catch (const OutOfMemory&) {
      heap_.coverage.add(Coverage::kOutOfMemory);
      verify();
      set(a, {}, 0);
    }
  }

  // Allocates until the heap is full, as a list that hangs from one root and is then dropped.
  void exhaust() {
    try {
      for (;;) grow(0, 0, {.fields = 1, .payload = 20});
    } catch (const OutOfMemory&) {
      heap_.coverage.add(Coverage::kOutOfMemory);
    }
    verify();
    set(0, {}, 0);
  }

  void drop_everything() {
    for (std::size_t root = 0; root < handles_.size(); ++root) set(root, {}, 0);
    thread.store_static(index_, {});
    shadow_.roots[kStatic] = 0;
  }

  // It passes through no barrier, so it neither heals nor keeps alive what it looks at.
  void verify() {
    std::vector<std::pair<Slot*, Id>> stack{{&heap_.static_slot(index_), shadow_.roots[kStatic]}};
    for (std::size_t root = 0; root < handles_.size(); ++root) {
      stack.emplace_back(&handles_[root].slot(), shadow_.roots[root]);
    }
    for (std::set<Id> seen; !stack.empty();) {
      const auto [slot, id] = stack.back();
      stack.pop_back();
      Object* const object = verify_slot(*slot, id);
      if (object == nullptr || !seen.insert(id).second) continue;
      for (std::size_t i = 0; i < object->shape.fields; ++i)
        stack.emplace_back(&object->fields()[i], node(id).fields[i]);
    }
    verify_classes();
  }

  Thread thread;

 private:
  // The shadow's roots are the handles, then one frame, then the static.
  static constexpr std::size_t kHandles = Shadow::kRoots - 2, kFrame = kHandles, kStatic = kFrame + 1;

  struct Class {
    Id holder = 0;
    std::vector<MethodId> ids{};
    std::array<unsigned, 2> versions{};
  };

  Shadow::Node& node(Id id) { return shadow_.nodes.at(id); }
  Id id_at(std::size_t root) const { return shadow_.roots[root]; }
  bool is_plain(std::size_t root) { return id_at(root) != 0 && node(id_at(root)).shape.kind == Kind::kPlain; }

  void set(std::size_t root, const Handle& handle, Id id) {
    require((handle ? thread.read(handle, 0) : 0) == id, "a barrier gave the wrong object");
    handles_[root] = handle;
    shadow_.roots[root] = id;
  }

  void adopt(std::size_t root, const Handle& handle, Shape shape, Id first_field) {
    const Id id = shadow_.add(shape);
    if (shape.fields != 0) node(id).fields[0] = first_field;
    thread.write(handle, 0, id);
    set(root, handle, id);
  }

  // A new object whose first field, if it has one, is the object at `child`.
  void grow(std::size_t root, std::size_t child, Shape shape) {
    const Handle made = thread.allocate(shape.fields, shape.payload);
    if (shape.fields != 0) thread.store(made, 0, handles_[child]);
    adopt(root, made, shape, id_at(child));
  }

  void allocate(std::size_t root, std::size_t child, Choices choose) {
    const auto fields = choose.below<std::uint16_t>(CheckedHeap::kUnshadowedFields);
    grow(root, child, {fields, static_cast<std::uint16_t>(1 + choose.below(CheckedHeap::kLargestObjectWords - 5))});
  }

  void make_reference(std::size_t root, std::size_t referent, Kind kind) {
    if (id_at(referent) == 0) return;
    adopt(root, thread.make_reference(kind, handles_[referent], 1), {1, 1, kind}, id_at(referent));
  }

  void load(std::size_t root, std::size_t from, Choices choose) {
    if (id_at(from) == 0 || node(id_at(from)).fields.empty()) return;
    const auto& [shape, fields, value, marked] = node(id_at(from));
    const std::size_t field = choose.below(fields.size());
    if (shape.kind == Kind::kPlain) return set(root, thread.load(handles_[from], field), fields[field]);
    require(thread.is_notified(handles_[from]) == (shape.kind == Kind::kFinalized || fields[0] == 0),
            "a reference was notified at the wrong time");
    const bool hidden = shape.kind == Kind::kFinal || shape.kind == Kind::kPhantom;
    set(root, thread.referent(handles_[from]), hidden ? 0 : shadow_.revive(fields[0]));
  }

  void store(std::size_t into, std::size_t value, Choices choose) {
    require(thread.same(handles_[into], handles_[value]) == (id_at(into) == id_at(value)), "an object has two copies");
    if (!is_plain(into) || node(id_at(into)).fields.empty()) return;
    std::vector<Id>& fields = node(id_at(into)).fields;
    const std::size_t field = choose.below(fields.size());
    thread.store(handles_[into], field, handles_[value]);
    fields[field] = id_at(value);
  }

  void write(std::size_t into, Choices choose) {
    if (id_at(into) == 0 || node(id_at(into)).shape.payload < 2) return;
    Shadow::Node& target = node(id_at(into));
    target.value = choose.below(1000);
    thread.write(handles_[into], target.shape.payload - 1U, target.value);
  }

  void swap_with_static(std::size_t root) {
    const Handle old = thread.load_static(index_);
    thread.store_static(index_, handles_[root]);
    set(root, old, std::exchange(shadow_.roots[kStatic], id_at(root)));
  }

  void use_class(std::size_t root, Choices choose) {
    verify_classes();
    Class& chosen = classes_[choose.below(classes_.size())];
    if (chosen.holder == 0) {
      if (id_at(root) != 0) chosen = {id_at(root), thread.define_class(handles_[root], chosen.versions.size())};
      return;
    }
    const std::size_t method = choose.below(chosen.ids.size());
    const MethodId id = chosen.ids[method];
    switch (choose.below(4)) {
      case 0:
        return set(root, thread.declaring_class(id), shadow_.revive(chosen.holder));
      case 1:
        frame_version_ = chosen.versions[method];
        return set(kFrame, thread.enter(id), shadow_.revive(chosen.holder));
      case 2:
        return heap_.classes().compile(id);
      default:
        require(heap_.classes().redefine(id), "a live method could not be redefined");
        ++chosen.versions[method];
        if (Method* running = handles_[kFrame].method(); running != nullptr && running->obsolete) {
          old_versions_.emplace(heap_.classes().id_of(*running), frame_version_);
        }
    }
  }

  Object* verify_slot(Slot& slot, Id id) {
    Object* object = slot.load(std::memory_order_acquire);
    require((object == nullptr) == (id == 0), "a reference was cleared wrongly, or not cleared");
    if (object == nullptr) return nullptr;
    require(heap_.space().region_of(object).in_use, "a reference leads into a free region");
    object = heap_.barriers().resolve(object);
    const Shadow::Node& expected = node(id);
    require(object->shape == expected.shape, "an object has the wrong shape or kind");
    require(object->payload().front() == id, "a reference leads to the wrong object");
    require(expected.shape.payload < 2 || object->payload().back() == expected.value, "a write was lost");
    return object;
  }

  void verify_classes() {
    const Classes& classes = heap_.classes();
    for (Class& loaded : classes_) {
      const bool alive = shadow_.nodes.contains(loaded.holder);
      for (std::size_t i = 0; i < loaded.ids.size(); ++i) {
        const Method* const method = classes.resolve(loaded.ids[i]);
        require((method != nullptr) == alive, "an id must be dead exactly when its loader is");
        require(!alive || method->version == loaded.versions[i], "an id names the wrong version");
      }
      if (alive || loaded.holder == 0) continue;
      heap_.coverage.add(Coverage::kUnloaded);
      last_dead_id_ = std::exchange(loaded, {}).ids[0];
    }
    require(classes.resolve(last_dead_id_) == nullptr, "a dead id came back to life");
    if (const Method* running = handles_[kFrame].method()) {
      require(running->version == frame_version_ && classes.resolve(running->id) != nullptr,
              "a running method was purged");
    }
    heap_.coverage.add(Coverage::kPurged, std::erase_if(old_versions_, [&](const auto& old) {
                         const Method* const method = classes.resolve(old.first);
                         require(method == nullptr || method->version == old.second, "an old version's id dangles");
                         return method == nullptr;
                       }));
  }

  const fencepost::Collector& collector_;
  CheckedHeap& heap_;
  const std::size_t index_;
  Shadow& shadow_;
  std::array<Handle, kHandles + 1> handles_;
  std::array<Class, 2> classes_;
  unsigned frame_version_ = 0;
  std::set<std::pair<MethodId, unsigned>> old_versions_;
  MethodId last_dead_id_ = MethodId::kNone;
};

}  // namespace reference_heap
