// The ids of one class loader, as HotSpot's JNIMethodBlock.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <fencepost/method_ids/loader_slots.hpp>
#include <fencepost/method_ids/table.hpp>
#include <span>
#include <stdexcept>
#include <utility>

namespace fencepost {

// Any number of threads may call everything but clear() at once; all of it is lock-free apart from the allocator.
// A call that makes ids throws std::bad_alloc, OutOfMethodIds, or std::invalid_argument for an address that a slot
// cannot hold. It has then made none, and every other id is as it was.
template <typename Method, MethodIdSizes kSizes = MethodIdSizes{}>
class LoaderIds {
  using Table = MethodIdTable<Method, kSizes>;
  using Index = method_ids_detail::Index;
  using Run = method_ids_detail::Run;
  using RunList = method_ids_detail::RunList;
  using Slot = method_ids_detail::Slot;
  using Word = method_ids_detail::Word;

 public:
  // Slots set aside for one thread, which adds to them with no atomic update and no allocation. Once they are used
  // up it takes another batch, so a busy thread may keep one. Unused slots go back to the loader when it ends.
  class Reservation {
   public:
    Reservation(Reservation&& other) noexcept
        : loader_(std::exchange(other.loader_, nullptr)),
          run_(other.run_),
          slot_(other.slot_),
          rest_(other.rest_),
          batch_(other.batch_) {}
    Reservation& operator=(Reservation&&) = delete;
    ~Reservation() {
      if (loader_ != nullptr) {
        loader_->slots_.give_back(run_);
        loader_->slots_.give_back(rest_);
        // Relaxed: see clear().
        loader_->reservations_.fetch_sub(1, std::memory_order_relaxed);
      }
    }

    MethodId add(Method* method) {
      Table::check_addresses({&method, 1});
      if (run_.empty()) [[unlikely]] {
        auto& slots = loader_->slots_;
        run_ = rest_.empty() ? slots.take(batch_) : rest_.pop(slots.store());
        slot_ = &slots.store()[run_.start];
      }
      return publish(*slot_++, std::exchange(run_, run_.after(1)).start, method);
    }

    MethodId get_or_add(std::atomic<MethodId>& cache, Method* method) {
      return loader_->get_or_add_with(*this, cache, method);
    }

   private:
    friend class LoaderIds;

    Reservation(LoaderIds& loader, std::size_t count)
        : loader_(&loader), rest_(loader.slots_.reserve(count)), batch_(std::max<std::size_t>(count, 1)) {
      // Relaxed: see clear().
      loader.reservations_.fetch_add(1, std::memory_order_relaxed);
    }

    LoaderIds* loader_;
    Run run_;
    Slot* slot_ = nullptr;  // The first of run_.
    RunList rest_;
    std::size_t batch_;
  };

  explicit LoaderIds(MethodIdTable<Method, kSizes>& table) noexcept : slots_(table.pool_) {}
  LoaderIds(const LoaderIds&) = delete;
  LoaderIds& operator=(const LoaderIds&) = delete;
  // As clear(), but an open reservation ends the program, with clear()'s message.
  ~LoaderIds() { clear(); }

  // A new id for `method`. Amortised O(1).
  MethodId add(Method* method) {
    Table::check_addresses({&method, 1});
    const Index index = slots_.take(1).start;
    return publish(slots_.store()[index], index, method);
  }

  // New ids for a whole class: ids[i] names methods[i].
  void add_all(std::span<Method* const> methods, std::span<MethodId> ids) {
    if (methods.size() != ids.size()) [[unlikely]] {
      throw std::invalid_argument("add_all needs room for exactly one id a method");
    }
    Table::check_addresses(methods);
    if (methods.empty()) {
      return;
    }
    const Run run = slots_.take(methods.size());
    if (run.length == methods.size()) [[likely]] {
      publish_run(run, methods.data(), ids.data());
    } else {
      add_in_pieces(run, methods, ids);
    }
  }

  // Room for `count` more ids.
  [[nodiscard]] Reservation ensure(std::size_t count) { return Reservation(*this, count); }

  // The live id in `cache`, or else a new id for `method`, which is left there. Threads that race all get the same id.
  // The versions of a method share one cache, which starts as MethodId::kNone. If MethodIdTable::replace has been given
  // the cache, the new id names that version instead.
  MethodId get_or_add(std::atomic<MethodId>& cache, Method* method) { return get_or_add_with(*this, cache, method); }

  // Whether `id` is live and this loader's. Wait-free and async-signal-safe, even during clear().
  [[nodiscard]] bool contains(MethodId id) const noexcept {
    // The second look is for a block that has come to this loader since the first.
    return is_live(id) && slots_.owns(static_cast<Index>(method_ids_detail::index_of(id))) && is_live(id);
  }

