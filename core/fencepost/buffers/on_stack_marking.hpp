#pragma once

#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <utility>

#include <fencepost/buffers/buffer_writer.hpp>
#include <fencepost/buffers/chunk_buffer.hpp>
#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/retire_list.hpp>
#include <fencepost/sync/at_safepoint.hpp>

namespace fencepost {

// The base of anything that OnStackMarking can mark: a method, a constant pool, a class.
//
// Every access to the mark is relaxed, because it publishes nothing. The update alone picks the one worker that
// records an object, and whoever acts on the marks first waits for the workers.
class OnStackMark {
 public:
  [[nodiscard]] bool on_stack() const noexcept { return scope() != nullptr; }

 private:
  template <class T, std::size_t Capacity>
  friend class OnStackMarking;

  [[nodiscard]] const void* scope() const noexcept { return scope_.load(std::memory_order_relaxed); }
  // Returns the scope that had marked it already, if any.
  const void* mark_for(const void* scope) noexcept {
    const void* earlier = nullptr;
    scope_.compare_exchange_strong(earlier, scope, std::memory_order_relaxed, std::memory_order_relaxed);
    return earlier;
  }
  void clear_mark() noexcept { scope_.store(nullptr, std::memory_order_relaxed); }

  std::atomic<const void*> scope_{nullptr};  // The marking that will clear this mark.
};

// The scope in which the metadata in use is marked, so that unloading and redefinition leave it alone. A walk cannot be
// repeated to unmark, so the worker that wins a mark records it, and the end of the scope clears what was recorded.
//
// Make it inside a safepoint operation, have any number of workers call work(), wait for them, then ask in_use().
// Marked objects must outlive the scope.
template <class T, std::size_t Capacity = kDefaultBufferCapacity>
class OnStackMarking {
 public:
  // One worker's handle. It retires its partial buffer at its end, which must come before the scope's.
  class Marker {
   public:
    explicit Marker(OnStackMarking& marking) noexcept : marking_(marking), writer_(marking.free_, marking.recorded_) {}

    // True for the one call, among all workers, that marks the object. Throws std::bad_alloc if it could not be
    // recorded, and std::logic_error if another scope has marked it, whose end would unmark it under this one. Either
    // way the object is left as it was, and the marking is not complete().
    bool mark(T& object) {
      static_assert(std::derived_from<T, OnStackMark>);
      OnStackMark& mark = object;
      if (mark.scope() == &marking_) return false;
      marking_.noting_failure([this] { writer_.make_room(); });  // First, so that a mark once won is always recorded.
      const void* const earlier = mark.mark_for(&marking_);
      if (earlier == nullptr) {
        writer_.push(&object);
      } else if (earlier != &marking_) {
        marking_.noting_failure([] { throw std::logic_error("two on-stack markings overlap on one object"); });
      }
      return earlier == nullptr;
    }

   private:
    OnStackMarking& marking_;
    BufferWriter<T*, Capacity> writer_;
  };

  // `count` units of work, such as threads. One worker calls walk(unit, marker) for each unit from 0 up.
  struct Source {
    std::size_t count = 0;
    std::function<void(std::size_t, Marker&)> walk{};
  };

  // Leave out `compiled_code` unless old method versions are to be purged: only they can be kept alive by code alone.
  struct Sources {
    Source stacks{};
    Source compile_tasks{};
    Source compiled_code{};
  };

  // The proof is lent only for the length of a safepoint operation, so a local scope also ends at that safepoint.
  OnStackMarking(const AtSafepoint& /*proof*/, FreeList<T*, Capacity>& free, Sources sources = {}) noexcept
      : free_(free),
        sources_{std::move(sources.stacks), std::move(sources.compile_tasks), std::move(sources.compiled_code)} {}
  OnStackMarking(const OnStackMarking&) = delete;
  OnStackMarking& operator=(const OnStackMarking&) = delete;

  // The buffers go back one by one, not in batches, so that next time no worker hoards what another needs.
  ~OnStackMarking() {
    recorded_.take_all().for_each([](OnStackMark* mark) { mark->clear_mark(); });
  }

  // Claims and walks units until none is left. An exception from a walk reaches the caller.
  void work() {
    Marker marker(*this);
    // Relaxed: the counter only shares out the units. The sources were published when the workers were started.
    for (std::size_t unit = 0; (unit = claimed_.fetch_add(1, std::memory_order_relaxed)) < unit_count();) {
      const Source* source = sources_.data();
      for (; unit >= source->count; ++source) unit -= source->count;
      noting_failure([&] { source->walk(unit, marker); });
    }
  }

  // Whether every unit was walked and every mark recorded. Ask once the workers have been waited for.
  [[nodiscard]] bool complete() const noexcept {
    return claimed_.load(std::memory_order_relaxed) >= unit_count() && !failed_.load(std::memory_order_relaxed);
  }

  // Whether the object must be kept. After a marking that is not complete(), all must.
  [[nodiscard]] bool in_use(const OnStackMark& object) const noexcept { return object.on_stack() || !complete(); }

 private:
  [[nodiscard]] std::size_t unit_count() const noexcept {
    return sources_[0].count + sources_[1].count + sources_[2].count;
  }

  template <class Step>
  void noting_failure(Step step) {
    try {
      step();
    } catch (...) {
      failed_.store(true, std::memory_order_relaxed);
      throw;
    }
  }

  FreeList<T*, Capacity>& free_;
  const std::array<Source, 3> sources_;
  std::atomic<std::size_t> claimed_{0};
  std::atomic<bool> failed_{false};
  RetireList<T*, Capacity> recorded_;
};

}  // namespace fencepost
