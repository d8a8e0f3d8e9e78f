// What a program on the reference heap uses: a Runtime, and a Thread for each of its threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <stdexcept>
#include <vector>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/reference_heap/region_heap.hpp"

namespace reference_heap {

struct OutOfMemory : std::bad_alloc {
  const char* what() const noexcept override { return "out of memory: a full collection left no room for the object"; }
};

struct Runtime {
  // The heap and the sink, which may be null, must outlive the runtime.
  explicit Runtime(RegionHeap& objects, const fencepost::CollectorConfig& config = {},
                   fencepost::EventSink* sink = nullptr)
      : heap(objects), collector(safepoint, heap, config, sink) {}

  RegionHeap& heap;
  fencepost::Safepoint safepoint;
  fencepost::Collector collector;
};

// The calling thread as a mutator. It stops for a pause only in poll(), in allocation and while it waits for the
// collector, so a loop that does not allocate must poll, and any other wait belongs in a fencepost::Blocked scope.
// A null handle where an object is needed throws std::invalid_argument, and a bad index std::out_of_range.
class Thread {
 public:
  explicit Thread(Runtime& runtime)
      : runtime_(runtime), heap_(runtime.heap), mutator_(runtime.safepoint, &local_), local_(barriers()) {}
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  void poll() { mutator_.poll(); }

  // Zeroed. Throws OutOfMemory, after which the heap is still usable.
  Handle allocate(std::uint16_t fields, std::uint16_t payload) {
    return local_.roots.beside(create({fields, payload}));
  }

  Handle load(const Handle& from, std::size_t index) { return load(field(from, index)); }
  void store(const Handle& into, std::size_t index, const Handle& value) { store(field(into, index), value); }
  Handle load_static(std::size_t index) { return load(heap_.static_slot(index)); }
  void store_static(std::size_t index, const Handle& value) { store(heap_.static_slot(index), value); }
  Word read(const Handle& from, std::size_t index) { return word(from, index).load(std::memory_order_relaxed); }
  void write(const Handle& into, std::size_t index, Word value) {
    word(into, index).store(value, std::memory_order_relaxed);
  }
  bool same(const Handle& left, const Handle& right) { return address(left) == address(right); }

  // A soft, weak, final or phantom reference.
  Handle make_reference(Kind kind, const Handle& referent, std::uint16_t payload = 0) {
    if (kind > Kind::kPhantom) throw std::invalid_argument("a reference is soft, weak, final or phantom");
    object(referent);
    Object* const reference = create({1, payload, kind});
    store(reference->referent(), referent);
    return local_.roots.beside(reference);
  }

  // A soft or weak reference gives its referent until it is notified, a final one from then on, a phantom one never.
  Handle referent(const Handle& handle) {
    Object& self = reference(handle);
    if (self.shape.kind == Kind::kFinal || self.shape.kind == Kind::kPhantom) return {};
    return local_.roots.beside(revive(self.referent()));
  }

  // Whether Java would have put it on its queue.
  bool is_notified(const Handle& handle) {
    Object& self = reference(handle);
    return self.shape.kind == Kind::kFinalized || self.referent().load(std::memory_order_relaxed) == nullptr;
  }

  // Loads a class that lives as long as `holder`, and returns the ids of its methods.
  std::vector<MethodId> define_class(const Handle& holder, std::size_t methods) {
    return heap_.classes().define(&object(holder), methods);
  }

  // Null if the id is dead.
  Handle declaring_class(MethodId id) { return local_.roots.beside(holder(heap_.classes().resolve(id))); }

  // A frame: a handle to the class that also keeps the id's present method version from being purged.
  Handle enter(MethodId id) {
    Method* const method = heap_.classes().resolve(id);
    return local_.roots.beside(holder(method), method);
  }

 private:
  Barriers& barriers() { return heap_.barriers(); }

  Object* create(Shape shape) {
    if (shape.words() > heap_.space().region_words()) throw std::length_error("an object must fit in one region");
    poll();
    const auto attempt = [&] {
      const bool needs_buffer = local_.thread.lab.room() < shape.words();
      Object* const made = barriers().allocate(local_.thread, shape);
      if (made != nullptr && needs_buffer) {
        runtime_.collector.note_allocation((shape.words() + local_.thread.lab.room()) * sizeof(Word));
      }
      return made;
    };
    if (Object* const made = attempt()) return made;
    if (Object* const made = runtime_.collector.collect_and_retry(attempt)) return made;
    throw OutOfMemory();
  }

  Handle load(Slot& slot) { return local_.roots.beside(barriers().load(local_.thread, slot)); }
  void store(Slot& slot, const Handle& value) { barriers().store(local_.thread, slot, address(value)); }

  // Loads from a slot that marking does not follow.
  Object* revive(Slot& slot) {
    Object* const target = barriers().load(local_.thread, slot);
    barriers().keep_alive(local_.thread, target);
    return target;
  }
  Object* holder(Method* method) { return method != nullptr ? revive(method->loader.holder) : nullptr; }

  Object* address(const Handle& handle) { return barriers().load(local_.thread, handle.slot()); }
  Object& object(const Handle& handle) {
    if (!handle) throw std::invalid_argument("the handle is null");
    return *address(handle);
  }
  Object& reference(const Handle& handle) {
    Object& self = object(handle);
    if (self.shape.kind == Kind::kPlain) throw std::invalid_argument("the object is not a reference");
    return self;
  }
  Slot& field(const Handle& handle, std::size_t index) {
    Object& self = object(handle);
    if (self.shape.kind != Kind::kPlain || index >= self.shape.fields) throw std::out_of_range("no such field");
    return self.fields()[index];
  }
  std::atomic<Word>& word(const Handle& handle, std::size_t index) {
    Object& self = object(handle);
    if (index >= self.shape.payload) throw std::out_of_range("no such payload word");
    return self.payload()[index];
  }

  Runtime& runtime_;
  RegionHeap& heap_;
  fencepost::Mutator mutator_;
  MutatorState local_;  // Its end retires the last mark buffer, while the thread is still attached.
};

}  // namespace reference_heap