  // Kills a live id of this loader. False, and no change, for any other bits.
  bool destroy(MethodId id) noexcept {
    return destroy_if(id, [](const Method*) { return true; });
  }

  // For use before freeing an old version of a method: kills `id` only if it still names `method`.
  bool purge(MethodId id, const Method* method) noexcept {
    return destroy_if(id, [method](const Method* named) { return named == method; });
  }

  // The same for the id in a cache. The cache also forgets `method` if it has been told of it and has no id yet.
  bool purge(std::atomic<MethodId>& cache, const Method* method) noexcept {
    const MethodId pending = method_ids_detail::pending(reinterpret_cast<std::uintptr_t>(method));
    MethodId cached = Table::load(cache);
    // Relaxed: an empty cache publishes nothing, and any other value is loaded again.
    while (cached == pending && !cache.compare_exchange_strong(cached, MethodId::kNone, std::memory_order_relaxed,
                                                               std::memory_order_relaxed)) {
      cached = Table::load(cache);
    }
    return purge(cached, method);
  }

  // Unloading: kills every id and gives the blocks back to the table. Other threads may use the table meanwhile, but
  // not this loader. Throws std::logic_error, and changes nothing, while a reservation is open.
  void clear() {
    // Relaxed: every other call on this loader happens before this one.
    if (reservations_.load(std::memory_order_relaxed) != 0) {
      throw std::logic_error("a loader's method ids cannot be cleared while one of its reservations is open");
    }
    slots_.clear();
  }

  // The number of live ids, in time linear in the loader's slots. Exact unless ids are made or killed meanwhile.
  [[nodiscard]] std::size_t count() const noexcept { return slots_.count_live(); }

 private:
  [[nodiscard]] bool is_live(MethodId id) const noexcept {
    return Table::look_up(slots_.store(), id).method != nullptr;
  }

  static MethodId publish(Slot& slot, Word index, Method* method) noexcept {
    // Relaxed: the slot is this thread's.
    const MethodId id = method_ids_detail::id_in(index, slot.load(std::memory_order_relaxed));
    // Release: publishes the method's fields, and the slot's owner, to MethodIdTable::look_up().
    slot.store(method_ids_detail::live_word(reinterpret_cast<std::uintptr_t>(method), id), std::memory_order_release);
    return id;
  }

  void publish_run(Run run, Method* const* methods, MethodId* ids) noexcept {
    Slot* slots = &slots_.store()[run.start];
#pragma GCC unroll 4
    for (Word offset = 0; offset < run.length; ++offset) {
      ids[offset] = publish(slots[offset], run.start + offset, methods[offset]);
    }
  }

  // Secures every slot before it makes any id.
  [[gnu::noinline]] void add_in_pieces(Run first, std::span<Method* const> methods, std::span<MethodId> ids) {
    RunList runs;
    try {
      runs = slots_.reserve(methods.size() - first.length);
    } catch (...) {
      slots_.give_back(first);
      throw;
    }
    runs.push(slots_.store(), first);
    for (std::size_t done = 0; !runs.empty();) {
      const Run run = runs.pop(slots_.store());
      publish_run(run, &methods[done], &ids[done]);
      done += run.length;
    }
  }

  template <typename Adder>
  MethodId get_or_add_with(Adder& adder, std::atomic<MethodId>& cache, Method* method) {
    for (;;) {
      MethodId cached = Table::load(cache);
      if (is_live(cached)) {
        return cached;
      }
      auto* const newest = reinterpret_cast<Method*>(method_ids_detail::address_pending(cached));
      const MethodId made = adder.add(newest != nullptr ? newest : method);
      // Release: publishes the slot with the id to MethodIdTable::load().
      if (cache.compare_exchange_strong(cached, made, std::memory_order_release, std::memory_order_relaxed)) {
        return made;
      }
      destroy(made);
    }
  }

  template <typename Condition>
  bool destroy_if(MethodId id, Condition condition) noexcept {
    const auto index = static_cast<Index>(method_ids_detail::index_of(id));
    for (;;) {
      auto entry = Table::look_up(slots_.store(), id);
      if (entry.method == nullptr || !slots_.owns(index) || !condition(entry.method)) {
        return false;
      }
      const Word dead = method_ids_detail::dead_word(entry.word);
      // Relaxed: a dead slot leads nowhere, and give_back() publishes its generation.
      if (entry.slot->compare_exchange_strong(entry.word, dead, std::memory_order_relaxed, std::memory_order_relaxed)) {
        if (!method_ids_detail::has_generation(dead, kSizes.generations)) {
          slots_.give_back(Run{index, 1});
        }
        return true;
      }
    }
  }

  method_ids_detail::LoaderSlots<kSizes> slots_;
  std::atomic<std::uint32_t> reservations_{0};
};

}  // namespace fencepost
