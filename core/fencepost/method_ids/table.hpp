// The id table: what any thread may do with any id. Ids are made and destroyed through LoaderIds (loader_ids.hpp).
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <fencepost/method_ids/block_pool.hpp>
#include <fencepost/method_ids/pins.hpp>
#include <span>
#include <stdexcept>

namespace fencepost {

template <typename Method, MethodIdSizes kSizes>
class LoaderIds;

// Maps ids to methods, which it never reads or owns. It must outlive its loaders.
template <typename Method, MethodIdSizes kSizes = MethodIdSizes{}>
class MethodIdTable {
 public:
  // A method that cannot be freed while this lives, or null.
  class Pinned {
   public:
    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;
    ~Pinned() { pins_.unpin(ticket_); }

    explicit operator bool() const noexcept { return method_ != nullptr; }
    [[nodiscard]] Method* get() const noexcept { return method_; }
    Method* operator->() const noexcept { return method_; }
    Method& operator*() const noexcept { return *method_; }

   private:
    friend class MethodIdTable;
    Pinned(const MethodIdTable& table, MethodId id) noexcept
        : pins_(table.pins_), ticket_(pins_.pin()), method_(table.resolve(id)) {}

    method_ids_detail::Pins& pins_;
    const method_ids_detail::Pins::Ticket ticket_;
    Method* const method_;
  };

  // The method that `id` names, or null if it is stale or was never handed out. Wait-free and async-signal-safe.
  // It does not keep the method alive, so only a running mutator may use the result: others call pin().
  [[nodiscard]] Method* resolve(MethodId id) const noexcept { return look_up(id).method; }

  // As resolve(), for any thread and for signal handlers, which run even while their thread is stopped for a safepoint.
  // Wait-free and async-signal-safe. Keep the result briefly, and do not poll or block meanwhile.
  [[nodiscard]] Pinned pin(MethodId id) const noexcept { return Pinned(*this, id); }

  // Call it after killing or moving ids, and before freeing the methods that they named. It returns once no pin holds
  // any of those. The caller must hold no pin.
  void await_pins() const noexcept { pins_.await(); }

  // Whether `id` is live. Wait-free and async-signal-safe.
  [[nodiscard]] bool contains(MethodId id) const noexcept { return resolve(id) != nullptr; }

  // Redefinition: moves a live id to `method`, a method of the same loader, and returns the one that it named.
  // Returns null, and changes nothing, if the id is not live. Lock-free.
  Method* replace(MethodId id, Method* method) {
    check_addresses({&method, 1});
    const Word word = method_ids_detail::live_word(reinterpret_cast<std::uintptr_t>(method), id);
    for (;;) {
      Entry entry = look_up(id);
      // Release: publishes the new method to look_up().
      if (entry.method == nullptr ||
          entry.slot->compare_exchange_strong(entry.word, word, std::memory_order_release, std::memory_order_relaxed)) {
        return entry.method;
      }
    }
  }

  // The same for the id in the cache that a method's versions share. If that has no live id, it is told of `method`, so
  // that the id which LoaderIds::get_or_add comes to make names it, whichever version is asked about.
  Method* replace(std::atomic<MethodId>& cache, Method* method) {
    const MethodId pending = method_ids_detail::pending(reinterpret_cast<std::uintptr_t>(method));
    for (;;) {
      MethodId cached = load(cache);
      if (Method* const old = replace(cached, method)) return old;
      // Release: publishes the method's fields to load(), and so to whoever resolves the id that is then made.
      if (cache.compare_exchange_strong(cached, pending, std::memory_order_release, std::memory_order_relaxed)) {
        return nullptr;
      }
    }
  }

  // The table's memory, its own size included. It never falls.
  [[nodiscard]] std::size_t bytes() const noexcept { return sizeof(*this) + pool_.store().allocated_bytes(); }

 private:
  friend class LoaderIds<Method, kSizes>;
  using Word = method_ids_detail::Word;

  struct Entry {
    method_ids_detail::Slot* slot = nullptr;
    Word word = 0;
    Method* method = nullptr;
  };

  // Acquire: pairs with the updates of a cache. Without it a new id could look stale, and be replaced.
  static MethodId load(const std::atomic<MethodId>& cache) noexcept { return cache.load(std::memory_order_acquire); }

  [[nodiscard]] Entry look_up(MethodId id) const noexcept { return look_up(pool_.store(), id); }

  [[nodiscard]] static Entry look_up(const method_ids_detail::SlotStore<kSizes>& store, MethodId id) noexcept {
    if (!method_ids_detail::SlotStore<kSizes>::in_range(id)) [[unlikely]] {
      return {};
    }
    method_ids_detail::Slot& slot = store.find(id);
    // Acquire: pairs with LoaderIds::publish() and replace(), so that the caller sees the method's fields.
    const Word word = slot.load(std::memory_order_acquire);
    return {&slot, word, reinterpret_cast<Method*>(method_ids_detail::address_named(word, id))};
  }

  static void check_addresses(std::span<Method* const> methods) {
    const auto misfit_at = [&](std::size_t index) {
      return method_ids_detail::misfit_bits(reinterpret_cast<std::uintptr_t>(methods[index]));
    };
    // Four at a time, which compilers do in vector registers.
    std::array<Word, 2> pair{};
    std::size_t done = 0;
    for (; done + 4 <= methods.size(); done += 4) {
      for (std::size_t side = 0; side < 2; ++side) pair[side] |= misfit_at(done + side) | misfit_at(done + side + 2);
    }
    Word misfit = pair[0] | pair[1];
    for (; done < methods.size(); ++done) misfit |= misfit_at(done);
    if (misfit != 0) [[unlikely]] {
      refuse_address();
    }
  }

  [[noreturn]] static void refuse_address() {
    throw std::invalid_argument("a method's address must be non-null, a multiple of 8 and below 2^48");
  }

  method_ids_detail::BlockPool<kSizes> pool_;
  mutable method_ids_detail::Pins pins_;
};

}  // namespace fencepost
